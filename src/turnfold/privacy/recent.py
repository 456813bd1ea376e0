"""Work on recent histories, kept from one call to the next. It holds users' words, so an erasure empties it."""

from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock
from typing import Any, Generic, TypeVar

from turnfold.formats.decode import to_raw
from turnfold.messages import Raw

_MAX_HISTORIES = 512
_MAX_CHARACTERS = 30_000_000

_Work = TypeVar("_Work")


class Frozen(dict[str, Any]):
    """A message that nobody will edit. It can be its own snapshot, and lists compare fastest by identity."""


def snapshot_of(item: Any, position: int) -> Raw:
    """It shares the item's strings, which makes comparing the two quick."""
    return item if type(item) is Frozen else to_raw(item, position)


class Recent(Generic[_Work]):
    """An entry is taken out while it is in use, so no two threads share one."""

    def __init__(self) -> None:
        self._lock, self._characters = Lock(), 0
        self.entries: OrderedDict[Hashable, tuple[_Work, int]] = OrderedDict()
        _all.append(self)

    def take(self, key: Hashable) -> _Work | None:
        with self._lock:
            return self._removed(key)

    def put(self, key: Hashable, work: _Work, characters: int) -> None:
        with self._lock:
            self._removed(key)
            self.entries[key] = work, characters
            self._characters += characters
            while len(self.entries) > _MAX_HISTORIES or self._characters > _MAX_CHARACTERS:
                self._removed(next(iter(self.entries)))

    def clear(self) -> None:
        with self._lock:
            self.entries.clear()
            self._characters = 0

    def _removed(self, key: Hashable) -> _Work | None:
        work, characters = self.entries.pop(key, (None, 0))
        self._characters -= characters
        return work


_all: list[Recent[Any]] = []


def clear_recent() -> None:
    for recent in _all:
        recent.clear()
