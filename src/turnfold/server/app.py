"""Puts the server together. It keeps no state outside `memory`, so any replica can answer any request."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from mcp.server.transport_security import TransportSecuritySettings
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from turnfold.errors import InputError
from turnfold.server.api import routes as api
from turnfold.server.front.access import caller_of, identity_in
from turnfold.server.front.bodies import error_response
from turnfold.server.front.gate import Front
from turnfold.server.inspector import routes as inspector
from turnfold.server.mcp_tools import create_mcp_server
from turnfold.server.metrics import Metrics
from turnfold.server.proxy.relay import Proxy
from turnfold.server.proxy.upstream import Upstream
from turnfold.server.services import Services
from turnfold.server.settings import Settings
from turnfold.sessions import Memory, Session


def create_app(settings: Settings, memory: Memory) -> FastAPI:
    services = Services(settings, memory, Metrics())
    upstream = Upstream(settings.upstream) if settings.upstream else None
    mcp_server = create_mcp_server(partial(_session_named_in, services))
    mcp_app = mcp_server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        # Front checks the origin and the host, for this route as for all others.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(mcp_server.session_manager.run())
            if upstream:
                await stack.enter_async_context(upstream.connected())
            yield

    # FastAPI's own documentation pages load scripts from a CDN, so they are off.
    app = FastAPI(title="turnfold", version=version("turnfold"), lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.services = services
    app.include_router(api.router)
    app.include_router(inspector.router)
    app.add_route("/mcp", mcp_app, ["POST"], include_in_schema=False)  # type: ignore[arg-type]
    _add_probes(app, services)
    app.exception_handler(HTTPException)(error_response)
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.add_middleware(Front, proxy=Proxy(services, upstream) if upstream else None, services=services)
    return app


def _add_probes(app: FastAPI, services: Services) -> None:
    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """The process is alive."""
        return {"status": "ok"}

    @app.get("/readyz", responses={503: {"description": "The store is not available."}})
    def readiness() -> dict[str, str]:
        """The store answers."""
        services.memory.ping()
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    async def metrics() -> Response:
        return Response(generate_latest(services.metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _session_named_in(services: Services, given: dict[str, str]) -> Session:
    headers = Headers(given)
    session, user = caller_of(headers, services.settings).names(*identity_in(headers))
    if not session:
        raise InputError("the MCP client must send X-Turnfold-Session, and X-Turnfold-User if the session has a user")
    return services.memory.session(session, user)


async def _invalid_request(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own reply would echo the input, however large."""
    first = error.errors()[0]
    return error_response(request, InputError(f"{'.'.join(map(str, first['loc']))[:200]}: {first['msg']}"))
