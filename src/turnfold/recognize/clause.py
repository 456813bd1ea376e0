"""A clause that matters, and the values in it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from turnfold.recognize import lexicon
from turnfold.recognize.tagger import ATTRIBUTE, MORE_VALUE, VALUE, Kind
from turnfold.recognize.words import Word, describe

BRACKETS = {"(": ")", "（": "）", "《": "》"}
_ATTRIBUTE_RUN = re.compile(bytes([ATTRIBUTE]) + b"+")


@dataclass(slots=True)
class Span:
    """A value, as a range of its clause's words."""

    start: int
    end: int
    text: str
    normal: str
    type: str
    unit: str
    attribute: str
    vectors: tuple[int, ...]
    sure: float


@dataclass(slots=True)
class Clause:
    words: tuple[str, ...]
    roles: bytes
    kind: Kind
    matters: float
    spans: list[Span]
    stop: str
    """The punctuation after it."""
    kind_chance: float = 1.0
    needed: float = 0.0
    """The chance that it will still be needed at the end."""
    fixes: float = 0.0
    """The chance that it corrects something."""
    binds: float = 0.0
    """The chance that it is a standing rule."""
    terms: frozenset[str] = frozenset()
    """What it is about, apart from its values."""
    value_terms: frozenset[str] = frozenset()
    vectors: tuple[int, ...] = ()
    sentence: str = ""
    """The whole sentence around a user's clause."""
    follows: bool = False
    """Nothing was skipped between it and the clause before."""

    @property
    def text(self) -> str:
        return "".join(self.words).strip()

    @property
    def is_qualified(self) -> bool:
        """A negation, limit or condition stands outside its values."""
        outside = (word for word, role in zip(self.words, self.roles, strict=True) if role < VALUE)
        return any(lexicon.qualifies(word.strip().lower()) for word in outside)

    @property
    def attributes(self) -> list[str]:
        return ["".join(self.words[run.start() : run.end()]).strip() for run in _ATTRIBUTE_RUN.finditer(self.roles)]

    def sort_terms(self, words: Iterable[Word]) -> None:
        content = [(word, role) for word, role in zip(words, self.roles, strict=True) if word.term]
        about = [word for word, role in content if role < VALUE]
        self.terms, self.vectors = frozenset([word.term for word in about]), vectors_of(about)
        self.value_terms = frozenset([word.term for word, role in content if role >= VALUE])

    def find_again(self, known: Iterable[Span]) -> None:
        """A value that was just named is a value here too, even if the tagger passed over it or over a part of it."""
        text = "".join(self.words)
        for span in known:
            if (offset := text.find(span.text)) < 0:
                continue
            ends = list(accumulate(map(len, self.words)))
            start = next(at for at, end in enumerate(ends) if end > offset)
            if ends[start] - len(self.words[start].lstrip()) != offset or offset + len(span.text) not in ends:
                continue
            end = ends.index(offset + len(span.text)) + 1
            touched = [own for own in self.spans if own.start < end and start < own.end]
            if any(own.start < start or own.end > end or own.text == span.text for own in touched):
                continue
            found = replace(span, start=start, end=end, attribute=touched[0].attribute if touched else "")
            self.spans = sorted([found, *(own for own in self.spans if own not in touched)], key=lambda own: own.start)
            self.roles = self.roles[:start] + bytes([VALUE, *[MORE_VALUE] * (end - start - 1)]) + self.roles[end:]
            self.sort_terms(map(describe, self.words))


def vectors_of(words: Sequence[Word]) -> tuple[int, ...]:
    return tuple([word.vector for word in words if word.vector])
