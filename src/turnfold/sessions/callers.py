"""Whose conversation a call belongs to. Of the callers who share a store through the server, each has its own names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple

from turnfold.stores.base import CALLER_MARK

_TAG_BYTES = 10
_TAG = re.compile(rf"{CALLER_MARK}[0-9a-f]{{{2 * _TAG_BYTES}}}\Z")


class Identity(NamedTuple):
    """Whose conversation a call belongs to. With no session, nothing is stored."""

    session: str | None = None
    user: str | None = None


@dataclass(frozen=True, slots=True)
class Caller:
    tag: str = ""
    """Follows this caller's names in the store. Empty for the store's owner, who uses names as they are stored."""

    @classmethod
    def holding(cls, secrets: Iterable[str]) -> "Caller":
        joined = "\n".join(sorted(secrets)).encode()
        digest = blake2b(joined, digest_size=_TAG_BYTES, person=b"turnfold").hexdigest()
        return cls(CALLER_MARK + digest if joined else "")

    def names(self, session: str | None, user: str | None) -> Identity:
        """As stored. A session belongs to its user, so only one without a user needs the tag itself."""
        if user:
            return Identity(session, user + self.tag)
        return Identity(session + self.tag if session else None)

    def own_names(self, session: str, user: str | None) -> tuple[str, str | None] | None:
        """The reverse of `names`; None for another caller's session."""
        if not (user or session).endswith(self.tag):
            return None
        return (session, user.removesuffix(self.tag)) if user else (session.removesuffix(self.tag), None)


def is_named(stored: str, name: str) -> bool:
    """Whether a stored name is `name`, for the owner or for any caller."""
    return name in (stored, _TAG.sub("", stored))
