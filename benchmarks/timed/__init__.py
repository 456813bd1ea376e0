"""The parts of `python -m benchmarks`. Each yields the rows of one table."""

from dataclasses import dataclass

BUDGET = 4000


@dataclass(frozen=True)
class Settings:
    messages: int = 1000
    """The usual length of a history. Every other size is in proportion to it."""
    turns: int = 100
    intents: str | None = None
