"""Reads a history as people save it: a JSON list, JSON Lines, or a whole request body."""

import gzip
import json
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turnfold.errors import InputError

MAX_BYTES = 500_000_000
_GAP = re.compile(r"\s*")


@dataclass(frozen=True)
class History:
    messages: list[Any]
    system: Any = None
    tools: Any = None
    format: str | None = None
    """Set where the body's own keys tell it."""

    @classmethod
    def of(cls, value: Any) -> "History":
        """From a list of messages, a request body, or a single message."""
        if isinstance(value, list):
            return cls(value)
        if not isinstance(value, dict):
            raise InputError(f"expected a list of messages or a request body, not {json.dumps(value)[:40]}")
        if "role" in value or "type" in value:
            return cls([value])
        key = "messages" if "messages" in value else "input"
        messages, tools = value.get(key), value.get("tools") or value.get("functions")
        if key == "input" and isinstance(messages, str):
            messages = [{"role": "user", "content": messages}]
        if not isinstance(messages, list):
            raise InputError('expected a list of messages under "messages" or "input"')
        if key == "messages":
            return cls(messages, value.get("system"), tools)
        if held := next((name for name in ("previous_response_id", "conversation") if value.get(name)), None):
            raise InputError(f"with {held} the provider holds the history, so no budget can be kept")
        return cls(messages, value.get("instructions"), tools, "responses")


def read_history(path: Path | None) -> History:
    """One conversation from a file; None or "-" is standard input."""
    values = list(read_values(path))
    if len(values) == 1:
        try:
            return History.of(values[0][1])
        except InputError as error:
            raise InputError(f"{name_of(path)}: {error}") from None
    for line, value in values:
        if isinstance(value, list) or (isinstance(value, dict) and "messages" in value):
            raise InputError(f"{name_of(path)}, line {line}: this is one of several conversations; give one at a time")
        if not isinstance(value, dict):
            raise InputError(f"{name_of(path)}, line {line}: a message must be an object")
    return History([value for _, value in values])


def read_values(path: Path | None) -> Iterator[tuple[int, Any]]:
    """Each JSON value in a file, with the line on which it starts."""
    text, decoder = _text(path), json.JSONDecoder()
    if not text.strip():
        raise InputError(f"{name_of(path)} is empty")
    line, start, end = 1, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            # A line of JSON Lines that lacks its end is noticed only on the next one.
            if start and error.lineno != line:
                place = f"line {line} (noticed at {place})"
            raise InputError(f"{name_of(path)}, {place}: not valid JSON: {error.msg.removesuffix(' at')}") from None
        except RecursionError:
            raise InputError(f"{name_of(path)}, line {line}: it is nested too deeply") from None
        except ValueError:
            raise InputError(f"{name_of(path)}, line {line}: a number has too many digits") from None
        yield line, value


def name_of(path: Path | None) -> str:
    return "standard input" if path is None or str(path) == "-" else str(path)


def _text(path: Path | None) -> str:
    try:
        opener = gzip.open if path and path.suffix.lower() == ".gz" else open
        with sys.stdin.buffer if path is None or str(path) == "-" else opener(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name_of(path)}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{name_of(path)} is larger than the limit of {MAX_BYTES // 10**6} MB")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name_of(path)}, line {line}: not UTF-8 text; save the file as UTF-8") from None
