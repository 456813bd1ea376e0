"""Memory of what was said."""

from collections.abc import Sequence

from turnfold.memory.focus import Focus
from turnfold.messages import Message
from turnfold.policy import Policy
from turnfold.records import Fact


class Talk:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def extend(self, messages: Sequence[Message]) -> None:
        """Take in the next messages of the log."""

    def truncate(self, length: int) -> None:
        """Become exactly what the first `length` messages alone would have made."""

    def rules(self, focus: Focus) -> list[Fact]:
        """The standing rules that were folded away, oldest first."""
        return []

    def render(self, room: int, focus: Focus) -> str:
        """Lines of memory for the messages before `focus.upto`, in at most `room` tokens."""
        return ""

    def override_note(self, message: Message, focus: Focus, memory: str) -> str:
        """The line that says what this message corrects in frozen memory."""
        return ""

    def replaced_values(self, index: int) -> list[str]:
        """The values in the message at `index` that have since been corrected."""
        return []

    def facts(self) -> list[Fact]:
        """Oldest first, replaced ones included."""
        return []
