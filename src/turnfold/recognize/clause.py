"""A clause that matters, and the values in it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from turnfold.recognize import lexicon
from turnfold.recognize.tagger import ATTRIBUTE, MORE_VALUE, SLOT_SIZE, VALUE, Kind
from turnfold.recognize.words import Word, describe
from turnfold.text.sentences import is_question

ASIDES = {"(": ")", "（": "）"}
TITLES = {"《": "》", "「": "」", "“": "”"}
BRACKETS = ASIDES | TITLES
_LONGEST_BRACKET = 16
CERTAIN = 255
"""A word's chances are kept as one byte each."""
_FIGURES = re.compile(r"\d+|[一二两三四五六七八九十]+")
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
    sure: float
    corrects: float
    """The chance that it takes an earlier value's place."""
    slot: bytes
    """The tagger's vector for what it is a value of."""


@dataclass(slots=True)
class Clause:
    words: tuple[str, ...]
    roles: bytes
    opens: bytes
    closes: bytes
    """For each word, the chance that a note would open, or close, with it."""
    needs: bytes
    """For each word, the chance that it will still be needed at the end."""
    spans: list[Span]
    stop: str
    """The punctuation after it."""
    kind: Kind = "fact"
    matters: float = 0.0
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
    sentence: str = ""
    """The whole sentence around a user's clause."""
    follows: bool = False
    """Nothing was skipped between it and the clause before."""

    @property
    def text(self) -> str:
        return "".join(self.words).strip()

    @property
    def keys(self) -> list[str]:
        return [word.strip().lower() for word in self.words]

    @property
    def all_terms(self) -> frozenset[str]:
        return self.terms | self.value_terms

    @property
    def is_qualified(self) -> bool:
        """A negation, limit or condition stands outside its values."""
        keys = self.keys
        places = zip(self.roles, keys, ["", *keys], strict=False)
        return any(role < VALUE and lexicon.qualifies(key, before) for role, key, before in places)

    @property
    def asks(self) -> bool:
        return is_question(self.stop) or bool(lexicon.QUESTION.search(self.text))

    @property
    def is_negated(self) -> bool:
        return bool(lexicon.NEGATION.search(self.text))

    @property
    def attributes(self) -> list[str]:
        return ["".join(self.words[run.start() : run.end()]).strip() for run in _ATTRIBUTE_RUN.finditer(self.roles)]

    def before(self, span: Span) -> str:
        return "".join(self.words[: span.start])

    def word_before(self, span: Span) -> str:
        return next((key for key in reversed(self.keys[: span.start]) if key not in lexicon.DISPOSABLE), "")

    def states(self, span: Span) -> bool:
        """It says that something is this value."""
        before = self.keys[max(span.start - 2, 1) : span.start]
        return not lexicon.COPULAS.isdisjoint(before) and lexicon.ASPECTS.isdisjoint(before)

    def differs_from(self, other: "Clause") -> bool:
        """Both give a value of one sort, in figures, and those are not the same."""
        for span in self.spans:
            figures = set(_FIGURES.findall(span.normal)) if span.type != "text" else set()
            rivals = [
                set(_FIGURES.findall(own.normal))
                for own in other.spans
                if (own.type, own.unit) == (span.type, span.unit)
            ]
            if figures and rivals and all(own and own.isdisjoint(figures) for own in rivals):
                return True
        return False

    def sort_terms(self, words: Iterable[Word]) -> None:
        about: list[str] = []
        of_values: list[str] = []
        for word, role in zip(words, self.roles, strict=True):
            if word.term:
                (about if role < VALUE else of_values).append(word.term)
        self.terms, self.value_terms = frozenset(about), frozenset(of_values)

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
            attribute, corrects = (touched[0].attribute, touched[0].corrects) if touched else ("", self.fixes / 2)
            found = replace(span, start=start, end=end, attribute=attribute, corrects=corrects)
            self.spans = sorted([found, *(own for own in self.spans if own not in touched)], key=lambda own: own.start)
            self.roles = self.roles[:start] + value_roles(end - start) + self.roles[end:]
            self.sort_terms(map(describe, self.words))


def closeness(spans: Sequence[Span]) -> list[float]:
    """The cosine between the first value's slot and each of the others'."""
    slots = np.frombuffer(b"".join([span.slot for span in spans]), np.int32).reshape(-1, SLOT_SIZE).astype(np.float64)
    squares = np.einsum("ij,ij->i", slots, slots)
    cosines: list[float] = (slots[1:] @ slots[0] / np.sqrt(squares[0] * squares[1:] + 1)).tolist()
    return cosines


def bracketed(keys: Sequence[str]) -> list[range]:
    """The stretches from an opening bracket to its closing one."""
    if BRACKETS.keys().isdisjoint(keys):
        return []
    openings = ((at, keys[at : at + _LONGEST_BRACKET]) for at, key in enumerate(keys) if key in BRACKETS)
    return [range(at, at + rest.index(end) + 1) for at, rest in openings if (end := BRACKETS[rest[0]]) in rest]


def value_roles(length: int) -> bytes:
    return bytes([VALUE]) + bytes([MORE_VALUE]) * (length - 1)
