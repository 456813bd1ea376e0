"""`turnfold serve` as its own process, on a free loopback port."""

import subprocess
import sys
from contextlib import contextmanager

from llama import free_port, running

TURNFOLD = [sys.executable, "-c", "from turnfold.cli.main import main; main()"]


@contextmanager
def turnfold_serve(*options, log=subprocess.DEVNULL):
    url = f"http://127.0.0.1:{(port := free_port())}"
    with running([*TURNFOLD, "serve", "--port", str(port), *map(str, options)], f"{url}/healthz", stderr=log):
        yield url
