"""The worker behind a Redis store: it archives sessions and writes model summaries, as one of any number."""

import logging
import time
from collections.abc import Callable
from functools import partial
from threading import Event, Thread

from turnfold.errors import InputError, StoreError
from turnfold.sessions.memory import Memory
from turnfold.stores.redis.archiver import IDLE_SECONDS, LEASE_SECONDS
from turnfold.stores.redis.store import RedisStore

_ARCHIVE_SECONDS = 2.0
"""From the start of one round to that of the next, so that writes are gathered into few requests."""
_SUMMARY_SECONDS = 0.5
_PURGE_SECONDS = 60.0
_DRAIN_SECONDS = 20.0

_log = logging.getLogger("turnfold")


class Worker:
    def __init__(
        self, memory: Memory, idle_seconds: float = IDLE_SECONDS, lease_seconds: float = LEASE_SECONDS
    ) -> None:
        if not isinstance(memory.store, RedisStore):
            raise InputError("a worker serves a Redis store; with SQLite, each process does its own work")
        if not memory.store.archiver and not memory.policy.names_summary_model:
            raise InputError("a worker has nothing to do without an archive, or a summary model in its policy")
        self._memory, self._store = memory, memory.store
        self._idle_seconds, self._lease_seconds = idle_seconds, lease_seconds
        self.stop = Event()

    def run(self) -> None:
        """Until `stop` is set. Each duty has a thread, so a slow model or merge holds up no archiving."""
        duties: list[tuple[str, Callable[[], object], float]] = []
        if archiver := self._store.archiver:
            archive = partial(archiver.archive, self._idle_seconds, self._lease_seconds)
            duties += [("archiving", archive, _ARCHIVE_SECONDS)]
            duties += [("purging", archiver.purge, _PURGE_SECONDS)]
        if self._memory.policy.names_summary_model:
            duties += [("summarising", self._summarize, _SUMMARY_SECONDS)]
        threads = [Thread(target=self._repeat, args=duty, name=duty[0], daemon=True) for duty in duties]
        for thread in threads:
            thread.start()
        self.stop.wait()
        deadline = time.monotonic() + _DRAIN_SECONDS
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _summarize(self) -> None:
        self._store.offer_summaries()
        for job in self._store.summaries.take(1, self._lease_seconds + self._memory.policy.summary_timeout):
            self._store.offer_summaries()
            try:
                if key := self._store.key_of(job.session):
                    self._memory.summarize(key)
            except Exception as error:
                # The session's next turn asks again, so one that always fails is not tried for ever.
                _log.warning("a summary was not written: %s", _cause(error))
            self._store.summaries.finish(job)
            if self.stop.is_set():
                return

    def _repeat(self, name: str, duty: Callable[[], object], seconds: float) -> None:
        failure = ""
        while not self.stop.is_set():
            started, before = time.monotonic(), failure
            try:
                duty()
                failure = ""
            except Exception as error:
                failure = _cause(error)
            if failure != before:
                _log.warning(
                    "%s %s", name, f"has failed, and will be tried again: {failure}" if failure else "works again"
                )
            self.stop.wait(started + seconds - time.monotonic())


def _cause(error: Exception) -> str:
    """The text of an unexpected error may quote a user."""
    return str(error) if isinstance(error, StoreError) else type(error).__name__
