"""`turnfold worker`."""

import signal
from typing import Annotated

import typer

from turnfold.cli.serve import Archive, PolicyFile, option
from turnfold.extras import require
from turnfold.policy import Policy


def worker(
    store: Annotated[str, option("store", "URL", "A redis:// URL.")],
    archive: Archive = None,
    policy: PolicyFile = None,
    idle_seconds: Annotated[int, option("idle-seconds", "N", "An idle session leaves Redis after this.", min=0)] = 3600,
    lease_seconds: Annotated[int, option("lease-seconds", "N", "A dead worker's jobs wait this long.", min=1)] = 30,
) -> None:
    """Archive a Redis store's sessions, and write their model summaries."""
    with require("redis"):
        from turnfold.sessions.worker import Worker
    from turnfold.server.logs import log_to_stderr
    from turnfold.sessions import Memory

    log_to_stderr()
    with Memory(store, archive=archive, policy=Policy.load(policy)) as memory:
        running = Worker(memory, idle_seconds, lease_seconds)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: running.stop.set())
        typer.echo("turnfold: the worker is running", err=True)
        running.run()
