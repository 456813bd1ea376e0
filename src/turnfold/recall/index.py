"""The inverted index, as plain arrays that only grow at the end, so that it truncates and pickles cheaply."""

import math
import re
import sys
from array import array
from bisect import bisect_left
from datetime import timedelta
from functools import lru_cache
from itertools import chain, filterfalse

import numpy as np
from numpy.typing import NDArray

from turnfold.messages import Message
from turnfold.recall.pieces import Part, parts_of, spans_of, traits_of
from turnfold.text.terms import STOP_WORDS, is_han, terms_of, words

USER, ASSISTANT, CALL, RESULT, SYSTEM = range(5)
_VOICES = {"user": USER, "assistant": ASSISTANT, "call": CALL, "result": RESULT}
_PAUSE = timedelta(minutes=30)
_LONGEST_SITTING = 40
_NUMBER_BYTES, _GROWS_IN_PLACE = 4, 256
_ESCAPE = re.compile(r"\\[ntr]|(?:\\u[0-9a-fA-F]{4})+")


class Index:
    """Sittings hold parts, and parts hold pieces. Each is known by its number, in the order of the log."""

    def __init__(self) -> None:
        self.postings: dict[str, bytes | bytearray] = {}
        """Each term's pieces. Most terms have one, and then share its four bytes with the piece's other terms."""
        self.parts: list[Part] = []
        self.parts_before = array("i", [0])
        """For each message, and for the end of the log."""
        self.pieces_before = array("i", [0])
        """For each part, and for the end."""
        self.voice, self.speaker, self.day, self.sitting, self.place = (array("i") for _ in range(5))
        """For each part. `day` is 0 without a timestamp, and `place` counts from the start of the sitting."""
        self.part, self.start, self.end, self.size, self.bytes, self.traits = (array("i") for _ in range(6))
        """For each piece. `size` is its number of terms; `bytes` is near four times its tokens, in any script."""
        self.speakers: dict[str, int] = {}
        """Each name's first part, which is also what `speaker` holds for it. The unnamed are -1."""

    def add(self, message: Message) -> None:
        for part in parts_of(message):
            self._add_part(part)
        self.parts_before.append(len(self.parts))

    def truncate(self, length: int) -> None:
        if length + 1 >= len(self.parts_before):
            return
        parts, pieces = self.parts_before[length], self.pieces_upto(length)
        for piece in range(len(self.part) - 1, pieces - 1, -1):
            for term in _keys(self.terms(piece), self.text(piece)):
                if isinstance(held := self.postings[term], bytearray):
                    del held[-_NUMBER_BYTES:]
                else:
                    self.postings[term] = held[:-_NUMBER_BYTES]
                if not self.postings[term]:
                    del self.postings[term]
        for values in (self.part, self.start, self.end, self.size, self.bytes, self.traits):
            del values[pieces:]
        for values in (self.voice, self.speaker, self.day, self.sitting, self.place):
            del values[parts:]
        del self.parts[parts:], self.pieces_before[parts + 1 :], self.parts_before[length + 1 :]
        self.speakers = {name: first for name, first in self.speakers.items() if first < parts}

    def pieces_upto(self, length: int) -> int:
        """The number of pieces in the first `length` messages."""
        return self.pieces_before[self.parts_before[length]]

    def text(self, piece: int) -> str:
        return self.parts[self.part[piece]].text[self.start[piece] : self.end[piece]]

    def terms(self, piece: int) -> list[str]:
        return terms_of(_words(self.parts[self.part[piece]], self.text(piece)))

    def frequency(self, term: str, pieces: int) -> int:
        """How many of the first `pieces` hold the term."""
        return bisect_left(self.holding(term), pieces) if term in self.postings else 0

    def holding(self, term: str) -> "memoryview[int]":
        """The pieces that hold a term of the index. A view, like `column`."""
        return memoryview(self.postings[term]).cast("i")

    def _add_part(self, part: Part) -> None:
        number, message, postings = len(self.parts), part.message, self.postings
        goes_on = bool(self.parts) and self.place[-1] + 1 < _LONGEST_SITTING and not self._pauses_before(message)
        self.sitting.append(self.sitting[-1] + (not goes_on) if self.parts else 0)
        self.place.append(self.place[-1] + 1 if goes_on else 0)
        self.voice.append(_VOICES.get(message.role if part.kind == "speech" else part.kind, SYSTEM))
        is_named = message.name and part.kind == "speech"
        self.speaker.append(self.speakers.setdefault(message.name, number) if is_named else -1)
        self.day.append(message.time.toordinal() if message.time else 0)
        self.parts.append(part)
        for piece, (start, end) in enumerate(spans_of(part), len(self.part)):
            text = part.text[start:end]
            spelled = _words(part, text)
            found, entry = terms_of(spelled), piece.to_bytes(_NUMBER_BYTES, sys.byteorder)
            for term in _keys(found, text):
                if (held := postings.get(term)) is None:
                    postings[term] = entry
                elif type(held) is bytearray:
                    held += entry
                else:
                    postings[term] = held + entry if len(held) < _GROWS_IN_PLACE else bytearray(held + entry)
            self.part.append(number)
            self.start.append(start)
            self.end.append(end)
            self.size.append(len(found))
            self.bytes.append(len(text.encode(errors="replace")))
            self.traits.append(traits_of(text, spelled) if part.kind == "speech" else 0)
        self.pieces_before.append(len(self.part))

    def _pauses_before(self, message: Message) -> bool:
        last = self.parts[-1].message.time
        return bool(last and message.time and abs(message.time - last) > _PAUSE)


def rarity(frequency: int, pieces: int) -> float:
    return math.log(1 + (pieces + 20) / (frequency + 0.5))


def column(values: "array[int]") -> NDArray[np.int32]:
    """A view, not a copy. The array cannot grow while the view lives, so never keep one."""
    return np.frombuffer(values, np.int32)


def with_characters(found: list[str]) -> list[str]:
    """A Chinese word is also filed under its characters: the segmenter may have hidden a short word inside it."""
    return [*found, *chain.from_iterable(map(_characters, filterfalse(str.isascii, found)))]


def characters(term: str) -> list[str]:
    return with_characters([term])[1:]


@lru_cache(maxsize=20_000)
def _characters(term: str) -> tuple[str, ...]:
    return tuple(sys.intern(one) for one in term if one not in STOP_WORDS) if len(term) > 1 and is_han(term) else ()


def _keys(found: list[str], text: str) -> dict[str, None]:
    return dict.fromkeys(found if text.isascii() and "\\u" not in text else with_characters(found))


def _words(part: Part, text: str) -> list[str]:
    if part.kind == "speech":
        return words(text)
    return words(part.tool) + words(_ESCAPE.sub(_unescaped, text) if "\\" in text else text)


def _unescaped(found: re.Match[str]) -> str:
    return bytes.fromhex(found[0].replace("\\u", "")).decode("utf-16-be", "replace") if found[0][1] == "u" else " "
