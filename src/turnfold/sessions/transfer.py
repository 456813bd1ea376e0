"""Export and import: a header line, then one session a line with its whole log, as JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from turnfold.errors import InputError, StoreError
from turnfold.formats.decode import plain
from turnfold.privacy.masks import Masker
from turnfold.sessions.held.live import key_for, key_of, replay
from turnfold.sessions.held.pool import Pool
from turnfold.sessions.log.documents import documents_of
from turnfold.sessions.log.entries import encode
from turnfold.sessions.log.transcript import Transcript
from turnfold.stores.base import Change, Key

_FORMAT, _VERSION = "turnfold sessions", 1


def export_lines(pool: Pool, keys: Iterable[Key]) -> Iterator[str]:
    yield encode({"format": _FORMAT, "version": _VERSION}) + "\n"
    for key in keys:
        if records := pool.store.read_log(key).records:
            name = encode({"user": key.user or None, "session": key.session})
            yield f'{name[:-1]},"records":[{",".join(records)}]}}\n'


def import_lines(pool: Pool, lines: Iterable[str]) -> int:
    """Each session goes in whole or not at all, and importing it again changes nothing. Returns how many were new."""
    count, has_header = 0, False
    for number, line in enumerate(lines, 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            data = _parsed(line)
            count += has_header and _import_session(pool, data)
            has_header = has_header or _is_header(data)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if not has_header:
        raise InputError("it is empty, and so not an export of turnfold's sessions")
    return count


def whole_session(pool: Pool, key: Key, records: Sequence[str]) -> Change:
    """The records, with all that a store keeps beside them."""
    transcript = Transcript(pool.policy)
    replay(transcript, records, key)
    for thread in transcript.threads.values():
        thread.conversation()
    nodes = [node for thread in transcript.threads.values() for node in thread.path] if key.user else []
    masker = Masker(key_for(pool.secret, key), transcript.values)
    return Change(records, documents=documents_of(transcript, nodes, masker), values=transcript.values)


def _parsed(line: str) -> dict[str, Any]:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON, or is cut short: {error}") from None
    if not isinstance(data, dict):
        raise InputError("it is not an export of turnfold's sessions")
    return data


def _is_header(data: dict[str, Any]) -> bool:
    if data.get("format") != _FORMAT:
        raise InputError("it is not an export of turnfold's sessions")
    if data.get("version") != _VERSION:
        raise InputError(f"its format is {data.get('version')!r}, and this release of turnfold reads {_VERSION}")
    return True


def _import_session(pool: Pool, data: dict[str, Any]) -> bool:
    if "format" in data:
        return not _is_header(data)  # Exports may be joined end to end.
    key = key_of(data.get("session"), data.get("user"))
    if not isinstance(data.get("records"), list):
        raise InputError("it has no list of records")
    records, reading = [encode(plain(entry)) for entry in data["records"]], pool.store.read_log(key)
    if list(reading.records[: len(records)]) == records:
        return False
    try:
        change = whole_session(pool, key, records)
    except StoreError as error:
        raise InputError(str(error)) from None
    if reading.records or not pool.store.commit(key, reading.position, change):
        raise InputError(f"session {key.session!r} is already in the store with another log; erase it first")
    return True
