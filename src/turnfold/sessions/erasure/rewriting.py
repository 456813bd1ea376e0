"""Erases sessions and facts from the store, from what other sessions made of them, and from this process."""

import json
import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial

from turnfold.collector import collector_paused
from turnfold.errors import InputError
from turnfold.formats import CHAT, detect
from turnfold.formats.decode import Codec
from turnfold.messages import Raw
from turnfold.pipeline.stateless import CACHE
from turnfold.privacy.masks import Masker
from turnfold.privacy.recent import clear_recent
from turnfold.recall.tool import TOOL_NAME
from turnfold.records import Fact
from turnfold.semantic import clear_vectors
from turnfold.sessions.erasure.redactor import Redactor
from turnfold.sessions.erasure.words import words_to_erase
from turnfold.sessions.held.draft import pin_entry, private_fields
from turnfold.sessions.held.live import key_for
from turnfold.sessions.held.pool import POOLS, Pool
from turnfold.sessions.log.entries import ERASED, Entry, encode
from turnfold.sessions.sharing.recall import erasure_mark
from turnfold.sessions.transfer import whole_session
from turnfold.stores.base import Change, Key

_REF = re.compile(r"m[0-9a-f]{10}")

_Edit = Callable[[list[Entry]], list[Entry]]


def erase_sessions(pool: Pool, keys: Sequence[Key], *, idle_since: float | None = None) -> int:
    """With `idle_since` they are past their retention: one that was added to meanwhile stays, and none leaves marks."""
    erasure = _Erasure(pool)

    def nothing(entries: list[Entry]) -> list[Entry]:
        return entries if idle_since and entries[-1]["at"] > idle_since else []

    count = sum(erasure.rewrite(key, nothing) for key in keys)
    for user in {key.user for key in keys} - {""}:
        for listing in pool.store.sessions(user):
            erasure.rewrite(listing.key, lambda entries: _without_quotes(entries, erasure.refs), only_with=TOOL_NAME)
    erasure.finish(keys, leaves_marks=not idle_since)
    return count


@collector_paused()
def erase_fact(pool: Pool, keys: Sequence[Key], fact: Fact | str) -> int:
    erasure, redactor = _Erasure(pool), Redactor(words_to_erase(pool, keys, fact))
    count = sum(erasure.rewrite(key, lambda entries: _redacted(entries, redactor)) for key in keys)
    erasure.finish(keys)
    return count


class _Erasure:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.refs: set[str] = set()
        self._marks: set[str] = set()

    def rewrite(self, key: Key, edit: _Edit, only_with: str = "") -> int:
        """Replace a session's log with an edit of it. Returns how many of its messages and pins changed or went."""
        store, mask_key = self._pool.store, key_for(self._pool.secret, key)
        while True:
            reading = store.read_log(key)
            if not any(only_with in record for record in reading.records):
                return 0
            before = [json.loads(record) for record in reading.records]
            if (after := edit(before)) == before:
                return 0
            changed = [old for at, old in enumerate(before) if not after or after[at] != old]
            records = [encode(entry) for entry in _masked_anew(before, after, mask_key)]
            if store.replace(key, reading.position, whole_session(self._pool, key, records) if after else Change()):
                break
        refs = set(self._refs_of(changed))
        self.refs |= refs
        self._marks |= {erasure_mark(ref, mask_key) for ref in refs}
        return sum(entry["kind"] in ("message", "prompt", "pin") for entry in changed)

    def finish(self, keys: Collection[Key], *, leaves_marks: bool = True) -> None:
        users, erased = {key.user for key in keys} - {""}, set(keys)
        try:
            self._pool.store.scrub(users, self._marks if leaves_marks else ())
        finally:
            for pool in list(POOLS):
                pool.drop(lambda key: key in erased or key.user in users)
            _clear_caches()

    def _refs_of(self, entries: Iterable[Entry]) -> Iterable[str]:
        for entry in entries:
            for raw in (entry[form] for form in ("message", "masked") if entry["kind"] == "message" and form in entry):
                with suppress(InputError):
                    yield Codec(detect([raw]) or CHAT, self._pool.policy).decode(raw, 0).ref


def _redacted(entries: list[Entry], redactor: Redactor) -> list[Entry]:
    edited = []
    for entry in entries:
        new = dict(entry)
        if "message" in entry:
            new["message"] = redactor.message(entry["message"])
        elif "text" in entry:
            new["text"] = redactor.text(entry["text"])
        elif "values" in entry:
            new["values"] = {mask: value for mask, value in entry["values"].items() if redactor.text(value) == value}
        edited.append(new)
    return edited


def _without_quotes(entries: list[Entry], refs: set[str]) -> list[Entry]:
    """The recall tool's results may quote a session that is now erased."""
    asked: dict[str, str] = {}
    edited = []
    for entry in entries:
        raw: Raw | None = entry.get("message")
        quotes = set()
        for part in (wire := detect([raw]) or CHAT).parts(raw) if raw else ():
            if part.kind == "call":
                asked[part.id] = part.text if part.name == TOOL_NAME else ""
            elif (
                part.kind == "result"
                and asked.get(part.id)
                and refs.intersection(_REF.findall(asked[part.id] + part.text))
            ):
                quotes.add(part.text)
        if raw and quotes:
            entry = entry | {"message": wire.rewrite(raw, partial(_erased_if_among, quotes))}
        edited.append(entry)
    return edited


def _erased_if_among(texts: set[str], kind: str, text: str) -> str:
    return ERASED if kind == "result" and text in texts else text


def _masked_anew(before: list[Entry], after: list[Entry], key: bytes) -> Iterable[Entry]:
    """An edited record's masked form, values and secrets are made again from what is left of it."""
    for old, new in zip(before, after, strict=False):
        masker = Masker(key, old.get("values"))
        if new == old or new["kind"] in ("values", "unpin"):
            yield new
        elif new["kind"] == "pin":
            yield pin_entry(new["text"], masker) | {"at": new["at"]}
        else:
            kept = {name: value for name, value in new.items() if name not in ("masked", "values", "secrets")}
            previous = after[new["parent"]]["message"] if "parent" in new else None
            yield kept | private_fields(new["message"], previous, masker) | {"erased": True}


def _clear_caches() -> None:
    """A bounded function cache holds users' words; an unbounded one holds what the package loaded."""
    CACHE.clear()
    clear_recent()
    clear_vectors()
    re.purge()
    for name, module in list(sys.modules.items()):
        for member in list(vars(module).values()) if name.startswith("turnfold.") else ():
            if hasattr(member, "cache_parameters") and member.cache_parameters()["maxsize"]:
                member.cache_clear()
