"""A piece: the smallest thing that memory can keep or leave out. Data is a tree of them, and text a list."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from turnfold.languages import HAN
from turnfold.text.terms import STOP_WORDS, terms

Kind = Literal["record", "list", "text", "value", "line", "definition", "name", "head"]

_COMPOUND = re.compile(r"\w+(?:[./@:#*-]{1,8}\w+)*", re.ASCII)
_FOREIGN = re.compile(rf"[{HAN}]+|[^\W\x00-\x7f]+")
_SYMBOL = re.compile(
    r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]{2}|[A-Za-z]{2}[./][A-Za-z]|[A-Z]-\d|^_"
)
_JOINT = re.compile(r"[./:]+")


@dataclass(eq=False, slots=True)
class Piece:
    kind: Kind
    text: str = ""
    key: str = ""
    prior: float = 0.0
    """How likely it is to be needed, before anything is known of what the agent is doing now."""
    words: tuple[str, ...] = ()
    """What a mention of it would contain."""
    children: tuple["Piece", ...] = ()
    members: int = 0
    """How many items or lines its source has."""
    anchors: tuple["Piece", ...] = ()
    """The children without which the others mean nothing: a record's identifier, or a table's header."""
    topic: tuple[str, ...] = ()
    """The search terms of its key."""

    @property
    def size(self) -> float:
        """A guess at its tokens, for ranking. What is written is counted exactly."""
        return 1.5 + (len(self.text.encode()) + 0.6 * len(self.key.encode())) / 3.4


def names_in(text: str) -> tuple[str, ...]:
    """Whole values and words, in lower case: a date, a path or an address is one name."""
    found = [name for name in _COMPOUND.findall(text.lower()) if len(name) > 1 and name not in STOP_WORDS]
    return unique(found if text.isascii() else [*found, *terms(" ".join(_FOREIGN.findall(text)))])


def mentions_in(text: str) -> tuple[str, ...]:
    """Names, and the parts of dotted names and paths."""
    names = names_in(text)
    parts = (part for name in names if not name.isalnum() for part in (*_JOINT.split(name), name.rpartition("/")[2]))
    return unique([*names, *(part for part in parts if len(part) > 2)])


def symbols_in(text: str) -> tuple[str, ...]:
    """The names that look like code or identifiers, as they were spelled."""
    return unique(name for name in _COMPOUND.findall(text) if 3 < len(name) < 100 and _SYMBOL.search(name))


def unique(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
