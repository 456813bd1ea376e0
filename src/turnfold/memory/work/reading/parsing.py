"""Parses JSON for reading: numbers stay as they were spelled, and nesting is bounded."""

import json
from typing import Any

MAX_DEPTH = 40

Data = dict[str, Any] | list[Any]


class Number(str):
    """A number as written: 1.10 is not 1.1 to someone who has to quote it."""

    __slots__ = ()


class TooDeep:
    """Stands for JSON that is nested more than MAX_DEPTH levels."""


def parse(text: str) -> Data | TooDeep | None:
    """The object or array that the whole text is, or None."""
    text = text.lstrip("\ufeff \t\r\n")
    if not text.startswith(("{", "[")):
        return None
    try:
        value: Data = json.loads(text, parse_int=Number, parse_float=Number, strict=False)
    except RecursionError:
        return TooDeep()
    except ValueError:
        return None
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (item for holder in level for item in (holder.values() if isinstance(holder, dict) else holder))
        if not (level := [item for item in inner if isinstance(item, dict | list)]):
            return value
    return TooDeep()


def embedded(value: Any) -> Any:
    """The data in a string that holds JSON. Any other value is itself."""
    inner = parse(value) if isinstance(value, str) else None
    return inner if isinstance(inner, dict | list) else value


def spelled(value: Any) -> str:
    """A scalar as text. An escape in JSON can stand for a lone surrogate, which nothing downstream can take."""
    if not isinstance(value, str):
        return json.dumps(value)
    return str(value) if value.isascii() else value.encode("utf-8", "replace").decode()
