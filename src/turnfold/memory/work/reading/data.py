"""Turns JSON into a tree of pieces, and says how likely each value is to be needed and what identifies a record."""

import re
from typing import Any

from turnfold.memory.work.pieces import Piece, names_in, unique
from turnfold.memory.work.reading.findings import output
from turnfold.memory.work.reading.parsing import Data, Number, embedded, spelled
from turnfold.memory.work.reading.vocabulary import TRACE_KEYS, field_name, role_of
from turnfold.text.sentences import clip
from turnfold.text.terms import terms

_MOST_VALUES = 2000
_MOST_MEMBERS = 200
_DEEPEST = 8
_LONGEST_VALUE = 160
_LONGEST_LINK = 300
_DATE = re.compile(r"\d{4}[-/年]\d\d?[-/月]\d\d?日?")
_TIME = re.compile(rf"(?:{_DATE.pattern}[T ])?\d\d?:\d\d")
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z*])[\w#*@./:+-]{4,64}|[A-Z]{5,10}|\d{7,}", re.ASCII)
_ABBREVIATION = re.compile(r"[A-Z]{3,4}")
_OTHER_ADDRESS = re.compile(r"self|node_id|(?:avatar|gravatar|api|events|followers|following|labels|repos)_(?:url|id)")
_INCIDENTAL = 0.04
_BY_ROLE = {"id": 1.0, "number": 0.9, "name": 0.8, "status": 0.6}


def tree(value: Any) -> Piece:
    return _Builder().piece("", value, 0)


def is_date(piece: Piece) -> bool:
    return bool(_DATE.fullmatch(piece.text))


def identifier(record: Piece) -> Piece | None:
    first = record.anchors[0] if record.kind == "record" and record.anchors else None
    role = role_of(first.key) if first else ""
    return first if first and (role == "id" or (role == "number" and len(first.text) > 3)) else None


class _Builder:
    def __init__(self) -> None:
        self._left = _MOST_VALUES
        self._topics: dict[str, tuple[str, ...]] = {}

    def piece(self, key: str, value: Any, depth: int) -> Piece:
        self._left -= 1
        key, value = clip(spelled(key), 80), embedded(value)
        if isinstance(value, dict | list) and value:
            piece = self._holder(key, _as_list(value), depth) if depth < _DEEPEST else Piece("value", "…", key)
        elif len(text := spelled(value)) > (_LONGEST_LINK if text.startswith("http") else _LONGEST_VALUE):
            self._left -= 20
            piece = output(text, key)
        else:
            words = () if value is None or isinstance(value, bool) else names_in(text)
            piece = Piece("value", text, key, _prior(key, value, text), words)
        if key not in self._topics:
            self._topics[key] = unique(terms(key)[-2:])
        piece.topic = self._topics[key]
        return piece

    def _holder(self, key: str, value: Data, depth: int) -> Piece:
        members = value.items() if isinstance(value, dict) else (("", item) for item in value)
        children: list[Piece] = []
        for name, member in members:
            # A long list must not use up the fields that follow it.
            if len(children) == _MOST_MEMBERS or (self._left <= 0 and children and (not name or depth > 1)):
                break
            children.append(self.piece(name, member, depth + 1))
        words = unique(word for child in children for word in child.words)
        if isinstance(value, dict):
            for child in children:
                if not child.key:  # An element's own text, or a title.
                    child.prior = max(child.prior, _BY_ROLE["name"])
                elif "id" in value and _OTHER_ADDRESS.fullmatch(child.key):
                    child.prior = _INCIDENTAL
            return Piece("record", "", key, 0, words, tuple(children), len(value), _anchors(children))
        # A row of a query is known by position alone, so it is kept whole.
        is_row = not key and depth > 0 and all(child.kind == "value" for child in children) and len(children) <= 12
        return Piece("list", "", key, 0, words, tuple(children), len(value), tuple(children) if is_row else ())


def _as_list(value: Data) -> Data:
    """Records that are filed under their own identifiers need them written only once."""
    if isinstance(value, dict) and all(isinstance(item, dict) and key in item.values() for key, item in value.items()):
        return list(value.values())
    return value


def _anchors(children: list[Piece]) -> tuple[Piece, ...]:
    values = [child for child in children if child.kind == "value" and child.prior > 0.1]
    own = [child for child in values if child.key.lower() == "id"]
    for role in ("id", "number", "name"):
        if found := own or [child for child in values if role_of(child.key) == role]:
            # A database's own number says nothing to a reader, who knows the thing by its public one or its name.
            known_by = [c for c in values if c.key in ("number", "key") or role_of(c.key) == "name"]
            is_opaque = bool(own) and own[0].text.isdigit()
            return (own[0], *known_by[:2]) if is_opaque else tuple(found[: 2 if role == "name" else 1])
    return tuple(values[:1])


def _prior(key: str, value: Any, text: str) -> float:
    if value is None or not text or text in ("[]", "{}") or field_name(key) in TRACE_KEYS:
        return _INCIDENTAL
    if isinstance(value, bool):
        return 0.2
    if role := role_of(key):
        return _BY_ROLE[role]
    if _TIME.match(text):
        return 0.25
    if _DATE.fullmatch(text):
        return 0.8
    if isinstance(value, Number):
        return 0.3
    if "@" in text or "://" in text:
        return 0.4
    return 1.0 if _CODE.fullmatch(text) else 0.7 if _ABBREVIATION.fullmatch(text) else 0.4
