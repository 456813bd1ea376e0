"""`turnfold serve` and `turnfold mcp`."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

from turnfold.extras import require
from turnfold.policy import Policy


def option(name: str, metavar: str, help: str, **limits: Any) -> Any:
    """Each option can also come from the environment, as a container's do."""
    return typer.Option(
        f"--{name}", metavar=metavar, help=help, envvar=f"TURNFOLD_{name.upper().replace('-', '_')}", **limits
    )


_STORE_HELP = "A SQLite file or a redis:// URL."
Archive = Annotated[str | None, option("archive", "URL", "OpenSearch or Elasticsearch, behind a Redis store.")]
PolicyFile = Annotated[Path | None, option("policy", "FILE", "A policy in TOML.")]


def serve(
    budget: Annotated[int, option("budget", "N", "The tokens that a request may hold.", min=1)],
    upstream: Annotated[str | None, option("upstream", "URL", "The provider's base URL, ending in /v1.")] = None,
    port: Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="0 takes a free one.")] = 8787,
    host: Annotated[str, option("host", "ADDRESS", "Any but loopback needs a token for the API.")] = "127.0.0.1",
    store: Annotated[str | None, option("store", "URL", f"{_STORE_HELP} By default, the process.")] = None,
    archive: Archive = None,
    retention_days: Annotated[
        int | None, option("retention-days", "N", "Erase sessions that are idle this long.", min=1, max=36500)
    ] = None,
    policy: PolicyFile = None,
    token: Annotated[str | None, option("token", "SECRET", "For the API, MCP and the inspector.")] = None,
    shadow: Annotated[
        bool, typer.Option("--shadow", envvar="TURNFOLD_SHADOW", help="Change nothing; report what would be saved.")
    ] = False,
    max_body_mb: Annotated[int, option("max-body-mb", "N", "Larger requests are refused.", min=1)] = 32,
    rate_limit: Annotated[int, option("rate-limit", "N", "Requests a minute from one address.", min=1)] = 12_000,
    cache_mb: Annotated[int, option("cache-mb", "N", "Memory for the sessions that are kept ready.", min=0)] = 550,
) -> None:
    """Serve the proxy, the REST API, MCP and the inspector."""
    with require("server"):
        from turnfold.server.run import run
    from turnfold.server.settings import MEGABYTE, Settings
    from turnfold.sessions import Memory

    settings = Settings(
        budget=budget,
        upstream=upstream,
        host=host,
        token=token,
        shadow=shadow,
        max_body_bytes=max_body_mb * MEGABYTE,
        rate_limit=rate_limit,
    )
    retention = timedelta(days=retention_days) if retention_days else None
    with Memory(store, archive=archive, policy=Policy.load(policy), retention=retention, cache_mb=cache_mb) as memory:
        run(settings, memory, port)


def mcp(
    store: Annotated[str, option("store", "URL", _STORE_HELP)],
    session: Annotated[str, typer.Option(metavar="ID")],
    user: Annotated[str | None, typer.Option(metavar="ID", help="The session's user, if it has one.")] = None,
    archive: Archive = None,
    policy: PolicyFile = None,
) -> None:
    """Offer one session's recall and facts to an MCP client, on stdio."""
    with require("server"):
        from turnfold.server.mcp_tools import create_mcp_server
    from turnfold.server.logs import log_to_stderr
    from turnfold.sessions import Memory

    log_to_stderr()
    with Memory(store, archive=archive, policy=Policy.load(policy)) as memory:
        named = memory.session(session, user)
        create_mcp_server(lambda _: named).run()
