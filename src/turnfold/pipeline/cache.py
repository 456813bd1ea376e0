"""A bounded cache of conversations, found again by comparing a history with a private snapshot of it."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import accumulate
from threading import Lock
from typing import Any

from turnfold.formats.base import Format
from turnfold.messages import Message, Raw
from turnfold.pipeline.conversation import Conversation

MAX_CONVERSATIONS = 512
MAX_TOKENS = 2_000_000
"""Analysed chat takes about 280 bytes a token."""
MAX_CHARACTERS = 200_000_000
"""Pictures and unknown fields take memory out of all proportion to their tokens."""
_MAX_REWIND = 6
"""A history that differs in more than its last few messages is another conversation, not an edit."""


@dataclass(eq=False)
class Entry:
    conversation: Conversation
    snapshot: list[Any] = field(default_factory=list)
    detected: Format | None = None
    head: list[Message] = field(default_factory=list)
    head_snapshot: list[Raw] = field(default_factory=list)
    characters: list[int] = field(default_factory=lambda: [0])
    """The size of each prefix of the snapshot."""

    def remember(self, shared: int, items: list[Any]) -> None:
        """The history now has these items after its first `shared`."""
        raws = (message.raw for message in self.conversation.log.messages[shared:])
        self.snapshot[shared:] = items
        self.characters[shared:] = list(accumulate(map(_characters, raws), initial=self.characters[shared]))


class ConversationCache:
    """An entry leaves the cache while it is in use, so no two threads ever share one."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._by_key: dict[Hashable, list[Entry]] = {}
        self._by_age: OrderedDict[Entry, Hashable] = OrderedDict()
        self._tokens = self._characters = 0

    def take(self, key: Hashable, history: list[Any]) -> tuple[Entry | None, int]:
        """The entry that this history continues, and how many messages they share."""
        with self._lock:
            best, most = None, 0
            for entry in reversed(self._by_key.get(key, [])):
                if len(entry.snapshot) > most and (shared := _shared(entry.snapshot, history)) > most:
                    best, most = entry, shared
            if best:
                self._remove(best)
            return best, most

    def put(self, key: Hashable, entry: Entry) -> None:
        with self._lock:
            self._by_key.setdefault(key, []).append(entry)
            self._by_age[entry] = key
            self._tokens += entry.conversation.log.tokens
            self._characters += entry.characters[-1]
            while len(self._by_age) > 1 and self._is_over():
                self._remove(next(iter(self._by_age)))

    def clear(self) -> None:
        with self._lock:
            self._by_key.clear()
            self._by_age.clear()
            self._tokens = self._characters = 0

    def __len__(self) -> int:
        return len(self._by_age)

    def _is_over(self) -> bool:
        return len(self) > MAX_CONVERSATIONS or self._tokens > MAX_TOKENS or self._characters > MAX_CHARACTERS

    def _remove(self, entry: Entry) -> None:
        key = self._by_age.pop(entry)
        self._tokens -= entry.conversation.log.tokens
        self._characters -= entry.characters[-1]
        self._by_key[key].remove(entry)
        if not self._by_key[key]:
            del self._by_key[key]


def _characters(value: Any) -> int:
    if isinstance(value, dict):
        return sum(map(_characters, value.values()))
    if isinstance(value, list):
        return sum(map(_characters, value))
    return len(value) if isinstance(value, str) else 1


def _shared(snapshot: list[Any], history: list[Any]) -> int:
    """The length of the common prefix; 0 if it would cost the snapshot more than a short rewind."""
    sure = len(snapshot) - _MAX_REWIND
    if sure <= 0:
        return len(snapshot) if history[: len(snapshot)] == snapshot else 0
    if len(history) < sure or history[sure - 1] != snapshot[sure - 1] or not _agree(snapshot, history, sure):
        return 0
    end = min(len(snapshot), len(history))
    return next((at for at in range(sure, end) if history[at] != snapshot[at]), end)


def _agree(snapshot: list[Any], history: list[Any], length: int) -> bool:
    """Whether their first `length` items are equal. Swapping the short ends is quicker than slicing the long starts."""
    own_end, snapshot[length:] = snapshot[length:], history[length:]
    try:
        return snapshot == history
    finally:
        snapshot[length:] = own_end
