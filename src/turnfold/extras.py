"""Turns a missing optional dependency into an error that says how to install it."""

from collections.abc import Iterator
from contextlib import contextmanager

from turnfold.errors import MissingExtraError


@contextmanager
def require(extra: str) -> Iterator[None]:
    """Wrap the imports that `extra` provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is not installed; it comes with turnfold's {extra} extra. "
            f'In a clone of turnfold, run: pip install ".[{extra}]"'
        ) from error
