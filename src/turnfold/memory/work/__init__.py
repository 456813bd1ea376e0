"""Memory of tool loops."""

from collections.abc import Sequence

from turnfold.memory.focus import Focus
from turnfold.messages import Message
from turnfold.policy import Policy
from turnfold.records import Fact


class Work:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def extend(self, messages: Sequence[Message]) -> None:
        """Take in the next messages of the log."""

    def truncate(self, length: int) -> None:
        """Become exactly what the first `length` messages alone would have made."""

    def render(self, room: int, focus: Focus) -> str:
        """Lines of memory for the steps before `focus.upto`, in at most `room` tokens."""
        return ""

    def facts(self) -> list[Fact]:
        """Actions, and state from arguments and results, oldest first, replaced ones included."""
        return []
