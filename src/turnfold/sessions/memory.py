"""`Memory`: a store of sessions."""

import logging
import os
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self

from turnfold.errors import InputError, StoreError
from turnfold.policy import Policy
from turnfold.privacy.detect import find, normal_form
from turnfold.privacy.masks import handle_of
from turnfold.records import Fact
from turnfold.sessions import transfer
from turnfold.sessions.callers import is_named
from turnfold.sessions.erasure import rewriting as erasure
from turnfold.sessions.held.live import key_for, key_of
from turnfold.sessions.held.pool import CACHE_MEGABYTES, Pool
from turnfold.sessions.log.facts import SessionFact
from turnfold.sessions.session import Session
from turnfold.sessions.twins import twin
from turnfold.stores import Store, open_store
from turnfold.stores.base import Key

_LONGEST_BETWEEN_SWEEPS = 3600

_log = logging.getLogger("turnfold")


class SessionInfo(NamedTuple):
    id: str
    user: str | None
    records: int
    """Messages, and changes of branch, prompt or pins."""
    updated: datetime


class Memory:
    """Durable, private sessions. Safe across threads, and across processes that open the same store."""

    def __init__(
        self,
        store: str | os.PathLike[str] | Store | None = None,
        *,
        archive: str | None = None,
        policy: Policy | None = None,
        retention: timedelta | None = None,
        cache_mb: int = CACHE_MEGABYTES,
    ) -> None:
        """`store` is a SQLite file's path, or a URL; without one, sessions live in the process.

        A session to which nothing has been added for `retention` is erased. The process keeps about `cache_mb`
        megabytes of sessions ready.
        """
        if policy is not None and not isinstance(policy, Policy):
            raise InputError(f"policy must be a turnfold.Policy, not {type(policy).__name__}")
        if retention is not None and (not isinstance(retention, timedelta) or retention <= timedelta()):
            raise InputError(f"retention must be a timedelta above zero, such as timedelta(days=30), not {retention!r}")
        if type(cache_mb) is not int or cache_mb < 0:
            raise InputError(f"cache_mb must be a whole number of megabytes, not {cache_mb!r}")
        self.policy = policy or Policy()
        self.store = store if isinstance(store, Store) else open_store(store, archive)
        self._retention, self._next_sweep = retention, 0.0
        self._sessions = Pool(self.store, self.policy, cache_mb)
        self._pool()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def under(self, policy: Policy) -> "Memory":
        """The same store and retention, with another policy."""
        return self if policy == self.policy else Memory(self.store, policy=policy, retention=self._retention)

    def session(self, id: str, user: str | None = None) -> Session:
        """The same id under another user is another session. It is stored once something is added to it."""
        return Session(key_of(id, user), self._pool)

    def sessions(self, user: str | None = None) -> list[SessionInfo]:
        """One user's sessions, or everyone's, last updated first."""
        return [
            SessionInfo(each.key.session, each.key.user or None, each.length, datetime.fromtimestamp(each.updated, UTC))
            for each in self._pool().store.sessions(None if user is None else key_of("-", user).user)
        ]

    def forget(self, *, user: str | None = None, session: str | None = None, fact: Fact | str | None = None) -> int:
        """Erase a user, a session, or a fact within either. Returns the number of messages erased or changed.

        A fact from `session.facts()` knows whose it is, and goes from all of that user's sessions.
        """
        if user is None and session is None:
            if not isinstance(fact, SessionFact):
                raise InputError("forget needs user=, session=, or a fact from session.facts()")
            keys = [each.key for each in self.store.sessions(fact.user)] if fact.user else [Key("", fact.session)]
        else:
            keys = self._keys(user, session)
        pool = self._pool()
        if fact is not None:
            return erasure.erase_fact(pool, keys, fact)
        return erasure.erase_sessions(pool, keys)

    def expire(self) -> int:
        """Erase the sessions that are past the retention period, which also happens by itself. Returns how many."""
        if not self._retention:
            return 0
        since = time.time() - self._retention.total_seconds()
        if idle := self.store.sessions(idle_since=since):
            erasure.erase_sessions(self._sessions, [each.key for each in idle], idle_since=since)
        return len(idle)

    @property
    def mask_key(self) -> bytes:
        """The key behind handles: TURNFOLD_MASK_KEY, or else the one that the store keeps."""
        return self._sessions.secret

    def handle(self, value: str, *, user: str) -> str:
        """The handle in this user's masks of a phone number, id, card or address, to join on."""
        normal = next((finding.normal for finding in find(value)), normal_form(value))
        return handle_of(normal, key_for(self.mask_key, key_of("-", user)))

    def dump(self, *, user: str | None = None, session: str | None = None) -> Iterator[str]:
        """Lines of JSON that hold whole logs, with real values: everyone's, a user's, or one session's."""
        return transfer.export_lines(self._pool(), self._keys(user, session))

    def load(self, lines: Iterable[str]) -> int:
        """Take in what `dump` wrote, from a store of any kind. Returns the number of new sessions."""
        return transfer.import_lines(self._pool(), lines)

    def ping(self) -> None:
        """Raises StoreError if the store cannot be reached."""
        self.store.secret()

    def summarize(self, key: Key) -> None:
        """Run one round of a session's model summary now, if one is due. This is what `turnfold worker` does."""
        self._sessions.summaries.update(key)

    def wait_for_summaries(self, seconds: float | None = None) -> bool:
        """Block until the summary models have nothing left to do. False if `seconds` passed first."""
        return self._sessions.summaries.wait(seconds)

    def close(self) -> None:
        self._sessions.close()
        self.store.close()

    asessions = twin(sessions)
    aforget = twin(forget)

    def _keys(self, user: str | None, session: str | None) -> list[Key]:
        """The names also cover what the proxy stored under them for its callers.

        A session that is named without a user is the one that has none, or else the only one with that id.
        """
        wanted = key_of("-" if session is None else session, user)
        if user is not None:
            listings = self.store.named("user", wanted.user)
        else:
            listings = self.store.sessions() if session is None else self.store.named("session", wanted.session)
        keys = [each.key for each in reversed(listings) if user is None or is_named(each.key.user, wanted.user)]
        if session is None:
            return keys
        keys = [key for key in keys if is_named(key.session, wanted.session)]
        if user is None and len(keys) > 1 and not (keys := [key for key in keys if not key.user]):
            raise InputError(f"several users have a session {session!r}; name the user")
        return keys or [wanted]

    def _pool(self) -> Pool:
        """Every call comes through here, so the retention period needs no thread of its own."""
        if self._retention and (now := time.monotonic()) >= self._next_sweep:
            self._next_sweep = now + min(self._retention.total_seconds() / 100, _LONGEST_BETWEEN_SWEEPS)
            try:
                self.expire()
            except StoreError as error:
                _log.warning("sessions past the retention period were not erased yet: %s", error)
        return self._sessions
