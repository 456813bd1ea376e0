"""The one interface behind which every summary model stands."""

from collections.abc import Sequence
from typing import Protocol

from turnfold.languages import LABELS, Language
from turnfold.summarize.support import Line


class Backend(Protocol):
    name: str
    input_tokens: int
    """The most dialogue that it takes at once."""
    english_only: bool

    def write(self, previous: Sequence[str], lines: Sequence[Line], language: Language, seconds: float) -> str:
        """A summary of `lines`, unchecked. Raises SummaryError if there is none within `seconds`."""

    def release(self) -> None:
        """Give back what memory it holds. It can still be used afterwards."""


def transcript(lines: Sequence[Line], language: Language) -> str:
    labels = LABELS[language]
    return "\n".join(labels[line.speaker].capitalize() + labels["colon"] + line.text for line in lines)
