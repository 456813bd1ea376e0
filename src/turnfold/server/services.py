"""What the parts of one server share."""

from dataclasses import dataclass

from turnfold.server.metrics import Metrics
from turnfold.server.settings import Settings
from turnfold.sessions import Memory


@dataclass(frozen=True)
class Services:
    settings: Settings
    memory: Memory
    metrics: Metrics
