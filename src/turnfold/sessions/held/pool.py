"""The sessions that this process holds, and the one way in which a call reads or changes one."""

import os
import random
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TypeVar
from weakref import WeakSet

from turnfold.errors import StoreError, TurnfoldError
from turnfold.policy import Policy
from turnfold.privacy.masks import key_from_environment
from turnfold.sessions.held.checkpoints import Checkpoints
from turnfold.sessions.held.draft import Draft
from turnfold.sessions.held.live import Live
from turnfold.sessions.held.summaries import Summaries
from turnfold.stores.base import Key, Position, Store

MAX_SESSIONS = 2000
CACHE_MEGABYTES = 140
_WEIGHT_OF_A_MEGABYTE = 12_500
_ALWAYS_HELD = 3
"""So that a few very long sessions do not keep pushing each other out."""
_CONTENTION_SECONDS = 60

POOLS: WeakSet["Pool"] = WeakSet()
"""Several Memory objects may hold the same sessions, and an erasure has to reach them all."""

_Result = TypeVar("_Result")


class Pool:
    def __init__(self, store: Store, policy: Policy, megabytes: int) -> None:
        self.store, self.policy = store, policy
        self._most = megabytes * _WEIGHT_OF_A_MEGABYTE
        self._secret = key_from_environment()
        self._lock = Lock()
        self._held: OrderedDict[Key, Live] = OrderedDict()
        self._weights: dict[Key, int] = {}
        self._weight = 0
        self.summaries, self._checkpoints = Summaries(self), Checkpoints(self)
        POOLS.add(self)

    @property
    def secret(self) -> bytes:
        self._secret = self._secret or self.store.secret()
        return self._secret

    @contextmanager
    def reading(self, key: Key) -> Iterator[Live]:
        with self.borrowing(key) as live:
            live.refresh(self.secret)
            yield live

    @contextmanager
    def visiting(self, key: Key) -> Iterator[Live]:
        """`reading` for a caller that holds another session. It never waits, so two such callers cannot deadlock."""
        with self.borrowing(key, waits=False) as live:
            live.refresh(self.secret)
            yield live

    def write(self, key: Key, work: Callable[[Draft], _Result]) -> _Result:
        """Commit what `work` drafts. It runs again if another writer got in first."""
        deadline, attempts = time.monotonic() + _CONTENTION_SECONDS, 0
        with self.borrowing(key) as live:
            while True:
                live.refresh(self.secret)
                draft, position = Draft(live), None
                try:
                    result = work(draft)
                    change, position_before = draft.change(), live.position or Position()
                    position = self.store.commit(key, position_before, change) if change else position_before
                finally:
                    if position is None:
                        draft.discard()
                if position is not None:
                    live.position, live.rendered = position, draft.rendered
                    self._checkpoints.notice(live)
                    self.summaries.notice(live)
                    return result
                if time.monotonic() > deadline:
                    raise StoreError(f"session {key.session!r} is being written by too many callers at once")
                attempts += 1
                time.sleep(random.uniform(0, min(attempts, 10) / 1000))

    def rehearse(self, key: Key, work: Callable[[Draft], _Result]) -> _Result:
        """`write`, but nothing is kept."""
        with self.reading(key) as live:
            return _undone(work, Draft(live))

    def improvise(self, key: Key, work: Callable[[Draft], _Result]) -> _Result:
        """Run `work` on what the process last knew of the session, without the store, and keep nothing."""
        with self.borrowing(key) as live:
            if live.position is None and self._secret and not live.masker.values:
                live.clear(self._secret)
            return _undone(work, Draft(live, is_offline=True))

    @contextmanager
    def borrowing(self, key: Key, *, waits: bool = True) -> Iterator[Live]:
        """The process's copy as it is, for one caller at a time."""
        with self._lock:
            live = self._held.pop(key, None) or Live(key, self.store, self.policy)
            self._held[key] = live
        if not live.lock.acquire(waits):
            yield Live(key, self.store, self.policy)
            return
        try:
            yield live
        except BaseException as error:
            if not isinstance(error, TurnfoldError):
                live.clear()  # It may be half updated.
            raise
        finally:
            weight = live.weight
            live.lock.release()
            self._weigh(live, weight)

    def drop(self, is_affected: Callable[[Key], bool]) -> None:
        with self._lock:
            for key in [key for key in self._held if is_affected(key)]:
                self._remove(key)

    def close(self) -> None:
        self.summaries.close()
        self._checkpoints.close()
        self.drop(lambda _: True)

    def after_fork(self) -> None:
        """A child has none of its parent's threads, so what one of them had borrowed would never come back."""
        self._lock = Lock()
        self.drop(lambda key: self._held[key].lock.locked())

    def _weigh(self, live: Live, weight: int) -> None:
        with self._lock:
            if self._held.get(live.key) is live:
                self._weight += weight - self._weights.get(live.key, 0)
                self._weights[live.key] = weight
            while len(self._held) > _ALWAYS_HELD and (len(self._held) > MAX_SESSIONS or self._weight > self._most):
                self._remove(next(iter(self._held)))

    def _remove(self, key: Key) -> None:
        del self._held[key]
        self._weight -= self._weights.pop(key, 0)


def _after_fork() -> None:
    for pool in POOLS:
        pool.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def _undone(work: Callable[[Draft], _Result], draft: Draft) -> _Result:
    try:
        return work(draft)
    finally:
        draft.discard()
