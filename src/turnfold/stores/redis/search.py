"""Search across a user's sessions. Redis indexes what the archive lacks, and one ranking serves both."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from math import log
from typing import Any

from turnfold.errors import StoreError
from turnfold.stores.archive.index import Archive
from turnfold.stores.base import Change, Hit, Key, user_tokens
from turnfold.stores.redis import keys
from turnfold.stores.redis.connection import Connection

_POSTINGS_READ = 200
"""For each term, the newest this many: a commoner term says little."""
_SPARE_CANDIDATES = 40
_ASSUMED_DOCUMENTS = 1000
_K1, _B = 1.2, 0.75

_log = logging.getLogger("turnfold")

Parts = list[list[str]]
"""A record's documents: of each, its tokens with spaces between them, and its body."""
_Place = tuple[str, int]
"""A generation and a record."""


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
    if not tokens:
        return []
    count, own = redis.call_all(
        [("HLEN", keys.of_owner(id, "generations")), ("HGET", keys.of_session(id, "head"), "generation")]
    )
    if count <= bool(own):
        return []
    own, wanted = (own or b"").decode(), limit + _SPARE_CANDIDATES
    # Redis comes first: a record that moves to the archive meanwhile is then found there.
    found = _current(redis, id, {place: [] for place in _posted(redis, id, tokens, own, wanted)})
    try:
        archived = archive.passages(tokens, wanted, own) if archive else []
    except StoreError as error:
        _log.warning("a search left out what is archived: %s", error)
    else:
        found |= _current(redis, id, {(each["generation"], each["record"]): each["parts"] for each in archived})
    return _ranked(found, tokens)[:limit]


def _posted(redis: Connection, id: str, tokens: Sequence[str], own: str, limit: int) -> list[_Place]:
    """A posting is a token, a generation and a record. Generations sort by age, and the asker's is stepped over."""
    ranges = [(f"({own}~", "(~"), ("[", f"({own}")] if own else [("[", "(~")]
    replies = redis.call_all(
        ("ZREVRANGEBYLEX", keys.of_owner(id, "postings"), *ends, "LIMIT", 0, _POSTINGS_READ)
        for token in tokens
        for ends in ([end[0] + token + end[1:] for end in (high, low)] for low, high in ranges)
    )
    postings, width = [posting.decode() for reply in replies for posting in reply], len(tokens[0])
    counts, scores = Counter(posting[:width] for posting in postings), defaultdict[_Place, float](float)
    for posting in postings:
        scores[posting[width:-10], int(posting[-10:])] += _rarity(counts[posting[:width]])
    return sorted(scores, key=lambda place: (scores[place], place), reverse=True)[:limit]


def _current(redis: Connection, id: str, found: dict[_Place, Parts]) -> dict[_Place, tuple[str, Parts]]:
    """Each with its session's name. What was erased is left out, and what Redis holds is newer than the archive's."""
    generations = list({generation for generation, _ in found})
    ids = redis.call("HMGET", keys.of_owner(id, "generations"), *generations) if found else []
    sessions = {generation: each.decode() for generation, each in zip(generations, ids, strict=True) if each}
    places = [place for place in found if place[0] in sessions]
    replies = redis.call_all(
        [("HGET", keys.of_session(session, "head"), "session") for session in sessions.values()]
        + [("HGET", keys.of_session(sessions[generation], "passages"), record) for generation, record in places]
    )
    names: dict[str, Any] = dict(zip(sessions, replies, strict=False))
    return {
        place: (names[place[0]].decode(), parts_in(stored) if stored else found[place])
        for place, stored in zip(places, replies[len(sessions) :], strict=True)
        if names[place[0]]
    }


def _ranked(found: dict[_Place, tuple[str, Parts]], wanted: Collection[str]) -> list[Hit]:
    """BM25 among the candidates, since the scores of two indexes do not compare. Of equals, the newer comes first."""
    documents = [
        (session, record, body, Counter(tokens.split()))
        for (_, record), (session, parts) in sorted(found.items(), reverse=True)
        for tokens, body in reversed(parts)
    ]
    rarities = {token: _rarity(sum(token in counts for *_, counts in documents)) for token in wanted}
    usual_length = sum(counts.total() for *_, counts in documents) / max(len(documents), 1) or 1
    hits = []
    for session, record, body, counts in documents:
        damping = _K1 * (1 - _B + _B * counts.total() / usual_length)
        score = sum(rarities[token] * counts[token] * (_K1 + 1) / (counts[token] + damping) for token in wanted)
        hits += [Hit(session, record, body, score)] if score else []
    return sorted(hits, key=lambda hit: -hit.score)


def _rarity(documents: int) -> float:
    return log(1 + _ASSUMED_DOCUMENTS / (documents + 0.5))
