"""Whose conversation a model call belongs to: what the application says, or else what the framework knows."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from turnfold.sessions.callers import Identity

_named: ContextVar[Identity | None] = ContextVar("turnfold_caller", default=None)


@contextmanager
def identity(*, session: str | None = None, user: str | None = None) -> Iterator[None]:
    """Name the session and the user of the agent runs inside the block. Other threads and tasks are not affected."""
    token = _named.set(Identity(session, user))
    try:
        yield
    finally:
        _named.reset(token)


def current_identity(session: Any = None, user: Any = None) -> Identity:
    """The arguments are the framework's own ids, which may be numbers or UUIDs."""
    named = _named.get() or Identity()
    return Identity(_first(named.session, session), _first(named.user, user))


def _first(*names: Any) -> str | None:
    return next((str(name) for name in names if name is not None), None)
