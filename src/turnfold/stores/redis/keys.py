"""The names of the keys in Redis.

Users are spread over a fixed number of shards. All of a shard's keys share a hash tag, so one script can change a
session, its user's index and the work queue at once, on Redis Cluster too. No key holds a user's or a session's name.
"""

from functools import lru_cache
from hashlib import blake2b
from zlib import crc32

from turnfold.stores.base import Key

SHARDS = range(64)
SECRET, ERASED, SUMMARIZER = "turnfold:secret", "turnfold:erased", "turnfold:summarizer"

_OF_A_SESSION = ("head", "log", "memory", "values", "pending")
_OF_AN_OWNER = ("sessions", "telling", "postings", "passages", "generations", "names", "cold")
_OF_A_SHARD = ("about", "all", "warm", "doomed", "archive", "archive:counts", "named")
_DIGEST_BYTES = 12


def owner_of(key: Key) -> str:
    """A session that has no user is its own owner, and shares nothing."""
    return _digest(f"user:{key.user}" if key.user else f"session:{key.session}")


def id_of(key: Key) -> str:
    """It begins with the owner's, so it is all that is needed to find a session's keys."""
    return owner_of(key) + _digest(key.session)


def shard_of(id: str) -> int:
    return crc32(_owner_in(id).encode()) % len(SHARDS)


def of_shard(shard: int, name: str) -> str:
    return f"turnfold:{{{shard}}}:{name}"


def in_each_shard(name: str) -> list[str]:
    return [of_shard(shard, name) for shard in SHARDS]


def of_user(user: str, name: str) -> str:
    return of_owner(owner_of(Key(user, "")), name)


def of_owner(id: str, name: str) -> str:
    """`id` is the owner's, or that of any of its sessions."""
    return of_shard(shard_of(id), f"user:{_owner_in(id)}:{name}")


def of_session(id: str, name: str) -> str:
    return of_shard(shard_of(id), f"session:{id}:{name}")


@lru_cache(maxsize=1024)
def for_script(id: str) -> tuple[bytes, ...]:
    """In the order in which lua/session.lua names them."""
    prefixes = of_session(id, ""), of_owner(id, ""), of_shard(shard_of(id), "")
    groups = _OF_A_SESSION, _OF_AN_OWNER, _OF_A_SHARD
    return tuple((prefix + name).encode() for prefix, names in zip(prefixes, groups, strict=True) for name in names)


def _owner_in(id: str) -> str:
    return id[: 2 * _DIGEST_BYTES]


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=_DIGEST_BYTES).hexdigest()
