"""A SQLite store's file: creating it privately, refusing what is not ours, and migrating it."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from threading import Lock

from turnfold.errors import StoreError

APPLICATION_ID = int.from_bytes(b"tfld")
WAIT_SECONDS = 30
_SMALLEST_DATABASE = 512
_OWNER_ONLY = 0o600

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
        "INSERT INTO settings VALUES ('secret', randomblob(32))",
        """CREATE TABLE sessions (
            id INTEGER PRIMARY KEY, user TEXT NOT NULL, name TEXT NOT NULL, epoch TEXT NOT NULL,
            length INTEGER NOT NULL, revision INTEGER NOT NULL, updated REAL NOT NULL, UNIQUE (user, name))""",
        "CREATE INDEX sessions_by_name ON sessions (name)",
        "CREATE INDEX sessions_by_age ON sessions (user, updated)",
        "CREATE TABLE records (id INTEGER PRIMARY KEY, body TEXT NOT NULL)",
        """CREATE TABLE derived (
            session INTEGER NOT NULL, kind TEXT NOT NULL, length INTEGER NOT NULL, data BLOB NOT NULL,
            PRIMARY KEY (session, kind))""",
        """CREATE TABLE masked (
            session INTEGER NOT NULL, mask TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (session, mask))""",
        "CREATE INDEX masked_by_mask ON masked (mask)",
        "CREATE TABLE erased (mark TEXT PRIMARY KEY) WITHOUT ROWID",
        "CREATE VIRTUAL TABLE documents USING fts5 (terms, body UNINDEXED, tokenize = ascii)",
    ),
)
"""A file's format version is the number of these that it has been through. Only ever append."""

# Closing any descriptor of a file drops all of the process's locks on it, so no connection may open meanwhile.
_creating = Lock()


def connect(path: Path | None) -> sqlite3.Connection:
    if path:
        _prepare(path)
    db = sqlite3.connect(path or ":memory:", timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        version = _version(db, path)
        if path and not version:
            path.chmod(_OWNER_ONLY)
        _use_write_ahead_log(db)
        for setting in ("synchronous = FULL", "secure_delete = ON", "journal_size_limit = 16000000"):
            db.execute(f"PRAGMA {setting}")
        if version < len(MIGRATIONS):
            _migrate(db, path)
    except BaseException:
        db.close()
        raise
    return db


def _prepare(path: Path) -> None:
    with _creating, suppress(FileExistsError):
        path.touch(_OWNER_ONLY, exist_ok=False)
    if not path.is_file() or 0 < path.stat().st_size < _SMALLEST_DATABASE:
        raise _foreign(path)
    if Path(f"{path}-wal").exists():
        # A connection that can write would merge another program's log into its file on closing.
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", timeout=WAIT_SECONDS, uri=True)) as reader:
            _version(reader, path)


def _version(db: sqlite3.Connection, path: Path | None) -> int:
    try:
        application, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            raise _foreign(path) from None
        raise
    if application != APPLICATION_ID and (application or version or tables):
        raise _foreign(path)
    if version > len(MIGRATIONS):
        raise StoreError(
            f"{path} is from a newer release of turnfold: its format is {version}, and this release reads up to "
            f"{len(MIGRATIONS)}. It was left as it was"
        )
    return int(version)


def _foreign(path: Path | None) -> StoreError:
    return StoreError(f"{path} is not a turnfold store. It was left as it was")


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """SQLite does not wait for this lock by itself when several processes create a store at once."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _migrate(db: sqlite3.Connection, path: Path | None) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        for statements in MIGRATIONS[_version(db, path) :]:
            for statement in statements:
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
