"""Remembers the wire form of a history's messages, so that a call converts only what is new or changed.

A message is recognised by comparing it with a private snapshot. Frameworks edit messages in place, and make new
objects each time they load a checkpoint, so neither `id()` nor a message's own id would do.
"""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from enum import Enum
from functools import lru_cache
from itertools import chain, repeat
from threading import Lock
from typing import Any

from turnfold.adapters.parcels import Dialect, Native
from turnfold.adapters.wire import encode
from turnfold.errors import InputError
from turnfold.formats.base import Format
from turnfold.formats.decode import MAX_DEPTH
from turnfold.messages import Raw

_MAX_HISTORIES = 512
_MAX_CHARACTERS = 30_000_000
_IMMUTABLE = (str, bytes, int, float, type(None), Enum, type)

_Known = tuple[Any, Raw, int]
"""A snapshot, its wire form, and that form's size."""

_lock = Lock()


class _Unknown:
    """Stands for an object that could change unseen. It equals nothing, so its message is always read anew."""

    def __eq__(self, other: object) -> bool:
        return False


_UNSEEN: _Known = (_Unknown(), {}, 0)


@lru_cache(maxsize=1)
def _histories() -> OrderedDict[Hashable, tuple[list[_Known], int]]:
    """An erasure clears every bounded function cache, and so this one."""
    return OrderedDict()


def encoded(messages: Sequence[Native], dialect: Dialect[Native], wire: Format, owner: Hashable) -> list[Raw]:
    """The results are shared with later calls: do not edit them."""

    def converted(message: Native) -> _Known:
        raw = encode(dialect.read(message), wire)
        return _snapshot(dialect.state(message)), raw, len(str(raw))

    # The system prompt may change from call to call, and is the same for many conversations.
    opening = next((parcel for parcel in map(dialect.read, messages) if parcel.role != "system"), None)
    key = (type(dialect), wire, owner, opening and hash(tuple(piece.text for piece in opening.pieces)))
    with _lock:
        histories = _histories()
        last = histories.pop(key, ([], 0))[0]
    pairs = zip(messages, map(dialect.state, messages), chain(last, repeat(_UNSEEN)), strict=False)
    history = [known if known[0] == state else converted(message) for message, state, known in pairs]
    with _lock:
        histories[key] = history, sum([known[2] for known in history])
        held = sum([size for _, size in histories.values()])
        while len(histories) > _MAX_HISTORIES or held > _MAX_CHARACTERS:
            held -= histories.popitem(last=False)[1][1]
    return [known[1] for known in history]


def _snapshot(value: Any, depth: int = 0) -> Any:
    if isinstance(value, _IMMUTABLE):
        return value
    if depth > MAX_DEPTH:
        raise InputError(f"a message is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        return {key: _snapshot(inner, depth + 1) for key, inner in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_snapshot(inner, depth + 1) for inner in value)
    return _Unknown()
