"""Runs the server as a process."""

import gc
import socket
import sys
from dataclasses import replace

import uvicorn

from turnfold.errors import InputError
from turnfold.server.app import create_app
from turnfold.server.logs import log, log_to_stderr
from turnfold.server.settings import Settings
from turnfold.sessions import Memory
from turnfold.sessions.gateway import Gateway

_SWITCH_SECONDS = 0.0005
_COLLECTION_THRESHOLDS = (2000, 5, 10_000)
"""Young objects are collected in short passes. One over all cached sessions stalls every request, so is rare."""
_DRAIN_SECONDS = 25
_IDLE_CONNECTION_SECONDS = 75
"""Longer than the 60 s for which load balancers reuse a connection."""


def run(settings: Settings, memory: Memory, port: int) -> None:
    log_to_stderr()
    listener = _listen(settings.host, port)
    app = create_app(settings, memory)
    _warm_up(memory)
    # A thread that works on a huge request gives way to the others this often; the default is ten times as long.
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    host = f"[{settings.host}]" if listener.family == socket.AF_INET6 else settings.host
    log.info("listening on http://%s:%d, with the inspector at /inspector/", host, listener.getsockname()[1])
    if settings.needs_token and not settings.token:
        log.warning("the API, MCP and the inspector are closed: this address needs TURNFOLD_TOKEN")
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=_IDLE_CONNECTION_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(memory: Memory) -> None:
    """One fold loads the vocabulary, the dictionaries and the weights, so that no caller waits for them."""
    turn = [
        {"role": "user", "content": "电话13800138000, and a budget of $50?"},
        {"role": "assistant", "content": "OK"},
    ]
    budget = 1000
    policy = replace(memory.policy, small_model=None, large_model=None, llm_url=None, llm_model=None)
    Gateway(budget, policy=policy).prepare((turn * (budget // 10))[:-1])
