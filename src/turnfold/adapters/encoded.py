"""Remembers the wire form of a history's messages, so that a call converts only what is new or changed.

A message is recognised by comparing it with a private snapshot. Frameworks edit messages in place, and make new
objects each time they load a checkpoint, so neither `id()` nor a message's own id would do.
"""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from itertools import compress
from operator import ne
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

_lock = Lock()


class _Unknown:
    """Stands for an object that could change unseen. It equals nothing, so its message is always read anew."""

    def __eq__(self, other: object) -> bool:
        return False


@dataclass
class _History:
    snapshots: list[Any] = field(default_factory=list)
    raws: list[Raw] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    characters: int = 0

    def update(self, messages: Sequence[Native], dialect: Dialect[Native], wire: Format) -> None:
        states, known = list(map(dialect.state, messages)), min(len(messages), len(self.raws))
        del self.snapshots[known:], self.raws[known:], self.sizes[known:]
        changed = [] if self.snapshots == states[:known] else compress(range(known), map(ne, self.snapshots, states))
        for at in (*changed, *range(known, len(states))):
            raw, place = encode(dialect.read(messages[at]), wire), slice(at, at + 1)
            self.snapshots[place], self.raws[place], self.sizes[place] = [_snapshot(states[at])], [raw], [len(str(raw))]
        self.characters = sum(self.sizes)


@lru_cache(maxsize=1)
def _histories() -> OrderedDict[Hashable, _History]:
    """An erasure clears every bounded function cache, and so this one."""
    return OrderedDict()


def encoded(messages: Sequence[Native], dialect: Dialect[Native], wire: Format, owner: Hashable) -> list[Raw]:
    """The results are shared with later calls: do not edit them."""
    # The system prompt may change from call to call, and is the same for many conversations.
    opening = next((parcel for parcel in map(dialect.read, messages) if parcel.role != "system"), None)
    key = (type(dialect), wire, owner, opening and hash(tuple(piece.text for piece in opening.pieces)))
    with _lock:
        histories = _histories()
        history = histories.pop(key, None) or _History()
    history.update(messages, dialect, wire)
    raws = list(history.raws)
    with _lock:
        histories[key] = history
        held = sum([each.characters for each in histories.values()])
        while len(histories) > _MAX_HISTORIES or held > _MAX_CHARACTERS:
            held -= histories.popitem(last=False)[1].characters
    return raws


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
