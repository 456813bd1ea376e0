"""The proxy: one request in, one request out, and the reply relayed as it arrives."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import partial

from aiohttp import ClientResponse
from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from turnfold.privacy.replies import Replies
from turnfold.server.front.access import caller_of, check_origin, check_token, identity_in, without_token
from turnfold.server.proxy.endpoints import ENDPOINTS, Endpoint
from turnfold.server.proxy.restoring import restored_stream, restored_whole
from turnfold.server.proxy.rewriting import Outgoing, rewrite, shadow
from turnfold.server.proxy.upstream import Upstream, reply_headers
from turnfold.server.proxy.vouching import Vouched, is_success
from turnfold.server.services import Services
from turnfold.server.settings import MEGABYTE
from turnfold.sessions.callers import Caller, Identity
from turnfold.sessions.gateway import Gateway

_LARGE_BODY = 2 * MEGABYTE


class Proxy:
    def __init__(self, services: Services, upstream: Upstream) -> None:
        self._settings, self._metrics, self._upstream = services.settings, services.metrics, upstream
        self._gateway = Gateway(services.settings.budget, memory=services.memory)
        self._rehearsal = Gateway(services.settings.budget, memory=services.memory, is_rehearsal=True)
        self._vouched = Vouched()
        # Large requests take turns in a lane of their own, so that many of them cannot use up every thread.
        self._large_lane = CapacityLimiter(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        # A doubled or trailing slash must not take a conversation past the masks.
        route = "/" + "/".join(part for part in scope["path"].lower().split("/") if part not in ("", "."))
        endpoint = ENDPOINTS.get(route) if request.method == "POST" else None
        scope["turnfold.route"] = route if endpoint else "/v1/*"
        body = await request.body()
        relay = asyncio.create_task(self._relay(request, endpoint, body, send))
        # Once the body has been read, the only message left to receive is that the client has gone.
        departure = asyncio.ensure_future(receive())
        try:
            await asyncio.wait([relay, departure], return_when=asyncio.FIRST_COMPLETED)
        finally:
            departure.cancel()
            relay.cancel()
        if relay.done():
            relay.result()

    async def _relay(self, request: Request, endpoint: Endpoint | None, body: bytes, send: Send) -> None:
        caller = caller_of(request.headers, self._settings)
        identity = self._identity(request) if endpoint and not self._settings.shadow else Identity()
        # Anyone can make up a credential, so a new one's session is stored only once the provider has accepted it.
        waits = bool(identity.session) and caller not in self._vouched
        outgoing = None
        if endpoint:
            gateway = self._rehearsal if waits else self._gateway
            outgoing = await self._prepared(gateway, endpoint, body, caller, identity)
        summary = outgoing.summary() if outgoing else {}
        request.scope["turnfold.summary"] = " ".join(f"{name}={value}" for name, value in summary.items())
        headers = without_token(request.headers, self._settings)
        async with self._upstream.send(request, headers, outgoing.body if outgoing else body) as reply:
            request.scope["turnfold.summary"] += f" upstream={reply.status}"
            if endpoint and identity.session:
                self._vouched.note(caller, reply.status)
                if waits and is_success(reply.status):
                    await self._in_thread(partial(rewrite, self._gateway, endpoint, body, caller, identity), body)
            ours = [(f"x-turnfold-{name}".encode(), str(value).encode()) for name, value in summary.items()]
            await send({"type": "http.response.start", "status": reply.status, "headers": reply_headers(reply) + ours})
            async for chunk in _chunks(reply, outgoing.replies if outgoing else None):
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})

    def _identity(self, request: Request) -> Identity:
        """Of a request that may be rewritten."""
        if request.headers.get("content-encoding", "identity") != "identity":
            raise HTTPException(415, "the body is compressed; send it without a Content-Encoding")
        identity = identity_in(request.headers)
        if identity.session:
            check_origin(request.headers, self._settings)
            # With no credential, the names are the API's own, and are guarded as it is.
            if not caller_of(request.headers, self._settings).tag:
                check_token(request.headers, self._settings)
        return identity

    async def _prepared(
        self, gateway: Gateway, endpoint: Endpoint, body: bytes, caller: Caller, identity: Identity
    ) -> Outgoing:
        work = shadow if self._settings.shadow else rewrite
        with self._metrics.preparing.time():
            outgoing = await self._in_thread(partial(work, gateway, endpoint, body, caller, identity), body)
        self._metrics.outcomes.labels(outgoing.outcome).inc()
        if outgoing.report:
            self._metrics.count_view(outgoing.report, shadow=self._settings.shadow)
        return outgoing

    async def _in_thread(self, work: Callable[[], Outgoing], body: bytes) -> Outgoing:
        return await to_thread.run_sync(work, limiter=self._large_lane if len(body) > _LARGE_BODY else None)


def _chunks(reply: ClientResponse, replies: Replies | None) -> AsyncIterator[bytes]:
    chunks = reply.content.iter_any()
    if replies is None or reply.status >= 300:
        return chunks
    return (restored_stream if reply.content_type == "text/event-stream" else restored_whole)(chunks, replies)
