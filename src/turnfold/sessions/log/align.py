"""Finds where a resent history lies in a session: a continuation, a branch, or a thread of its own."""

from typing import Any, NamedTuple

from turnfold.formats.decode import to_raw
from turnfold.messages import Raw
from turnfold.privacy.recent import snapshot_of
from turnfold.sessions.log.entries import ERASED, Node, digest_of
from turnfold.sessions.log.transcript import Thread, Transcript

_SURE_OVERLAP = 2
"""One message in common with the middle of a thread, such as "yes", is chance."""


class Overlap(NamedTuple):
    thread: Thread
    offset: int
    """How many of the thread's messages the client has trimmed from the front."""
    length: int

    @property
    def reaches_tip(self) -> bool:
        return self.offset + self.length == len(self.thread.path)


def align(transcript: Transcript, body: list[Any], position: int) -> Overlap | None:
    """`body` is a history less its `position` leading system messages."""
    active = transcript.thread
    if active.path and (whole := _overlap(active, 0, body, position)).reaches_tip:
        return whole
    first = to_raw(body[0], position)
    digest = digest_of(first)
    erased = [number for number in transcript.erased if stands_for(transcript.nodes[number], first)]
    opening = transcript.children.get((None, digest))
    overlaps = []
    for number in sorted({*transcript.by_digest.get(digest, ()), *erased, *([] if opening is None else [opening])}):
        if thread := transcript.thread_of(number):
            overlap = _overlap(thread, transcript.nodes[number].depth, body, position)
            if not overlap.offset or overlap.reaches_tip or overlap.length >= _SURE_OVERLAP:
                overlaps.append(overlap)
    return max(overlaps, key=lambda each: (each.length, each.reaches_tip, each.thread is active), default=None)


def stands_for(node: Node, raw: Raw) -> bool:
    """Whether a message with erased parts may have been this one. No digest of them is kept: it could be undone."""
    if any(node.raw.get(name) != raw.get(name) for name in ("role", "type")):
        return False
    kept, given = node.raw.get("content"), raw.get("content")
    # JSON is written anew when a part of it is erased, so it cannot be compared as text.
    if not isinstance(kept, str) or not isinstance(given, str) or given.lstrip().startswith(("{", "[")):
        return True
    first, *rest = kept.split(ERASED)
    at = len(first) if given.startswith(first) else -1
    for piece in rest:
        if at >= 0 and (at := given.find(piece, at)) >= 0:
            at += len(piece)
    return at >= 0 and given.endswith(rest[-1] if rest else first)


def _overlap(thread: Thread, offset: int, body: list[Any], position: int) -> Overlap:
    spelled, length = thread.spelled, min(len(thread.path) - offset, len(body))
    spelled += (node.raw for node in thread.path[len(spelled) : offset])
    known = spelled[offset : offset + length]
    for at in range(len(known) if known == body[: len(known)] else 0, length):
        if at < len(known) and known[at] == body[at]:
            continue
        node, raw = thread.path[offset + at], snapshot_of(body[at], position + at)
        if raw != node.raw and (at >= len(known) or raw != known[at]) and node.digest != digest_of(raw):
            if not (node.is_erased and stands_for(node, raw)):
                return Overlap(thread, offset, at)
            raw = node.raw  # What was erased is not kept again.
        spelled[offset + at : offset + at + 1] = [raw]
    return Overlap(thread, offset, length)
