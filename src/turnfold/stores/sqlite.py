"""The store on SQLite: one file, or the process's own memory."""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Literal
from weakref import WeakSet

from turnfold.errors import StoreError
from turnfold.stores.base import (
    AFTER_CALLER_MARKS,
    CALLER_MARK,
    MAX_DOCUMENTS_A_RECORD,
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
from turnfold.stores.sqlite_file import WAIT_SECONDS, connect

_SPAN = 1 << 36
"""Each session owns this many row ids of `records` and `documents`, so that its rows lie together."""
_UNSCRUBBED = "unscrubbed"
_log = logging.getLogger("turnfold")


class SQLiteStore(Store):
    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self._path = Path(path).expanduser().resolve() if path else None
        self._name = str(path or "the store in memory")
        self._lock = Lock()
        self._db: sqlite3.Connection | None = None
        self._closed = False
        _stores.add(self)
        with self._using() as db:
            is_unscrubbed = db.execute("SELECT 1 FROM settings WHERE name = ?", [_UNSCRUBBED]).fetchone()
        if is_unscrubbed:
            try:
                self._remove_traces()
            except StoreError as error:
                _log.warning("an erasure that was cut short is still unfinished: %s", error)

    def secret(self) -> bytes:
        with self._using() as db:
            return bytes(db.execute("SELECT value FROM settings WHERE name = 'secret'").fetchone()[0])

    def read(self, key: Key, known: Position | None = None) -> Reading:
        with self._transaction("DEFERRED") as db:
            number, position = _locate(db, key)
            if not number or position == known:
                return Reading(position)
            checkpoint = None
            if known is None or known.epoch != position.epoch:
                checkpoint = _derived(db, number, "checkpoint")
                known = Position(position.epoch, checkpoint.length if checkpoint else 0, -1)
            state = _derived(db, number, "state") if known.revision != position.revision else None
            rows = db.execute(
                "SELECT body FROM records WHERE id BETWEEN ? AND ? ORDER BY id", _rows_of(number, known.length)
            )
            return Reading(position, [body for (body,) in rows], state.data.decode() if state else None, checkpoint)

    def commit(self, key: Key, expected: Position, change: Change) -> Position | None:
        with self._transaction("IMMEDIATE", waits_for_disk=bool(change.records)) as db:
            number, position = _locate(db, key)
            if position != expected:
                return None
            if not number:
                position = Position(new_epoch())
                insert = "INSERT INTO sessions VALUES (NULL, ?, ?, '', 0, 0, ?) RETURNING id"
                [(number,)] = db.execute(insert, [*key, time.time()])
            elif change.records:
                db.execute("UPDATE sessions SET updated = ? WHERE id = ?", [time.time(), number])
            return _write(db, key, number, position, change)

    def save_checkpoint(self, key: Key, epoch: str, checkpoint: Derived) -> None:
        self._save(key, epoch, "checkpoint", checkpoint)

    def save_profile(self, key: Key, epoch: str, profile: Derived) -> None:
        self._save(key, epoch, "profile", profile)

    def profiles(self, user: str, limit: int) -> list[Listing]:
        with self._using() as db:
            rows = db.execute(
                """SELECT name, s.length, updated, d.length, data
                FROM sessions s LEFT JOIN derived d ON d.session = s.id AND kind = 'profile'
                WHERE user = ? AND (d.length IS NOT s.length OR length(data)) ORDER BY updated DESC LIMIT ?""",
                [user, limit],
            )
            return [
                Listing(Key(user, name), length, updated, None if covered is None else Derived(covered, data))
                for name, length, updated, covered, data in rows
            ]

    def sessions(self, user: str | None = None, *, idle_since: float | None = None) -> list[Listing]:
        whose = "?1 IS NULL" if user is None else "user = ?1"
        return self._listed(f"{whose} AND (?2 IS NULL OR updated < ?2)", user, idle_since)

    def named(self, field: Literal["user", "session"], name: str) -> list[Listing]:
        column = "user" if field == "user" else "name"
        condition = f"{column} = ? OR ({column} > ? AND {column} < ?)"
        return self._listed(condition, name, name + CALLER_MARK, name + AFTER_CALLER_MARKS)

    def last_updated(self, user: str, *, exclude: str) -> float:
        newest = "SELECT updated FROM sessions WHERE user = ? AND name != ? ORDER BY updated DESC LIMIT 1"
        with self._using() as db:
            return float((db.execute(newest, [user, exclude]).fetchone() or [0])[0])

    def search(self, user: str, terms: Sequence[str], limit: int, *, exclude: str = "") -> list[Hit]:
        if not terms:
            return []
        with self._transaction("DEFERRED") as db:
            own, _ = _locate(db, Key(user, exclude))
            rows = db.execute(
                f"""SELECT name, best.id, body, -score FROM (
                    SELECT rowid AS id, bm25(documents) AS score FROM documents
                    WHERE documents MATCH ? AND rowid / {_SPAN} != ? ORDER BY score, rowid DESC LIMIT ?
                ) best CROSS JOIN sessions s ON s.id = best.id / {_SPAN} CROSS JOIN documents d ON d.rowid = best.id
                WHERE user = ? ORDER BY score, best.id DESC""",
                [" OR ".join(user_tokens(user, terms)), own, limit, user],
            )
            return [Hit(name, row % _SPAN // MAX_DOCUMENTS_A_RECORD, body, score) for name, row, body, score in rows]

    def values(self, user: str, masks: Collection[str]) -> dict[str, str]:
        with self._using() as db:
            return dict(
                db.execute(
                    """SELECT mask, m.value FROM masked m CROSS JOIN sessions s ON s.id = m.session
                    WHERE mask IN (SELECT value FROM json_each(?)) AND user = ? ORDER BY m.rowid DESC""",
                    [json.dumps(list(masks)), user],
                )
            )

    def replace(self, key: Key, expected: Position, change: Change) -> bool:
        with self._transaction("IMMEDIATE") as db:
            number, position = _locate(db, key)
            if position != expected or not number:
                return position == expected
            for table in ("records", "documents"):
                db.execute(f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", _rows_of(number))
            for table in ("derived", "masked"):
                db.execute(f"DELETE FROM {table} WHERE session = ?", [number])
            db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [_UNSCRUBBED, new_epoch()])
            if change.records:
                _write(db, key, number, Position(new_epoch()), change)
            else:
                db.execute("DELETE FROM sessions WHERE id = ?", [number])
            return True

    def scrub(self, users: Collection[str], marks: Collection[str]) -> None:
        with self._transaction("IMMEDIATE") as db:
            for user in users:
                db.execute("DELETE FROM derived WHERE session IN (SELECT id FROM sessions WHERE user = ?)", [user])
                db.execute("UPDATE sessions SET epoch = ?, revision = 0 WHERE user = ?", [new_epoch(), user])
            db.executemany("INSERT OR IGNORE INTO erased VALUES (?)", [[mark] for mark in marks])
            db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [_UNSCRUBBED, new_epoch()])
        self._remove_traces()

    def was_erased(self, mark: str) -> bool:
        with self._using() as db:
            return bool(db.execute("SELECT 1 FROM erased WHERE mark = ?", [mark]).fetchone())

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._closed = True

    def _listed(self, condition: str, *values: object) -> list[Listing]:
        query = f"SELECT user, name, length, updated FROM sessions WHERE {condition} ORDER BY updated DESC"
        with self._using() as db:
            return [Listing(Key(user, name), *rest) for user, name, *rest in db.execute(query, values)]

    def _save(self, key: Key, epoch: str, kind: str, derived: Derived) -> None:
        with self._transaction("IMMEDIATE", waits_for_disk=False) as db:
            number, position = _locate(db, key)
            if number and position.epoch == epoch:
                _put(db, number, kind, derived)

    def _remove_traces(self) -> None:
        """Deleted rows linger in the search index, in the gaps of pages and in the write-ahead log."""
        with self._using() as db:
            pending = db.execute("SELECT name, value FROM settings WHERE name = ?", [_UNSCRUBBED]).fetchall()
            db.execute("INSERT INTO documents (documents) VALUES ('optimize')")
            db.execute("VACUUM")
            deadline = time.monotonic() + WAIT_SECONDS
            while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise StoreError(
                        f"{self._name}: another program is reading it, so erased text remains; erase again"
                    )
                time.sleep(0.01)
            db.executemany("DELETE FROM settings WHERE name = ? AND value = ?", pending)

    @contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if self._closed:
                raise StoreError(f"{self._name}: it has been closed")
            try:
                self._db = self._db or connect(self._path)
                yield self._db
            except OSError as error:
                raise StoreError(f"{self._name}: {error.strerror}") from error
            except sqlite3.Error as error:
                is_io = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_IOERR
                raise StoreError(f"{self._name}: {error}{'; the disk may be full' if is_io else ''}") from error

    @contextmanager
    def _transaction(
        self, mode: Literal["DEFERRED", "IMMEDIATE"], *, waits_for_disk: bool = True
    ) -> Iterator[sqlite3.Connection]:
        with self._using() as db, db:
            if mode == "IMMEDIATE":
                db.execute(f"PRAGMA synchronous = {'FULL' if waits_for_disk else 'NORMAL'}")
            db.execute(f"BEGIN {mode}")
            yield db


_stores: WeakSet[SQLiteStore] = WeakSet()
_held_for_fork: list[SQLiteStore] = []
_forking = Lock()


def _before_fork() -> None:
    """A child that inherits an open file believes that it holds its parent's locks. Each side reopens it instead."""
    _forking.acquire()
    for store in list(_stores):
        store._lock.acquire()
        _held_for_fork.append(store)
        if store._db and store._path:
            store._db.close()
            store._db = None


def _after_fork() -> None:
    while _held_for_fork:
        _held_for_fork.pop()._lock.release()
    _forking.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)


def _locate(db: sqlite3.Connection, key: Key) -> tuple[int, Position]:
    row = db.execute("SELECT id, epoch, length, revision FROM sessions WHERE user = ? AND name = ?", key).fetchone()
    return (row[0], Position(*row[1:])) if row else (0, Position())


def _rows_of(number: int, first: int = 0) -> tuple[int, int]:
    return number * _SPAN + first, (number + 1) * _SPAN - 1


def _derived(db: sqlite3.Connection, number: int, kind: str) -> Derived | None:
    row = db.execute("SELECT length, data FROM derived WHERE session = ? AND kind = ?", [number, kind]).fetchone()
    return Derived(*row) if row else None


def _put(db: sqlite3.Connection, number: int, kind: str, derived: Derived) -> None:
    db.execute("INSERT OR REPLACE INTO derived VALUES (?, ?, ?, ?)", [number, kind, *derived])


def _write(db: sqlite3.Connection, key: Key, number: int, position: Position, change: Change) -> Position:
    first = number * _SPAN
    db.executemany("INSERT INTO records VALUES (?, ?)", enumerate(change.records, first + position.length))
    for record in change.unlisted:
        start = first + record * MAX_DOCUMENTS_A_RECORD
        db.execute("DELETE FROM documents WHERE rowid >= ? AND rowid < ?", [start, start + MAX_DOCUMENTS_A_RECORD])
    db.executemany(
        "INSERT OR REPLACE INTO documents (rowid, terms, body) VALUES (?, ?, ?)",
        (
            (
                first + each.record * MAX_DOCUMENTS_A_RECORD + each.part,
                " ".join(user_tokens(key.user, each.terms)),
                each.body,
            )
            for each in change.documents
        ),
    )
    db.executemany("INSERT OR IGNORE INTO masked VALUES (?, ?, ?)", [(number, *pair) for pair in change.values.items()])
    length, has_state = position.length + len(change.records), change.state is not None
    if change.state is not None:
        _put(db, number, "state", Derived(length, change.state.encode()))
    position = Position(position.epoch, length, position.revision + has_state)
    db.execute("UPDATE sessions SET epoch = ?, length = ?, revision = ? WHERE id = ?", [*position, number])
    return position
