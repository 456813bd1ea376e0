"""Remembers the wire form of a history's messages, so that a call converts only what is new or changed.

A message is recognised by comparing it with a private snapshot. Frameworks edit messages in place, and make new
objects each time they load a checkpoint, so neither `id()` nor a message's own id would do.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import compress
from operator import ne
from typing import Any

from turnfold.adapters.parcels import Dialect, Native
from turnfold.adapters.wire import encode
from turnfold.errors import InputError
from turnfold.formats.base import Format
from turnfold.formats.decode import MAX_DEPTH
from turnfold.messages import Raw
from turnfold.privacy.recent import Frozen, Recent

_IMMUTABLE = (str, bytes, int, float, type(None), Enum, type)


class _Unknown:
    """Stands for an object that could change unseen. It equals nothing, so its message is always read anew."""

    def __eq__(self, other: object) -> bool:
        return False


@dataclass
class _History:
    snapshots: list[Any] = field(default_factory=list)
    raws: list[Raw] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)

    def update(self, messages: Sequence[Native], dialect: Dialect[Native], wire: Format) -> None:
        known = min(len(messages), len(self.raws))
        del self.snapshots[known:], self.raws[known:], self.sizes[known:]
        changed = list(compress(range(known), map(ne, self.snapshots, map(dialect.state, messages))))
        for at in (*changed, *range(known, len(messages))):
            raw, place = Frozen(encode(dialect.read(messages[at]), wire)), slice(at, at + 1)
            self.snapshots[place] = [_snapshot(dialect.state(messages[at]))]
            self.raws[place], self.sizes[place] = [raw], [len(str(raw))]


_histories = Recent[_History]()


def encoded(messages: Sequence[Native], dialect: Dialect[Native], wire: Format, owner: Hashable) -> list[Raw]:
    # The system prompt may change from call to call, and is the same for many conversations.
    opening = next((parcel for parcel in map(dialect.read, messages) if parcel.role != "system"), None)
    key = (type(dialect), wire, owner, opening and hash(tuple(piece.text for piece in opening.pieces)))
    history = _histories.take(key) or _History()
    history.update(messages, dialect, wire)
    raws = list(history.raws)
    _histories.put(key, history, sum(history.sizes))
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
