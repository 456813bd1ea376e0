"""The records of a session's log, as they are stored: one JSON object each, told apart by "kind".

message  "message" as it was added, after the record "parent" (none opens a thread). It becomes the session's tip.
prompt   a leading system message.
         Both may have "masked", "values" (by mask), "secrets", and "erased" if a part of them was.
tip      the current branch now ends at "record".
head     the prompts in force are "records".
pin      "text", with "masked" and "values".
unpin    "text".
values   "values" from a system prompt that is not in the log.
"""

import json
from datetime import date
from hashlib import blake2b
from typing import Any, NamedTuple

from turnfold.errors import InputError
from turnfold.formats.decode import to_raw
from turnfold.messages import Raw

Entry = dict[str, Any]

ERASED = "[erased]"
_INCIDENTAL = ("cache_control", "timestamp")


class Node(NamedTuple):
    """A message's place in the tree of branches."""

    number: int
    parent: int | None
    depth: int
    root: int
    raw: Raw
    masked: Raw
    digest: bytes
    added: float
    is_erased: bool


def encode(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_date_as_text)
    # A lone surrogate has no UTF-8 form, but JSON can spell it.
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def storable(item: Any, position: int) -> Raw:
    """A caller's message, as it will be after it has been stored and read again."""
    raw = to_raw(item, position)
    try:
        stored: Raw = json.loads(encode(raw))
    except (TypeError, ValueError) as error:
        raise InputError(f"message {position}: it cannot be stored as JSON: {error}") from None
    return stored


def digest_of(raw: Raw) -> bytes:
    """Equal for the spellings of one message that clients move between as they resend it."""
    return blake2b(json.dumps(_essence(raw), sort_keys=True, default=str).encode(), digest_size=12).digest()


def _essence(value: Any) -> Any:
    if isinstance(value, dict):
        # A call's input is the caller's own data, in which nothing is incidental.
        kept = {str(k): v if k == "input" else _essence(v) for k, v in value.items() if k not in _INCIDENTAL}
        return {key: inner for key, inner in kept.items() if inner not in (None, "", [])}
    if not isinstance(value, list):
        return value
    blocks = [_essence(inner) for inner in value]
    is_one_text = len(blocks) == 1 and isinstance(blocks[0], dict) and blocks[0].keys() == {"type", "text"}
    return blocks[0]["text"] if is_one_text else blocks


def _date_as_text(value: Any) -> str:
    if not isinstance(value, date):
        raise TypeError(f"it holds a value of type {type(value).__name__}")
    return value.isoformat()
