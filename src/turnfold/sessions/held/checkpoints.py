"""When a session's checkpoint is saved. A long one's takes a while, so it waits until the model has the turn."""

import logging
from contextlib import suppress
from threading import Event, Thread
from typing import TYPE_CHECKING

from turnfold.errors import StoreError
from turnfold.sessions.held.live import Live
from turnfold.stores.base import Key, Position

if TYPE_CHECKING:
    from turnfold.sessions.held.pool import Pool

QUIET_SECONDS = 0.2
_SHORT_LOG, _FIVE_TURNS = 256, 10
_LEAST_INTERVAL, _CHECKPOINTS_A_LOG = 128, 80
"""In records. A checkpoint costs in proportion to the log, so a long one gets them ever more rarely."""
_INTERVALS_OVERDUE = 4

_log = logging.getLogger("turnfold")


class Checkpoints:
    """One for each pool."""

    def __init__(self, pool: "Pool") -> None:
        self._pool = pool
        self._waiting: dict[Key, Thread] = {}
        self._closing = Event()

    def notice(self, live: Live) -> None:
        """Called after each commit, by the holder of the session."""
        intervals = _intervals_behind(live)
        if intervals >= (1 if live.transcript.length < _SHORT_LOG else _INTERVALS_OVERDUE):
            _save(live)
        elif intervals and not ((waiting := self._waiting.get(live.key)) and waiting.is_alive()):
            thread = Thread(target=self._when_quiet, args=[live.key, live.position], name="turnfold-checkpoint")
            with suppress(RuntimeError):  # The process is ending. The call's own commit stands.
                thread.start()
                self._waiting[live.key] = thread

    def close(self) -> None:
        """Save those that are waiting."""
        self._closing.set()
        for thread in list(self._waiting.values()):
            thread.join()

    def _when_quiet(self, key: Key, seen: Position | None) -> None:
        while True:
            self._closing.wait(QUIET_SECONDS)
            with self._pool.borrowing(key) as live:
                if live.position == seen:
                    if _intervals_behind(live):
                        _save(live)
                    self._waiting.pop(key, None)
                    return
                seen = live.position


def _intervals_behind(live: Live) -> int:
    length = live.transcript.length
    interval = _FIVE_TURNS if length < _SHORT_LOG else max(_LEAST_INTERVAL, length // _CHECKPOINTS_A_LOG)
    return live.checkpoint_lag // interval


def _save(live: Live) -> None:
    try:
        live.save_checkpoint()
    except StoreError as error:
        # The call's own commit stands, so it must not fail.
        _log.warning("a checkpoint was not saved, so the session will reopen more slowly: %s", error)
