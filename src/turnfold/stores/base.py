"""What a session needs from a store. A store keeps opaque text in order; it knows nothing of messages or facts.

Writers do not lock. Each reads, works, and commits on the condition that the session is still where it was, so any
replica may serve any call. Every method is safe across threads, and raises StoreError when the store fails.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Literal, NamedTuple

MAX_DOCUMENTS_A_RECORD = 64
CALLER_MARK = "@key-"
"""In a name that the server stored for one of its callers, it stands between that name and the caller's digest."""
AFTER_CALLER_MARKS = "@key."
"""It sorts just after all that begins with the mark."""


class Key(NamedTuple):
    user: str
    """Empty for a session that has no user. Such sessions share nothing, not even with each other."""
    session: str


class Position(NamedTuple):
    """Where a session stands. The default is that of a session that does not exist."""

    epoch: str = ""
    """Random, and new after each erasure: what was read under another epoch is void."""
    length: int = 0
    """The number of records. They are numbered from 0."""
    revision: int = 0
    """The number of commits in this epoch that set `state`."""


class Derived(NamedTuple):
    """Something computed from the first `length` records. It may be lost at any time."""

    length: int
    data: bytes


@dataclass(frozen=True, slots=True)
class Document:
    """A stretch of a message as the user's other sessions may see it: masked, and with no secrets."""

    record: int
    part: int
    """Below MAX_DOCUMENTS_A_RECORD. With `record`, it names the document within its session."""
    terms: Sequence[str]
    """Already segmented and stemmed: match them exactly. A search need not give them back."""
    body: str


@dataclass(frozen=True, slots=True)
class Hit:
    session: str
    record: int
    body: str
    score: float


@dataclass(frozen=True, slots=True)
class Change:
    """All that one call writes."""

    records: Sequence[str] = ()
    state: str | None = None
    """Replaces the session's small mutable part, which holds what was last rendered."""
    documents: Sequence[Document] = ()
    unlisted: Collection[int] = ()
    """Records whose documents leave the search, before `documents` enter it."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Real values by their masks. A session's first value for a mask stays."""


@dataclass(frozen=True, slots=True)
class Reading:
    position: Position
    records: Sequence[str] = ()
    """The last ones of the log, up to `position.length`."""
    state: str | None = None
    checkpoint: Derived | None = None


@dataclass(frozen=True, slots=True)
class Listing:
    key: Key
    length: int
    updated: float
    """When a record was last added, in seconds since 1970."""
    profile: Derived | None = None
    """Given by `profiles` only."""


def new_epoch() -> str:
    return secrets.token_hex(8)


def user_tokens(user: str, terms: Sequence[str]) -> list[str]:
    """Each user has tokens of their own: no search reads another's entries, and no term is query syntax."""
    return [blake2b(f"{user}\0{term}".encode(), digest_size=6).hexdigest() for term in terms]


class Store(ABC):
    @abstractmethod
    def secret(self) -> bytes:
        """A random key that is made once, and is the same for all who open this store."""

    @abstractmethod
    def read(self, key: Key, known: Position | None = None) -> Reading:
        """One consistent reading of what the caller lacks.

        If `known` is of the current epoch: the records from `known.length` on, the state if the revision differs, and
        no checkpoint. Otherwise: the state, the checkpoint if there is one, and the records after it.
        """

    @abstractmethod
    def commit(self, key: Key, expected: Position, change: Change) -> Position | None:
        """Write all of the change, durably, or none of it. None if the session is no longer at `expected`.

        A change with no records holds only what can be made again, so it need not outlast a power cut.
        """

    @abstractmethod
    def save_checkpoint(self, key: Key, epoch: str, checkpoint: Derived) -> None:
        """Keep it in place of the last one, unless the epoch has passed."""

    @abstractmethod
    def save_profile(self, key: Key, epoch: str, profile: Derived) -> None:
        """Keep what this session hands on to its user's others, unless the epoch has passed."""

    @abstractmethod
    def profiles(self, user: str, limit: int) -> list[Listing]:
        """The user's sessions, last updated first, less those whose profile is both up to date and empty."""

    @abstractmethod
    def sessions(self, user: str | None = None, *, idle_since: float | None = None) -> list[Listing]:
        """One user's sessions, or with None everyone's, last updated first; or only those updated before a time."""

    @abstractmethod
    def named(self, field: Literal["user", "session"], name: str) -> list[Listing]:
        """The sessions whose user or id is `name`, alone or before a CALLER_MARK, last updated first, by an index."""

    @abstractmethod
    def last_updated(self, user: str, *, exclude: str) -> float:
        """When any of the user's sessions but `exclude` was last updated; 0 if there is none. Every view asks."""

    @abstractmethod
    def search(self, user: str, terms: Sequence[str], limit: int, *, exclude: str = "") -> list[Hit]:
        """This user's documents that hold any of the terms, best first, less those of the session `exclude`."""

    @abstractmethod
    def values(self, user: str, masks: Collection[str]) -> dict[str, str]:
        """The real values behind those of the masks that a session of this user holds."""

    @abstractmethod
    def replace(self, key: Key, expected: Position, change: Change) -> bool:
        """For erasure: make `change` all that the session holds, in a new epoch, or delete it if it has no records.

        It keeps its time of last update. False if the session is no longer at `expected`.
        """

    @abstractmethod
    def scrub(self, users: Collection[str], marks: Collection[str]) -> None:
        """End an erasure.

        Every session of these users loses its state, checkpoint and profile, which may quote what was erased, and
        starts a new epoch. `marks` are kept for `was_erased`. On return, no copy of anything replaced is left.
        """

    @abstractmethod
    def was_erased(self, mark: str) -> bool: ...

    @abstractmethod
    def close(self) -> None: ...

    def defer_summary(self, key: Key) -> bool:
        """Hand a model's summary of this session to a worker. False if there is none, so the caller must write it."""
        return False

    def read_log(self, key: Key) -> Reading:
        """A reading that holds every record."""
        reading = self.read(key)
        while len(reading.records) < reading.position.length:
            reading = self.read(key, Position(reading.position.epoch, 0, -1))
        return reading
