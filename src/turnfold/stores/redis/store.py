"""The store on Redis. With an archive, it reads from there whatever a worker has moved."""

import logging
import secrets
import time
import zlib
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any, Literal

from turnfold.errors import StoreError
from turnfold.stores.archive import items
from turnfold.stores.archive.index import Archive
from turnfold.stores.base import (
    AFTER_CALLER_MARKS,
    CALLER_MARK,
    Change,
    Derived,
    Hit,
    Key,
    Listing,
    Position,
    Reading,
    Store,
    new_epoch,
    user_tokens,
)
from turnfold.stores.redis import disk, keys
from turnfold.stores.redis.archiver import Archiver
from turnfold.stores.redis.connection import Connection
from turnfold.stores.redis.queue import Queue
from turnfold.stores.redis.search import search, stored_passages

_SUMMARIZER_SECONDS = 1800
"""Summaries wait this long for a worker that has gone, before replicas write them themselves."""

_log = logging.getLogger("turnfold")


class RedisStore(Store):
    def __init__(self, url: str, archive: str | None = None) -> None:
        self._redis = Connection(url, has_archive=bool(archive))
        self._archive = Archive(archive) if archive else None
        self.archiver = Archiver(self._redis, self._archive) if self._archive else None
        self.summaries = Queue(self._redis, "summaries")
        self._is_checked = False

    def secret(self) -> bytes:
        if not self._is_checked:
            disk.warn_unless_durable(self._redis)
            self._is_checked = True
        if not (secret := self._redis.call("GET", keys.SECRET)):
            self._restore()
            self._redis.call("SETNX", keys.SECRET, secrets.token_bytes(32))
            secret = self._redis.call("GET", keys.SECRET)
        return bytes(secret)

    def read(self, key: Key, known: Position | None = None) -> Reading:
        id = keys.id_of(key)
        epoch, length, revision, *rest = self._redis.on_session("read", id, *(known or Position()), new_epoch())
        position = Position(epoch.decode(), length, revision)
        if not length and self.archiver and not self._is_restored(id) and self._restore():
            return self.read(key, known)
        if not rest:
            return Reading(position)
        generation, start, recent, checkpoint, state, is_parked = rest
        numbers = range(start, length - len(recent))
        records, state = [record.decode() for record in recent], state if state is None else state.decode()
        if self._archive and (numbers or is_parked):
            ids = [items.id_of(generation.decode(), "record", number) for number in numbers]
            *older, parked = self._archive.get([*ids, items.id_of(generation.decode(), "state")])
            if is_parked and parked and (parked["epoch"], parked["revision"]) == (position.epoch, revision):
                state = parked["body"]
            records = [*(each["body"] for each in older if each), *records]
        if start + len(records) == length:
            return Reading(
                position, records, state, Derived(start, zlib.decompress(checkpoint)) if checkpoint else None
            )
        if self._redis.call("HGET", keys.of_session(id, "head"), "generation") != generation:
            return self.read(key, known)  # It was erased meanwhile.
        raise StoreError(f"the archive lacks records of session {key.session!r}; is it the right index?")

    def commit(self, key: Key, expected: Position, change: Change) -> Position | None:
        if not (epoch := self._write("commit", key, expected, change)):
            return None
        length, revision = expected.length + len(change.records), expected.revision + (change.state is not None)
        return Position(epoch.decode(), length, revision)

    def save_checkpoint(self, key: Key, epoch: str, checkpoint: Derived) -> None:
        # Checkpoints are most of what Redis holds and writes to disk.
        packed = zlib.compress(checkpoint.data, zlib.Z_BEST_SPEED)
        self._redis.on_session("save_checkpoint", keys.id_of(key), epoch, checkpoint.length, packed)

    def save_profile(self, key: Key, epoch: str, profile: Derived) -> None:
        self._redis.on_session("save_profile", keys.id_of(key), epoch, *profile)

    def profiles(self, user: str, limit: int) -> list[Listing]:
        ids = self._redis.call("ZREVRANGE", keys.of_user(user, "telling"), 0, limit - 1)
        listings, unreadable = [], set()
        for listing, (length, data, first, parked) in self._listed(ids, "profile_length", "profile", "first", "parked"):
            profile = Derived(int(length), data) if length else None
            # It may have been found empty since the ids were read.
            if profile != Derived(listing.length, b""):
                listings.append(Listing(listing.key, listing.length, listing.updated, profile))
            if (int(first or 0) or parked) and not (profile and profile.length == listing.length):
                unreadable.add(listing.key)
        try:
            if unreadable and self._archive:
                self._archive.ping()
        except StoreError as error:
            # The caller would go on to read them, and so fail a view that can do without.
            _log.warning("a view left out what a user said in archived sessions: %s", error)
            return [listing for listing in listings if listing.key not in unreadable]
        return listings

    def sessions(self, user: str | None = None, *, idle_since: float | None = None) -> list[Listing]:
        self._restore()
        names = [keys.of_user(user, "sessions")] if user else keys.in_each_shard("all")
        before = "+inf" if idle_since is None else f"({idle_since}"
        ids = chain(*self._redis.call_all(("ZRANGEBYSCORE", name, "-inf", before) for name in names))
        return [listing for listing in self._newest_first(ids) if user in (None, listing.key.user)]

    def named(self, field: Literal["user", "session"], name: str) -> list[Listing]:
        self._restore()
        start = f"({field}:{name}"
        spans = (start + "\0", start + "\1"), (start + CALLER_MARK, start + AFTER_CALLER_MARKS)
        found = self._redis.call_all(
            ("ZRANGEBYLEX", index, *span) for index in keys.in_each_shard("named") for span in spans
        )
        return self._newest_first(entry.rpartition(b"\0")[2] for entry in chain(*found))

    def last_updated(self, user: str, *, exclude: str) -> float:
        own = keys.id_of(Key(user, exclude)).encode()
        newest = self._redis.call("ZREVRANGE", keys.of_user(user, "sessions"), 0, 1, "WITHSCORES")
        return next((float(time) for id, time in zip(newest[::2], newest[1::2], strict=True) if id != own), 0.0)

    def search(self, user: str, terms: Sequence[str], limit: int, *, exclude: str = "") -> list[Hit]:
        return search(self._redis, self._archive, Key(user, exclude), terms, limit)

    def values(self, user: str, masks: Collection[str]) -> dict[str, str]:
        wanted = list(masks)
        sessions = sorted(self._redis.call("HGETALL", keys.of_user(user, "generations")).items()) if wanted else []
        replies = self._redis.call_all(("HMGET", keys.of_session(id.decode(), "values"), *wanted) for _, id in sessions)
        found = {
            mask: value.decode() for reply in replies[::-1] for mask, value in zip(wanted, reply, strict=True) if value
        }
        missing = [mask for mask in wanted if mask not in found]
        if self._archive and missing and (cold := self._redis.call("SMEMBERS", keys.of_user(user, "cold"))):
            archived = self._archive.values(user_tokens(user, missing))
            found |= {each["mask"]: each["value"] for each in archived if each["generation"].encode() in cold}
        return found

    def replace(self, key: Key, expected: Position, change: Change) -> bool:
        return bool(self._write("replace", key, expected, change))

    def scrub(self, users: Collection[str], marks: Collection[str]) -> None:
        for user in users:
            for id in self._redis.call("HVALS", keys.of_user(user, "generations")):
                self._redis.on_session("scrub", id.decode(), new_epoch())
        if marks:
            self._redis.call("SADD", keys.ERASED, *marks)
        disk.rewrite_files(self._redis)
        if self.archiver:
            self.archiver.drop_erased()

    def was_erased(self, mark: str) -> bool:
        return bool(self._redis.call("SISMEMBER", keys.ERASED, mark))

    def defer_summary(self, key: Key) -> bool:
        if has_worker := bool(self._redis.call("EXISTS", keys.SUMMARIZER)):
            self.summaries.put(keys.id_of(key))
        return has_worker

    def offer_summaries(self) -> None:
        """Tell the replicas that a worker has a model. Call it again and again."""
        self._redis.call("SET", keys.SUMMARIZER, 1, "EX", _SUMMARIZER_SECONDS)

    def key_of(self, id: str) -> Key | None:
        """The session that a job names, unless it has been erased."""
        return next((listing.key for listing, _ in self._listed([id.encode()])), None)

    def close(self) -> None:
        self._redis.close()
        if self._archive:
            self._archive.close()

    def _write(self, command: str, key: Key, expected: Position, change: Change) -> Any:
        passages, states = stored_passages(key.user, change), [] if change.state is None else [change.state]
        return self._redis.on_session(
            command,
            keys.id_of(key),
            *(*expected, new_epoch(), _new_generation(), *key, int(bool(change.records))),
            *(len(change.records), *change.records),
            *(len(states), *states),
            *(len(passages), *chain(*passages.items())),
            *(len(change.values), *chain(*change.values.items())),
        )

    def _listed(self, ids: Iterable[bytes], *more: str) -> list[tuple[Listing, list[Any]]]:
        fields = ("user", "session", "length", "updated", *more)
        heads = self._redis.call_all(("HMGET", keys.of_session(id.decode(), "head"), *fields) for id in ids)
        return [
            (Listing(Key(user.decode(), session.decode()), int(length), float(updated)), rest)
            for user, session, length, updated, *rest in heads
            if updated
        ]

    def _newest_first(self, ids: Iterable[bytes]) -> list[Listing]:
        return sorted((listing for listing, _ in self._listed(ids)), key=lambda listing: -listing.updated)

    def _is_restored(self, id: str) -> bool:
        return bool(self._redis.call("HEXISTS", keys.of_shard(keys.shard_of(id), "about"), "restored"))

    def _restore(self) -> bool:
        """A new Redis serves even while the archive is down; what the archive has is listed once it answers."""
        try:
            if self.archiver:
                self.archiver.restore()
        except StoreError as error:
            _log.warning("the sessions that are in the archive are not listed yet: %s", error)
            return False
        return True


def _new_generation() -> str:
    """Unique, and in order of age."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"
