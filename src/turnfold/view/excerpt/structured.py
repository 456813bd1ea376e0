"""Excerpts of JSON, which stay valid and keep their shape: long lists lose items, and long strings their middle."""

import json
from typing import Any

from turnfold.memory.work.reading.parsing import Number
from turnfold.memory.work.reading.vocabulary import BAD_STATUS
from turnfold.text.sentences import clip
from turnfold.view.excerpt.textual import Passages

_LEAST_VALUE = 40
"""A string is not cut below this, so that identifiers stay whole."""
_LEAST_ITEM = 300
_SMALL_HOLDER = 140
"""Marking what is cut from a record or a list this short would cost as much as it saved."""
_GAP_LENGTH = 16
_WORTH_RANKING = 300
_SEARCHED_ITEMS = 200_000
_MOST_MATCHES = 200


class Shortener:
    def __init__(self, value: dict[str, Any] | list[Any], sought: tuple[str, ...]) -> None:
        self._value, self._sought = value, sought
        # By the id of a part of the value, which outlives both.
        self._orders: dict[int, list[int]] = {}
        self._passages: dict[int, Passages] = {}

    def write(self, mark: str, length: int) -> str:
        """About `length` characters of JSON. The mark is an object's last field, or an array's last item."""
        value = self._value
        parts, left_out = self._fields(value, length) if isinstance(value, dict) else (self._items(value, length), "")
        if isinstance(value, list):
            return "[" + ",".join([*parts, *([_string(f"… {mark}")] if mark else [])]) + "]"
        return _object(parts, "; ".join(filter(None, [left_out, mark])))

    def _written(self, value: Any, length: int) -> str:
        if isinstance(value, dict | list) and _size(value, _SMALL_HOLDER) <= _SMALL_HOLDER:
            length = max(length, 2 * _SMALL_HOLDER)
        if isinstance(value, dict):
            return _object(*self._fields(value, length))
        if isinstance(value, list):
            return "[" + ",".join(self._items(value, length)) + "]"
        if isinstance(value, Number) and len(value) <= max(length, _LEAST_VALUE):
            return value
        if not isinstance(value, str):
            return json.dumps(value)
        if len(value) <= length or length < _WORTH_RANKING:
            return _string(clip(value, max(length, _LEAST_VALUE)))
        if id(value) not in self._passages:
            self._passages[id(value)] = Passages(value, self._sought)
        return _string(self._passages[id(value)].within(length))

    def _fields(self, record: dict[str, Any], length: int) -> tuple[list[str], str]:
        keys = list(record)
        # An object with very many keys is a collection, and is better served by a few whole members.
        least = _LEAST_ITEM if len(keys) > 50 else _LEAST_VALUE
        shares = self._shares(record, length, least)
        parts = [
            f"{_string(clip(keys[at], 200))}:{self._written(record[keys[at]], share - len(keys[at]) - 4)}"
            for at, share in sorted(shares.items())
        ]
        return parts, f"{len(keys) - len(parts):,} more keys" if len(parts) < len(keys) else ""

    def _items(self, items: list[Any], length: int) -> list[str]:
        parts, done = [], 0
        for at, share in [*sorted(self._shares(items, length, _LEAST_ITEM).items()), (len(items), 0)]:
            if at > done:
                parts.append(f'"… {at - done:,} more"')
            if at < len(items):
                parts.append(self._written(items[at], share))
            done = at + 1
        return parts

    def _shares(self, holder: dict[str, Any] | list[Any], length: int, least: int) -> dict[int, int]:
        """The members to keep, by position, each with its length. Small ones stay whole; the others share alike."""
        if length <= 0:
            return {}
        members = list(holder.items()) if isinstance(holder, dict) else holder
        sizes: dict[int, int] = {}
        left = length
        for at in self._order(holder, members) if _size(holder, length) > length else range(len(members)):
            size = _size(members[at], length)
            floor = min(size, least + (len(members[at][0]) if isinstance(holder, dict) else 0))
            if floor > left and sizes:
                break
            sizes[at], left = size, left - floor
        shares, left = {}, length
        for taken, at in enumerate(sorted(sizes, key=sizes.__getitem__)):
            share = left // (len(sizes) - taken)
            shares[at] = sizes[at] + _GAP_LENGTH if sizes[at] <= share else share
            left -= min(sizes[at], share)
        return shares

    def _order(self, holder: dict[str, Any] | list[Any], members: list[Any]) -> list[int]:
        """The first member, those that hold a rare sought word or a rare failure, the last, and then the rest."""
        if id(holder) not in self._orders:
            scores: dict[int, float] = {}
            texts = [repr(member).lower() for member in members[:_SEARCHED_ITEMS]] if len(members) > 3 else []
            for word in (*self._sought, *(f"'{status}'" for status in BAD_STATUS)):
                holders = [at for at, text in enumerate(texts) if word in text]
                for at in holders[:_MOST_MATCHES] if 2 * len(holders) <= len(texts) else ():
                    scores[at] = scores.get(at, 0) + 1 / len(holders)
            matches = sorted(scores, key=lambda at: (-scores[at], at))
            ends = [0, len(members) - 1]
            self._orders[id(holder)] = list(dict.fromkeys([*matches[:1], *ends, *matches, *range(len(members))]))
        return self._orders[id(holder)]


def _size(value: Any, cap: int) -> int:
    """Its length as JSON, or something above `cap`: a huge value is not walked to its end."""
    if isinstance(value, str):
        return len(value) + 3
    if not isinstance(value, dict | list | tuple):
        return 6
    size = 2
    for member in value.items() if isinstance(value, dict) else value:
        if (size := size + _size(member, cap - size)) > cap:
            break
    return size


def _object(parts: list[str], note: str) -> str:
    return "{" + ",".join([*parts, *([f'"…":{_string(note)}'] if note else [])]) + "}"


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()
