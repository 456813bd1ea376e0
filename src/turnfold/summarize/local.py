"""A summary from T5 or BART. The model runs in a process of its own, so it never holds the caller's GIL."""

import json
import subprocess
import sys
import weakref
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from threading import Lock, Timer

from turnfold.errors import SummaryError
from turnfold.extras import require
from turnfold.languages import Language
from turnfold.summarize.backend import transcript
from turnfold.summarize.support import Line

_LOADING_SECONDS = 900
"""The first use may download the model."""


def require_models() -> None:
    """Raises for a missing extra, without the seconds that importing it takes."""
    with require("models"):
        for package in ("torch", "transformers"):
            if not find_spec(package):
                raise ModuleNotFoundError(name=package)


class LocalModel:
    english_only = True

    def __init__(self, name: str, input_tokens: int) -> None:
        require_models()
        self.name, self.input_tokens = name, input_tokens
        self._lock = Lock()
        self._worker: subprocess.Popen[bytes] | None = None

    def write(self, previous: Sequence[str], lines: Sequence[Line], language: Language, seconds: float) -> str:
        """These models follow no instructions, and would only repeat `previous`."""
        with self._lock:
            if not (worker := self._worker) or worker.poll() is not None:
                command = [sys.executable, "-m", "turnfold.summarize.worker", self.name]
                worker = self._worker = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
                weakref.finalize(self, _stop, worker)
                self._exchange(worker, "", _LOADING_SECONDS)
            return self._exchange(worker, transcript(lines, language), seconds)

    def release(self) -> None:
        if worker := self._worker:
            worker.kill()
            worker.wait()

    def _exchange(self, worker: "subprocess.Popen[bytes]", text: str, seconds: float) -> str:
        assert worker.stdin and worker.stdout
        watchdog, answer = Timer(seconds, worker.kill), b""
        watchdog.daemon = True
        watchdog.start()
        with suppress(OSError):
            worker.stdin.write(json.dumps(text).encode() + b"\n")
            worker.stdin.flush()
            answer = worker.stdout.readline()
        is_late = watchdog.finished.is_set()
        watchdog.cancel()
        reply = json.loads(answer) if answer.endswith(b"\n") else {"error": "its process ended"}
        if "error" in reply:
            _stop(worker)
            cause = f"did not answer within {seconds:.3g} s" if is_late else f"failed: {reply['error']}"
            raise SummaryError(f"{self.name} {cause}")
        return str(reply["text"])


def _stop(worker: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), worker:
        worker.kill()
