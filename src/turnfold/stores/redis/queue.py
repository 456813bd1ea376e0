"""Sessions that wait for a worker: a stream and a consumer group for each shard."""

import os
import random
import socket
from collections.abc import Iterator
from typing import NamedTuple

from turnfold.stores.redis import keys
from turnfold.stores.redis.connection import Connection


class Job(NamedTuple):
    entry: bytes
    session: str
    requests: bytes
    """How often the session had been asked for when the job was taken."""


class Queue:
    def __init__(self, redis: Connection, name: str) -> None:
        self._redis, self._name = redis, name

    def __len__(self) -> int:
        """The sessions that wait or are being worked on."""
        return sum(self._lengths())

    def put(self, session: str) -> None:
        self._redis.script("put", self._keys(keys.shard_of(session)), session)

    def take(self, per_shard: int, lease_seconds: float) -> Iterator[Job]:
        """Each shard's jobs are taken only when they are reached. One not finished within its lease is given again."""
        consumer = f"{socket.gethostname()}-{os.getpid()}"
        waiting = [shard for shard, length in enumerate(self._lengths()) if length]
        for shard in random.sample(waiting, len(waiting)):
            jobs = self._redis.script("take", self._keys(shard), consumer, per_shard, int(lease_seconds * 1000))
            yield from (Job(entry, session.decode(), requests) for entry, session, requests in jobs)

    def finish(self, job: Job) -> None:
        """A session that was asked for again meanwhile goes to the back of the queue."""
        self._redis.script("finish", self._keys(keys.shard_of(job.session)), *job)

    def _lengths(self) -> list[int]:
        return self._redis.call_all(("XLEN", self._keys(shard)[0]) for shard in keys.SHARDS)

    def _keys(self, shard: int) -> list[str]:
        return [keys.of_shard(shard, self._name), keys.of_shard(shard, f"{self._name}:counts")]
