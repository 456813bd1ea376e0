"""Applies `Replies` to the bytes of a reply. Whatever it cannot read goes on as it came, masks included."""

import re
from collections.abc import AsyncIterator, Iterable

from turnfold.messages import Raw
from turnfold.privacy.replies import Replies
from turnfold.server.front.bodies import encode, parse_object

_EVENT_END = re.compile(rb"\r?\n\r?\n")
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)


async def restored_whole(chunks: AsyncIterator[bytes], replies: Replies) -> AsyncIterator[bytes]:
    body = b"".join([chunk async for chunk in chunks])
    try:
        yield encode(replies.whole(parse_object(body)))
    except _UNREADABLE:
        yield body


async def restored_stream(chunks: AsyncIterator[bytes], replies: Replies) -> AsyncIterator[bytes]:
    """Server-sent events, each passed on as soon as it is complete."""
    unfinished = bytearray()
    async for chunk in chunks:
        unfinished += chunk
        # An event may hold a picture of megabytes, so only what is new is searched.
        if _EVENT_END.search(unfinished[-len(chunk) - len(b"\r\n\r") :]):
            *frames, rest = _EVENT_END.split(bytes(unfinished))
            unfinished = bytearray(rest)
            yield b"".join(_restored_frame(frame, replies) for frame in frames)
    yield (_restored_frame(bytes(unfinished), replies) if unfinished.strip() else b"") + _frames(replies.end())


def _restored_frame(frame: bytes, replies: Replies) -> bytes:
    lines = frame.splitlines()
    data = b"\n".join(line.removeprefix(b"data:") for line in lines if line.startswith(b"data:"))
    if data.strip() == b"[DONE]":
        return _frames(replies.end()) + frame + b"\n\n"
    other_fields = [line for line in lines if not line.startswith(b"data:")]
    try:
        *late, event = replies.events(parse_object(data))
        return _frames(late) + b"\n".join([*other_fields, b"data: " + encode(event)]) + b"\n\n"
    except _UNREADABLE:
        return frame + b"\n\n"


def _frames(events: Iterable[Raw]) -> bytes:
    """Chat Completions' events have no type, and go without a name."""
    return b"".join(
        (f"event: {event['type']}\n".encode() if "type" in event else b"") + b"data: " + encode(event) + b"\n\n"
        for event in events
    )
