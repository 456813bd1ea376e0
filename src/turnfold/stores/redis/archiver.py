"""Moves sessions from Redis to the archive, and erases there. Any step may be cut short, or run twice at once."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from turnfold.errors import StoreError
from turnfold.stores.archive.index import Archive
from turnfold.stores.archive.items import Item, state_lot
from turnfold.stores.base import Key, new_epoch, user_tokens
from turnfold.stores.redis import keys
from turnfold.stores.redis.connection import Connection
from turnfold.stores.redis.queue import Job, Queue
from turnfold.stores.redis.search import parts_in, tokens_in

IDLE_SECONDS = 3600.0
LEASE_SECONDS = 30.0
RECORDS_KEPT = 64
"""The stream's cap. It holds more only while the archive or the checkpoint lacks them."""
_JOBS_A_SHARD = 16
_PURGE_AFTER_SECONDS = 120.0
"""By then late writes have landed, and the archive no longer holds deleted items back for its own replicas."""


class _Snapshot(NamedTuple):
    """As lua/archiving.lua returns it."""

    user: bytes
    session: bytes
    generation: bytes
    epoch: bytes
    length: int
    revision: int
    updated: bytes
    version: bytes
    idle_mark: bytes
    state: bytes | None
    records: list[bytes]
    passages: list[list[bytes]]
    values: list[list[bytes]]
    commits: list[bytes]

    def contents(self) -> Iterator[Item]:
        generation, version = self.generation.decode(), int(self.version)
        for number, record in enumerate(self.records, self.length - len(self.records)):
            yield Item(generation, "record", number, {"record": number, "body": record.decode()}, version)
        for record, stored in self.passages:
            fields = {"record": int(record), "parts": (parts := parts_in(stored)), "tokens": tokens_in(parts)}
            yield Item(generation, "passages", int(record), fields, version)
        for mask, value in self.values:
            [token] = user_tokens(self.user.decode(), [mask.decode()])
            yield Item(generation, "value", token, {"token": token, "mask": mask.decode(), "value": value.decode()})
        if self.state is not None:
            fields = {"epoch": self.epoch.decode(), "revision": self.revision, "body": self.state.decode()}
            yield Item(generation, "state", "", fields, version)

    def head(self) -> Item:
        names = {"user": self.user.decode(), "session": self.session.decode()}
        fields = names | {"length": self.length, "updated": self.updated.decode()}
        return Item(self.generation.decode(), "head", "", fields, int(self.version))


class Archiver:
    def __init__(self, redis: Connection, archive: Archive) -> None:
        self._redis, self._archive = redis, archive
        self.queue = Queue(redis, "archive")

    def archive(self, idle_seconds: float = IDLE_SECONDS, lease_seconds: float = LEASE_SECONDS) -> int:
        """One round: copy what waits, and free the sessions that are idle. Returns how many sessions it took."""
        self.restore()
        idle_since = self._now() - idle_seconds
        page = ("-inf", idle_since, "LIMIT", 0, _JOBS_A_SHARD)
        for id in chain(*self._redis.call_all(("ZRANGEBYSCORE", name, *page) for name in keys.in_each_shard("warm"))):
            self.queue.put(id.decode())
        if not len(self.queue):
            return 0
        self._archive.prepare()
        taken: dict[Job, _Snapshot] = {}
        for job in self.queue.take(_JOBS_A_SHARD, lease_seconds):
            if snapshot := self._redis.on_session("snapshot", job.session, idle_since):
                taken[job] = _Snapshot(*snapshot)
            else:
                self.queue.finish(job)
        if taken:
            self._copy(taken)
        return len(taken)

    def drop_erased(self) -> None:
        """Take all that has been erased out of the archive. `purge` comes back to it."""
        if lots := self._doomed("+inf"):
            self._archive.prepare()
            self._archive.drop(lots)

    def purge(self, after_seconds: float = _PURGE_AFTER_SECONDS) -> None:
        """Finish erasures that were cut short or overtaken by a write, and remove their text from the disk."""
        if lots := self._doomed(before := self._now() - after_seconds):
            self._archive.drop(lots)
            self._archive.expunge()
            self._redis.call_all(("ZREMRANGEBYSCORE", name, "-inf", before) for name in keys.in_each_shard("doomed"))

    def restore(self) -> None:
        """Once for each Redis: list the sessions that the archive already has, as it does if Redis was lost."""
        if all(self._redis.call_all(("HEXISTS", name, "restored") for name in keys.in_each_shard("about"))):
            return
        self._archive.prepare()
        self._redis.call("SETNX", keys.SECRET, self._archive.secret(self._redis.call("GET", keys.SECRET)))
        for head in self._archive.heads():
            # Its name may have been used anew while neither store could tell that it was taken.
            for session in (head["session"], f"{head['session']}~{head['generation']}"):
                key, rest = Key(head["user"], session), (new_epoch(), head["length"], head["updated"])
                if self._redis.on_session("restore", keys.id_of(key), head["generation"], *key, *rest):
                    break
        self._redis.call_all(("HSET", name, "restored", 1) for name in keys.in_each_shard("about"))

    def _copy(self, taken: dict[Job, _Snapshot]) -> None:
        refused = self._archive.write(chain.from_iterable(each.contents() for each in taken.values()))
        # A head follows its records, so it never promises more than the archive has.
        refused |= self._archive.write(
            each.head() for each in taken.values() if each.generation.decode() not in refused
        )
        if any(each.idle_mark for each in taken.values()):
            self._archive.refresh()  # What leaves Redis must already be searchable.
        for job, snapshot in taken.items():
            if snapshot.generation.decode() not in refused:
                self._confirm(job.session, snapshot)
                self.queue.finish(job)
        if refused:
            causes = ", ".join(sorted(set(refused.values())))
            raise StoreError(f"{self._archive.name} refused {len(refused)} sessions, which stay in Redis: {causes}")

    def _confirm(self, id: str, snapshot: _Snapshot) -> None:
        place = (snapshot.generation, snapshot.epoch, snapshot.length, snapshot.idle_mark)
        epoch = self._redis.on_session("confirm", id, *place, RECORDS_KEPT, *snapshot.commits)
        # An erasure that ran while this was being written has missed it.
        if not epoch:
            self._archive.drop([snapshot.generation.decode()])
        elif epoch != snapshot.epoch and snapshot.state is not None:
            self._archive.drop([state_lot(snapshot.generation.decode())])

    def _doomed(self, before: float | str) -> list[str]:
        replies = self._redis.call_all(("ZRANGEBYSCORE", name, "-inf", before) for name in keys.in_each_shard("doomed"))
        return [lot.decode() for lot in chain(*replies)]

    def _now(self) -> float:
        """By Redis's clock, which dates all that it holds."""
        with self._redis.servers() as servers:
            seconds, microseconds = servers[0].time()
        return float(seconds + microseconds / 1e6)
