"""What a fold knows when it asks memory or recall for text."""

from collections.abc import Sequence
from dataclasses import dataclass

from turnfold.languages import LABELS, Language
from turnfold.messages import Message
from turnfold.policy import Policy
from turnfold.text.tokens import Count


@dataclass(frozen=True, slots=True)
class Focus:
    upto: int
    """Messages before this index are folded away."""
    tail: Sequence[Message]
    """The messages that stay in view, the newest last."""
    language: Language
    count: Count
    policy: Policy
    request: Message | None = None
    """The newest user message, whether it is in the tail or not."""
    held: int | None = None
    """The index of a folded request whose every word stays in view."""

    said: str = ""
    """The lines of memory that have been written already."""

    @property
    def labels(self) -> dict[str, str]:
        return LABELS[self.language]
