"""A real llama-server for tests and benchmarks. `.ci/services/llama.sh` installs it and says where it is."""

import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pytest

CONTEXT_TOKENS = 4096
_START_SECONDS = 120


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command: list[str], ready_url: str, **options) -> Iterator[subprocess.Popen]:
    """Start a server, wait until `ready_url` answers 200, and stop it afterwards."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, **options) as process:
        try:
            deadline = time.monotonic() + _START_SECONDS
            while True:
                with suppress(OSError), direct.open(ready_url, timeout=5):
                    break
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"did not start: {' '.join(command)}")
                time.sleep(0.1)
            yield process
        finally:
            process.terminate()


@contextmanager
def llama_server() -> Iterator[str]:
    """The base URL, ending in /v1, of a fresh server."""
    port = str(free_port())
    command = [os.environ["TURNFOLD_TEST_LLAMA_SERVER"], "-m", os.environ["TURNFOLD_TEST_LLAMA_MODEL"], "--jinja"]
    command += ["--host", "127.0.0.1", "--port", port, "-c", str(CONTEXT_TOKENS), "-t", "1", "-np", "1"]
    with running(command, f"http://127.0.0.1:{port}/health", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="module")
def llama_url() -> Iterator[str]:
    if "TURNFOLD_TEST_LLAMA_SERVER" not in os.environ:
        pytest.skip("needs llama-server: source .ci/services/llama.sh")
    with llama_server() as url:
        yield url
