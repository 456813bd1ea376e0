"""Parses a body whose history is mostly that of the caller's last request, at the cost of what is new in it.

The messages that were seen before come back as the very same objects, which every later comparison passes at once.
"""

import json
import re
import secrets
from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from turnfold.errors import InputError
from turnfold.formats.decode import MAX_MESSAGES, to_raw
from turnfold.privacy.recent import Frozen, Recent
from turnfold.server.front.bodies import parse_object, refuse_constant

_SMALL_BODY = 20_000
_OPENING = 2
"""The messages that tell one conversation from another. The first is often a prompt that many share."""
_REWIND = 8
"""Clients move cache marks among the last few messages."""
_DECODER = json.JSONDecoder(parse_constant=refuse_constant)
_NEXT = re.compile(r"[ \t\r\n]*,[ \t\r\n]*(?=\{)")
_PLACEHOLDER = secrets.token_hex(8)


class _Seen(NamedTuple):
    text: str
    """From the start of the first message to the end of the last."""
    ends: list[int]
    messages: list[Frozen]


_seen = Recent[_Seen]()


def parse_resent(body: bytes, key: str, owner: Hashable) -> dict[str, Any]:
    """What `parse_object` gives. `key` holds the history, whose messages must not be edited."""
    if len(body) > _SMALL_BODY:
        with suppress(InputError, RecursionError, ValueError):  # The plain way says what is wrong, and where.
            if parsed := _around_history(body.decode(), key, owner):
                return parsed
    return parse_object(body)


def _around_history(text: str, key: str, owner: Hashable) -> dict[str, Any] | None:
    if not (found := re.search(rf'"{key}"\s*:\s*\[\s*(?=\{{)', text)):
        return None
    start = found.end()
    *_, (_, opening) = islice(_messages(text, start), _OPENING)
    name = (owner, hash(text[start:opening]))
    ends, messages = _shared(_seen.take(name), text, start)
    for message, end in _messages(text, start + (ends[-1] if ends else 0), follows=bool(ends)):
        messages.append(Frozen(to_raw(message, len(messages))))
        ends.append(end - start)
        if len(messages) > MAX_MESSAGES:
            return None
    # This checks all the rest, and that what was found is the history and no namesake of it.
    parsed = _DECODER.decode(f'{text[:start]}"{_PLACEHOLDER}"{text[start + ends[-1] :]}')
    if not isinstance(parsed, dict) or parsed.get(key) != [_PLACEHOLDER]:
        return None
    _seen.put(name, _Seen(text[start : start + ends[-1]], ends, messages), 2 * ends[-1])
    return parsed | {key: list(messages)}


def _shared(seen: _Seen | None, text: str, start: int) -> tuple[list[int], list[Frozen]]:
    for count in (len(seen.ends), len(seen.ends) - _REWIND) if seen else ():
        if seen and count > 0 and text.startswith(seen.text[: seen.ends[count - 1]], start):
            return seen.ends[:count], seen.messages[:count]
    return [], []


def _messages(text: str, at: int, *, follows: bool = False) -> Iterator[tuple[Any, int]]:
    """Each object of a list with its end, from the start of one, or from the end of the one that it `follows`."""
    while True:
        if follows:
            if not (comma := _NEXT.match(text, at)):
                return
            at = comma.end()
        message, at = _DECODER.raw_decode(text, at)
        follows = True
        yield message, at
