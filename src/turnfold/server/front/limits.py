"""How often a client may ask, and how large a body may be."""

import time
from collections import Counter
from math import ceil

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message, Receive

_MINUTE = 60


class RateLimit:
    """Counts by address, since a credential can be made up. Used from the event loop alone."""

    def __init__(self, requests_a_minute: int) -> None:
        self._most, self._ends, self._counts = requests_a_minute, 0.0, Counter[str]()

    def check(self, request: Request) -> None:
        if (now := time.monotonic()) >= self._ends:
            self._ends = now + _MINUTE
            self._counts.clear()
        address = request.client.host if request.client else ""
        self._counts[address] += 1
        if self._counts[address] > self._most:
            problem = f"this address has sent more than the limit of {self._most:,} requests a minute (--rate-limit)"
            raise HTTPException(429, problem, {"Retry-After": str(ceil(self._ends - now))})


def size_limited(request: Request, receive: Receive, limit: int) -> Receive:
    received = 0

    def check(size: int) -> None:
        if size > limit:
            raise HTTPException(413, f"the body is larger than the limit of {limit:,} bytes (--max-body-mb)")

    async def receive_and_count() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return receive_and_count
