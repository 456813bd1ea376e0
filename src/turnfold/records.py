"""What turnfold hands back: facts, passages, and a view with its report."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

FactKind = Literal["state", "intent", "rule", "action"]


@dataclass(frozen=True, slots=True)
class Fact:
    key: str
    value: str
    source: str
    """"user", "assistant", "system", or the name of a tool."""
    turn: int
    kind: FactKind = "state"
    text: str = ""
    """The words that it came from."""
    message: int = 0
    """The index in the log of the message that holds those words."""
    date: str = ""
    subject: str = ""
    status: str = ""
    """An intent is open, answered, done, failed or withdrawn; an action done, failed or promised."""
    """Intents are open, done, failed or withdrawn; actions are done, failed or promised."""
    replaced_at: int | None = None
    """The turn in which it stopped being current."""
    personal: bool = False
    """Said by the user about themselves, or a standing rule: it carries over to their next session."""


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    turn: int
    source: str = ""
    date: str = ""
    ref: str = ""
    score: float = 0.0
    replaced: bool = False
    """It holds a value that has since been corrected."""
    session: str = ""
    """Set when it comes from another session of the same user."""


@dataclass(frozen=True, slots=True)
class Report:
    """What one call did. Positions count from the start of the list that was given."""

    budget: int
    tokens_before: int
    tokens_after: int
    format: str
    folded: range = range(0)
    """The messages that memory stands for."""
    held: int | None = None
    """A folded request that stays in view, because a tool loop is still working on it."""
    fresh_fold: bool = False
    """This call folded, so it does not extend the previous request."""
    excerpted: tuple[int, ...] = ()
    repaired: tuple[int, ...] = ()
    """Messages with an unanswered call or an orphaned result."""
    memory: str = ""
    recalled: tuple[Passage, ...] = ()
    dropped_rules: tuple[str, ...] = ()
    step_down: int = 0
    step_down_reason: str = ""


class View(list[Any]):
    """The messages to send, with a report on how they came about."""

    def __init__(self, messages: Iterable[Any], report: Report) -> None:
        super().__init__(messages)
        self.report = report
