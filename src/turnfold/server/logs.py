"""The server's log. Bodies, headers and URLs are never written; what is written is scrubbed as well."""

import logging
import traceback
from typing import Any

from turnfold.privacy import for_log

log = logging.getLogger("turnfold.server")


class ScrubbingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return for_log(super().format(record))

    def formatException(self, ei: Any) -> str:
        """Where it failed, but not the error's text, which may quote a request."""
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__name__", "")


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(ScrubbingFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    log.setLevel(logging.INFO)
