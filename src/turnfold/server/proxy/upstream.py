"""The connection to the provider."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from urllib.request import getproxies, proxy_bypass

import aiohttp
from starlette.exceptions import HTTPException
from starlette.requests import Request
from yarl import URL

from turnfold.server.logs import log
from turnfold.server.settings import is_loopback

RawHeaders = list[tuple[bytes, bytes]]

_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10)
"""A model may think for a long time. The caller's own timeout ends the wait, by leaving."""
_OF_ONE_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization te trailer transfer-encoding upgrade"
    b" host expect content-length accept-encoding".split()
)


class Upstream:
    def __init__(self, base_url: str) -> None:
        self._base = str(base := URL(base_url)).rstrip("/")
        host = base.host or ""
        self._via = None if is_loopback(host) or proxy_bypass(host) else getproxies().get(base.scheme)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Only TLS is worth reusing. llama-server drops a connection unannounced, and a POST cannot be sent twice."""
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=not self._base.startswith("https:")),
            cookie_jar=aiohttp.DummyCookieJar(),  # One caller's cookies must not reach another's request.
            timeout=_TIMEOUT,
            skip_auto_headers=("Content-Type", "User-Agent"),
        ) as self._client:
            yield

    @asynccontextmanager
    async def send(self, request: Request, given: RawHeaders, body: bytes) -> AsyncIterator[aiohttp.ClientResponse]:
        """Leaving the block before the reply has ended closes the connection, which stops the model."""
        if ".." in request.scope["path"].split("/"):
            raise HTTPException(400, "the path leads out of /v1/")
        path, query = request.scope["raw_path"].decode("latin-1"), request.scope["query_string"].decode("latin-1")
        url = URL(f"{self._base}/{path.split('/', 2)[-1]}" + (f"?{query}" if query else ""), encoded=True)
        headers = [(name.decode(), value.decode(errors="replace")) for name, value in _onward(given)]
        try:
            async with self._client.request(
                request.method, url, data=body or None, headers=headers, allow_redirects=False, proxy=self._via
            ) as reply:
                yield reply
        except aiohttp.ClientError as error:
            log.warning("the upstream failed: %s", type(error).__name__)
            status = 504 if isinstance(error, TimeoutError) else 502
            raise HTTPException(status, f"the upstream did not answer ({type(error).__name__})") from None


def reply_headers(reply: aiohttp.ClientResponse) -> RawHeaders:
    """The body has been decompressed, and our own server dates the reply."""
    return [header for header in _onward(reply.raw_headers) if header[0] not in (b"content-encoding", b"date")]


def _onward(headers: Iterable[tuple[bytes, bytes]]) -> RawHeaders:
    lowered = ((name.lower(), value) for name, value in headers)
    return [(name, value) for name, value in lowered if name not in _OF_ONE_HOP and not name.startswith(b"x-turnfold-")]
