"""Brings back what was folded away."""

from collections.abc import Callable, Sequence

from turnfold.memory.focus import Focus
from turnfold.messages import Message
from turnfold.policy import Policy
from turnfold.records import Passage

Replaced = Callable[[int], list[str]]
"""The corrected values in the message at an index."""


class Findings:
    def strength(self, upto: int) -> float:
        """How surely the question needs something from before `upto`: 0 when it is vague or nothing answers it."""
        return 0.0

    def render(self, room: int, focus: Focus, shown: Sequence[Passage]) -> tuple[str, tuple[Passage, ...]]:
        """Dated, attributed lines from before `focus.upto`, in at most `room` tokens, less those already `shown`."""
        return "", ()


class Recall:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def extend(self, messages: Sequence[Message]) -> None:
        """Take in the next messages of the log."""

    def truncate(self, length: int) -> None:
        """Become exactly what the first `length` messages alone would have made."""

    def find(self, question: Message, replaced: Replaced, elsewhere: Sequence[Passage] = ()) -> Findings:
        """For the view. `question` is the newest message; `elsewhere` are hits from the user's other sessions."""
        return Findings()

    def search(self, query: str, replaced: Replaced, limit: int = 10) -> list[Passage]:
        """For an explicit search: the best passages first."""
        return []
