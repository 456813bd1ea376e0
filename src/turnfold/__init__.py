"""turnfold keeps an LLM agent's conversation inside a token budget without losing what matters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from turnfold.errors import BudgetError, InputError, MissingExtraError, StoreError, TurnfoldError
from turnfold.policy import Policy
from turnfold.records import Fact, Passage, Report, View

if TYPE_CHECKING:
    from turnfold.pipeline.recall_tool import recall_tool
    from turnfold.pipeline.stateless import compress
    from turnfold.sessions import Memory, Session

# Loaded on first use, so that `import turnfold` stays light.
_HOMES = {
    "Memory": "turnfold.sessions",
    "Session": "turnfold.sessions",
    "compress": "turnfold.pipeline.stateless",
    "recall_tool": "turnfold.pipeline.recall_tool",
}

__all__ = [
    "BudgetError",
    "Fact",
    "InputError",
    "Memory",
    "MissingExtraError",
    "Passage",
    "Policy",
    "Report",
    "Session",
    "StoreError",
    "TurnfoldError",
    "View",
    "compress",
    "recall_tool",
]


def __getattr__(name: str) -> Any:
    if name == "adapters":
        return import_module("turnfold.adapters")
    if name not in _HOMES:
        raise AttributeError(f"module 'turnfold' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]
