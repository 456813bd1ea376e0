"""What every request passes through: the access rules, the limits, error replies, metrics and the log."""

import time

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from turnfold.errors import StoreError, TurnfoldError
from turnfold.server.front.access import check_origin, check_token
from turnfold.server.front.bodies import error_response
from turnfold.server.front.limits import RateLimit, size_limited
from turnfold.server.logs import log
from turnfold.server.services import Services

_PROBES = ("/healthz", "/readyz", "/metrics")
_CLIENT_LEFT = 499


class Front:
    """Sends /v1/ to the proxy, which thus pays for no framework, and all else to `app`."""

    def __init__(self, app: ASGIApp, proxy: ASGIApp | None, services: Services) -> None:
        self._app, self._proxy, self._settings, self._metrics = app, proxy, services.settings, services.metrics
        self._rate = RateLimit(self._settings.rate_limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, started, status = Request(scope), time.perf_counter(), _CLIENT_LEFT

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            app = self._admitted(request)
            await app(scope, size_limited(request, receive, self._settings.max_body_bytes), send_and_note)
        except ClientDisconnect:
            pass
        except Exception as error:
            refusal = _as_refusal(error)
            # Once a reply has begun, leaving it unfinished is the only way to say that it failed.
            if status == _CLIENT_LEFT:
                await error_response(request, refusal)(scope, receive, send_and_note)
        if scope["path"] not in _PROBES:
            route = scope.get("turnfold.route") or getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(route, status).inc()
            milliseconds = 1000 * (time.perf_counter() - started)
            log.info("%s %d in %.0f ms %s", route, status, milliseconds, scope.get("turnfold.summary", ""))

    def _admitted(self, request: Request) -> ASGIApp:
        path = request.scope["path"]
        if path in _PROBES:
            return self._app
        self._rate.check(request)
        if path.startswith("/v1/"):
            if self._proxy is None:
                raise HTTPException(404, "this server was started without --upstream, so it is no proxy")
            return self._proxy
        check_origin(request.headers, self._settings)
        check_token(request.headers, self._settings)
        return self._app


def _as_refusal(error: Exception) -> HTTPException | TurnfoldError:
    if isinstance(error, StoreError):
        log.warning("%s", error)
    if isinstance(error, HTTPException | TurnfoldError):
        return error
    log.error("a request failed", exc_info=error)
    return HTTPException(500, "an internal error occurred; the server's log says where")
