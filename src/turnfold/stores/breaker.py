"""Spares callers the wait for a server that has just failed to answer."""

import time

from turnfold.errors import StoreError


class Breaker:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._until, self._cause = seconds, 0.0, ""

    def check(self) -> None:
        if time.monotonic() < self._until:
            raise StoreError(self._cause)

    def trip(self, cause: str) -> None:
        self._cause, self._until = cause, time.monotonic() + self._seconds
