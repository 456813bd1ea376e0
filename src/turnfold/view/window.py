"""A view as plain data, so that it can be extended, cached and stored."""

from collections.abc import Callable
from dataclasses import dataclass

from turnfold.messages import Message, Raw
from turnfold.records import Fact, Passage

Entry = int | Raw
"""The index in the log of a message that passes through untouched, or a message that turnfold wrote or edited."""


@dataclass(frozen=True, slots=True)
class Shown:
    """A run of messages as they are sent."""

    entries: tuple[Entry, ...] = ()
    tokens: int = 0
    excerpted: tuple[int, ...] = ()
    repaired: tuple[int, ...] = ()
    held: tuple[int, ...] = ()
    """The request from before the fold that leads a tool loop's tail, if there is one."""

    def __add__(self, other: "Shown") -> "Shown":
        return Shown(
            self.entries + other.entries,
            self.tokens + other.tokens,
            self.excerpted + other.excerpted,
            self.repaired + other.repaired,
            self.held + other.held,
        )


@dataclass(frozen=True, slots=True)
class Window:
    room: int
    end: int = 0
    """It covers this many messages of the log."""
    upto: int = 0
    """Memory stands for the messages before this index."""
    folded_at: int = 0
    """What `end` was at the fold; 0 before the first one."""
    shown: Shown = Shown()
    memory: str = ""
    recalled: tuple[Passage, ...] = ()
    aside_tokens: int = 0
    """How much of the allowance is spent."""
    dropped_rules: tuple[str, ...] = ()
    pins: tuple[str, ...] = ()
    step_down: int = 0


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What a session brings to a view from outside its log."""

    pins: tuple[str, ...] = ()
    """A change takes effect at once, with a fold."""
    known: tuple[Fact, ...] = ()
    """From the user's earlier sessions. Like `summary`, it is read at a fold."""
    summary: tuple[str, ...] = ()
    """Checked sentences from a model, oldest first."""
    elsewhere: Callable[[Message], list[Passage]] | None = None
    """Recalls from the user's other sessions, best first."""
    step_down: int = 0
    step_down_reason: str = ""
    knows_all_sent: bool = False
    """No view went out since the stored one, so the questions in between are past, and need nothing recalled."""


LAST_TURNS_ONLY = 3
"""The step down at which a view is the last three turns and nothing else."""
