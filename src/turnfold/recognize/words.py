"""Splits text into words, and describes each word to the tagger. Training uses the same code."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from turnfold.languages import HAN
from turnfold.recognize.lexicon import ABBREVIATIONS, FUNCTION_WORDS
from turnfold.recognize.values import strict_type
from turnfold.text.terms import segmenter, terms_of

HASHED_ROWS = 1 << 15
CONTEXT_ROWS = 24
SLOTS = 8
"""A word is the sum of this many rows: its context, five hashed features, and two pretrained vectors."""
GAP = 2
"""Blank places between the messages of a batch: as far as one layer can see."""
FIRST_PRETRAINED = 1 + CONTEXT_ROWS + HASHED_ROWS

# Each word keeps its leading spaces, so that joining words gives back the text as it was spelled.
_LETTER = rf"[^\W{HAN}]"
_WORD = re.compile(
    rf"[^\S\n]*+(?:[{HAN}]++|(?:{'|'.join(sorted(ABBREVIATIONS))})\.(?= \w)"
    rf"|(?:[$£€¥￥#/~+]|(?<![\S])\.(?=[a-zA-Z]))?{_LETTER}++(?:(?:[-./:@'’#+=?&]{{1,3}}|\*{{3,12}}[@#]?|(?<=\d),(?=\d{{3}}\b)){_LETTER}++)*+%?"
    r"|\S|\n)"
)
_HAS_HAN = re.compile(f"[{HAN}]")
_CLAUSE_ENDS = frozenset("，,；;—…")
SENTENCE_ENDS = frozenset("。.！!？?\n")
_AS_NINES = str.maketrans("012345678", "9" * 9)
_ASCII_SHAPES = str.maketrans(digits + ascii_uppercase + ascii_lowercase, "9" * 10 + "X" * 26 + "x" * 26)
_MASKED = re.compile(r"\*{3}[^#]{1,260}#")
_LONG_RUN = re.compile(r"([xXH])\1{3,}|(9)\2{6,}")


@dataclass(slots=True)
class Word:
    text: str
    """With its leading spaces."""
    key: str
    term: str
    """What it tells of a clause's subject; "" for a function word."""
    rows: bytes
    ends_clause: bool
    strict: bool
    """It is a value by its spelling alone."""


class Utterance(NamedTuple):
    words: Sequence[Word]
    by_user: bool
    previous: Sequence[Word]
    """The words of the message before it."""


class Batch(NamedTuple):
    rows: NDArray[np.int32]
    """One line a place, gaps included."""
    clause_starts: NDArray[np.intp]
    """Gaps count as clauses of their own, which keeps messages apart."""


@cache
def vocabulary() -> dict[str, int]:
    """Words that have a pretrained vector, the commoner first. Row 0 is the unknown word."""
    entries = files("turnfold").joinpath("data/vocabulary.txt").read_text(encoding="utf-8").splitlines()
    return {entry: row for row, entry in enumerate(entries, 1)}


def split(text: str) -> list[Word]:
    pieces: list[str] = _WORD.findall(text)
    if text.isascii():
        return list(map(describe, pieces))
    words: list[Word] = []
    for piece in pieces:
        if not "\u3400" <= piece[-1] <= "\u9fff":
            words.append(describe(piece))
            continue
        run = piece.lstrip()
        cut = segmenter().cut(run)
        if space := piece[: -len(run)]:
            # Between Chinese words, a space is what hurried typists use for a comma.
            if words and _HAS_HAN.match(words[-1].key):
                words.append(describe(space))
            else:
                cut[0] = space + cut[0]
        words += map(describe, cut)
    return words


@lru_cache(maxsize=100_000)
def describe(text: str) -> Word:
    bare = text.strip() or text[-1]
    key = bare.lower().replace("’", "'")
    chinese = bool(_HAS_HAN.match(key))
    part_of_speech = segmenter().tag(key, False)[-1][1] if chinese else ""
    # The tagger knows values, not masks, and a handle is random.
    looks = (
        bare.rpartition("#")[0].replace("*", "x" if "@" in bare else "9")
        if "#" in bare and _MASKED.search(bare)
        else bare
    )
    first, last = _pretrained(key, chinese)
    edge = 1 if chinese else 3
    plain = looks.lower().replace("’", "'").translate(_AS_NINES) if len(key) > 1 else key
    known = vocabulary().get(key, 0)
    features = (
        f"w{plain}",
        f"p{plain[:edge]}",
        f"s{plain[-edge:]}",
        f"f{_shape(looks)}{text[0] == ' '}",
        f"t{part_of_speech}{bool(known) if chinese else known.bit_length()}",
    )
    hashed = [1 + CONTEXT_ROWS + crc32(feature.encode()) % HASHED_ROWS for feature in features]
    rows = array("i", (0, *hashed, FIRST_PRETRAINED + first, FIRST_PRETRAINED + last))
    ends_clause = key in _CLAUSE_ENDS or key in SENTENCE_ENDS or key.isspace()
    terms = terms_of([key.removesuffix("'s")]) if key[0].isalnum() and key not in FUNCTION_WORDS else []
    return Word(text, key, terms[0] if terms else "", rows.tobytes(), ends_clause, bool(strict_type(bare)))


def batch(utterances: Sequence[Utterance]) -> Batch:
    blank = bytes(4 * SLOTS * GAP)
    rows, context, starts = [blank], [0] * GAP, [0]
    for words, by_user, previous in utterances:
        heard = {word.key for word in previous if not word.ends_clause}
        was_asked = "?" in (marks := [word.key for word in previous[-30:]]) or "？" in marks
        base = 1 + 2 * (by_user + 2 * (was_asked + 2 * ((len(words) > 8) + (len(words) > 40))))
        offset = len(context)
        starts += [offset + start for start in clause_starts(words)]
        starts.append(offset + len(words))
        context += [base + (word.key in heard) for word in words]
        context += [0] * GAP
        rows += [word.rows for word in words]
        rows.append(blank)
    table = np.frombuffer(bytearray().join(rows), np.int32).reshape(-1, SLOTS)
    table[:, 0] = context
    return Batch(table, np.array(starts, np.intp))


def clause_starts(words: Sequence[Word]) -> list[int]:
    ends = [at for at, word in enumerate(words[:-1], 1) if word.ends_clause and not words[at].ends_clause]
    return [0, *ends] if words else []


def _pretrained(key: str, chinese: bool) -> tuple[int, int]:
    """A word without a vector borrows those of its longest known beginning and ending."""
    known, shortest = vocabulary(), 1 if chinese else 4
    if row := known.get(key):
        return row, row
    if not key[0].isalpha():
        return 0, 0
    sizes = range(min(len(key) - 1, 12), shortest - 1, -1)
    first = next((known[key[:size]] for size in sizes if key[:size] in known), 0)
    last = next((known[key[-size:]] for size in sizes if key[-size:] in known), 0) if chinese else 0
    return first, last or first * chinese


def _shape(word: str) -> str:
    marks = word[:24].translate(_ASCII_SHAPES)
    if not marks.isascii():
        marks = "".join(["X" if c.isupper() else "x" if c.islower() else "H" if c.isalpha() else c for c in marks])
    return _LONG_RUN.sub(lambda run: run[0][: 3 if run[1] else 7], marks)[:12]
