"""What Redis keeps on disk: whether it is enough for a durable store, and how erased text leaves it."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from redis import ResponseError

from turnfold.errors import StoreError
from turnfold.stores.redis.connection import Connection

_DURABLE = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
_BUSY = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
_WAIT_SECONDS = 120

_log = logging.getLogger("turnfold")


def warn_unless_durable(redis: Connection) -> None:
    # Managed services refuse CONFIG.
    with redis.servers() as servers, suppress(ResponseError):
        wrong = {
            f"{name} {value}"
            for server in servers
            for name, value in _DURABLE.items()
            if server.config_get(name).get(name, value) != value
        }
        if wrong:
            _log.warning("%s may lose acknowledged messages; set %s", redis.name, ", ".join(sorted(wrong)))


def rewrite_files(redis: Connection) -> None:
    """The append-only file and the snapshot hold deleted keys until they are written anew."""
    deadline = time.monotonic() + _WAIT_SECONDS

    def when_quiet(server: Any) -> dict[str, Any]:
        while any(map((state := server.info("persistence")).get, _BUSY)):
            if time.monotonic() > deadline:
                raise StoreError(f"{redis.name} is still rewriting its files, so erased text remains; erase again")
            time.sleep(0.01)
        return dict(state)

    def rewrite(server: Any, start: Callable[[], Any], status: str) -> None:
        when_quiet(server)
        try:
            start()
        except ResponseError as error:
            # One that another caller has just begun is late enough to serve.
            if "already in progress" not in str(error):
                raise
        if when_quiet(server)[status] != "ok":
            raise StoreError(f"{redis.name} failed to rewrite its files, so erased text remains; erase again")

    with redis.servers() as servers:
        try:
            for server in servers:
                state = when_quiet(server)
                if state["aof_enabled"]:
                    rewrite(server, server.bgrewriteaof, "aof_last_bgrewrite_status")
                if state.get("rdb_saves") or server.config_get("save").get("save"):
                    rewrite(server, server.bgsave, "rdb_last_bgsave_status")
        except ResponseError as error:
            _log.warning("erased text stays in the files of %s until it rewrites them: %s", redis.name, error)
