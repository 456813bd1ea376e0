"""Where sessions are kept."""

import os

from turnfold.errors import InputError
from turnfold.extras import require
from turnfold.stores.base import Store
from turnfold.stores.sqlite import SQLiteStore

__all__ = ["Store", "open_store"]


def open_store(location: str | os.PathLike[str] | None, archive: str | None = None) -> Store:
    """The store at a path or URL; with None, one that lives in the process."""
    if location is not None and not isinstance(location, str | os.PathLike):
        raise InputError(f"a store is named by a path or a URL, not by {type(location).__name__}")
    scheme, is_url, rest = os.fspath(location or "").partition("://")
    if is_url and scheme.lower().startswith("redis"):
        with require("redis"):
            from turnfold.stores.redis.store import RedisStore
        return RedisStore(f"{scheme.lower()}://{rest}", archive)
    if archive:
        raise InputError("an archive goes with a Redis store; a SQLite store keeps the whole log itself")
    if is_url and scheme != "sqlite":
        raise InputError(f"a store's URL cannot begin with {scheme[:20]}://; give a path, sqlite:// or redis://")
    if location == "":
        raise InputError("the store's path is empty; leave it out for a store that lives in the process")
    path = rest.removeprefix("/") if is_url else scheme
    return SQLiteStore(None if path in ("", ":memory:") else path)
