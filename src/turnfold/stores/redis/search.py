"""Search across a user's sessions. Redis indexes the warm ones and the archive all, and one ranking serves both."""

import json
import logging
from collections import Counter
from collections.abc import Collection, Sequence
from math import log

from turnfold.errors import StoreError
from turnfold.stores.archive.index import Archive
from turnfold.stores.base import Change, Hit, Key, user_tokens
from turnfold.stores.redis import keys
from turnfold.stores.redis.connection import Connection

_SPARE_CANDIDATES = 20
_RECORD_DIGITS = 10
_ASSUMED_DOCUMENTS = 1000
_K1, _B = 1.2, 0.75

_log = logging.getLogger("turnfold")

Parts = list[list[str]]
"""A record's documents: of each, its tokens with spaces between them, and its body."""


def stored_passages(user: str, change: Change) -> dict[int, str]:
    """By record: a line of its distinct tokens for the scripts, then its parts. An unlisted one has none of either."""
    records: dict[int, Parts] = {record: [] for record in change.unlisted}
    for document in sorted(change.documents, key=lambda document: document.part):
        records.setdefault(document.record, []).append([" ".join(user_tokens(user, document.terms)), document.body])
    return {
        record: f"{' '.join(set(tokens_in(parts).split()))}\n{json.dumps(parts, ensure_ascii=False)}"
        for record, parts in records.items()
    }


def parts_in(stored: bytes) -> Parts:
    parts: Parts = json.loads(stored.partition(b"\n")[2])
    return parts


def tokens_in(parts: Parts) -> str:
    return " ".join(tokens for tokens, _ in parts)


def search(redis: Connection, archive: Archive | None, asker: Key, terms: Sequence[str], limit: int) -> list[Hit]:
    id, tokens = keys.id_of(asker), list(dict.fromkeys(user_tokens(asker.user, terms)))
    wanted = limit + _SPARE_CANDIDATES
    # Redis comes first: a session that leaves it meanwhile is then found in the archive.
    own, has_cold, described = redis.on_session("candidates", id, wanted, " ".join(tokens))
    archived: dict[bytes, Parts] = {}
    try:
        for each in archive.passages(tokens, wanted, own.decode()) if archive and has_cold and tokens else ():
            archived[f"{each['generation']}{each['record']:0{_RECORD_DIGITS}}".encode()] = each["parts"]
    except StoreError as error:
        _log.warning("a search left out what is archived: %s", error)
    if archived:
        described = redis.on_session("describe", id, b" ".join(archived)) + described
    # What Redis holds is newer than the archive's copy, and what it cannot name has been erased.
    found = {
        place: (session.decode(), parts_in(stored) if stored else archived[place])
        for place, session, stored in described
        if session
    }
    return _ranked(found, tokens)[:limit]


def _ranked(found: dict[bytes, tuple[str, Parts]], wanted: Collection[str]) -> list[Hit]:
    """BM25 among the candidates, since the scores of two indexes do not compare. Of equals, the newer comes first."""
    documents = [
        (session, int(place[-_RECORD_DIGITS:]), body, Counter(tokens.split()))
        for place, (session, parts) in sorted(found.items(), reverse=True)
        for tokens, body in reversed(parts)
    ]
    holders = Counter(token for *_, counts in documents for token in counts.keys() & wanted)
    rarities = {token: log(1 + _ASSUMED_DOCUMENTS / (count + 0.5)) for token, count in sorted(holders.items())}
    usual_length = sum(counts.total() for *_, counts in documents) / max(len(documents), 1) or 1
    hits = []
    for session, record, body, counts in documents:
        damping = _K1 * (1 - _B + _B * counts.total() / usual_length)
        matches = ((rarity, counts[token]) for token, rarity in rarities.items() if token in counts)
        if score := sum(rarity * count * (_K1 + 1) / (count + damping) for rarity, count in matches):
            hits.append(Hit(session, record, body, score))
    return sorted(hits, key=lambda hit: -hit.score)
