"""The connection to Redis or Redis Cluster: its URL, its script, and its failures as StoreError."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha1
from importlib.resources import files
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from turnfold.errors import InputError, StoreError
from turnfold.stores.breaker import Breaker
from turnfold.stores.redis import keys

_CLUSTER = "+cluster"
_CONNECT_SECONDS, _REPLY_SECONDS, _REST_SECONDS = 1.0, 5.0, 5.0
_CONNECTIONS = 1000
_PIPELINED = 2000
_SHAPE = "a Redis URL looks like redis://user:password@host:6379/0, or begins rediss:// (TLS) or redis+cluster://"
_SCRIPT = "".join(
    (files(__package__) / "lua" / f"{name}.lua").read_text("utf-8")
    for name in ("queue", "session", "search", "archiving")
)
_SCRIPT += "return commands[ARGV[1]](unpack(ARGV, 2, math.min(#ARGV, 11)))"
_SCRIPT_ID = sha1(_SCRIPT.encode(), usedforsecurity=False).hexdigest()

Command = Sequence[Any]


class Connection:
    """It connects on first use, so a process can start while Redis is down."""

    def __init__(self, url: str, *, has_archive: bool) -> None:
        scheme, _, rest = url.partition("://")
        self._url, self._is_cluster = f"{scheme.removesuffix(_CLUSTER)}://{rest}", scheme.endswith(_CLUSTER)
        try:
            parts = urlsplit(self._url)
            redis.ConnectionPool.from_url(self._url).make_connection()
            if not parts.hostname or not (parts.path.strip("/") or "0").isdecimal():
                raise InputError(_SHAPE)
        except (TypeError, ValueError, redis.RedisError):
            raise InputError(_SHAPE) from None
        self.name = f"Redis at {parts.netloc.rpartition('@')[2]}"
        self._has_archive = int(has_archive)
        self._lock, self._breaker = Lock(), Breaker(_REST_SECONDS)
        self._client: Any = None
        self._is_closed = False

    def call(self, *command: Any) -> Any:
        with self._using() as client:
            return client.execute_command(*command)

    def call_all(self, commands: Iterable[Command]) -> list[Any]:
        """In few round trips, but not atomically."""
        replies = []
        with self._using() as client, client.pipeline(transaction=False) as pipeline:
            for command in commands:
                pipeline.execute_command(*command)
                if len(pipeline) == _PIPELINED:
                    replies += pipeline.execute()
            return [*replies, *pipeline.execute()]

    def script(self, command: str, names: Sequence[str | bytes], *arguments: Any) -> Any:
        """One of the commands in lua/."""
        with self._using() as client:
            try:
                return client.evalsha(_SCRIPT_ID, len(names), *names, command, *arguments)
            except redis.exceptions.NoScriptError:
                return client.eval(_SCRIPT, len(names), *names, command, *arguments)

    def on_session(self, command: str, id: str, *arguments: Any) -> Any:
        return self.script(command, keys.for_script(id), id, self._has_archive, *arguments)

    @contextmanager
    def servers(self) -> Iterator[list[Any]]:
        """A client for each server, for commands that name no key."""
        with self._using() as client:
            yield [client.get_redis_connection(node) for node in client.get_nodes()] if self._is_cluster else [client]

    def close(self) -> None:
        self._is_closed = True
        if self._client:
            self._client.close()

    @contextmanager
    def _using(self) -> Iterator[Any]:
        if self._is_closed:
            raise StoreError(f"{self.name}: it has been closed")
        self._breaker.check()
        try:
            yield self._client or self._connect()
        except (redis.RedisError, redis.exceptions.RedisClusterException) as error:
            cause = f"{self.name}: {str(error).removeprefix('TURNFOLD ').partition(' script: ')[0]}"
            if isinstance(error, redis.TimeoutError):
                self._breaker.trip(cause)
            raise StoreError(cause) from error

    def _connect(self) -> Any:
        with self._lock:
            self._client = self._client or (redis.RedisCluster if self._is_cluster else redis.Redis).from_url(
                self._url,
                protocol=2,
                socket_connect_timeout=_CONNECT_SECONDS,
                socket_timeout=_REPLY_SECONDS,
                max_connections=_CONNECTIONS,
                # Every command may be sent twice, so one that finds its connection dead is.
                retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
            )
            return self._client
