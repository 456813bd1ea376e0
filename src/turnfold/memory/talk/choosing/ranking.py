"""Which items a fold weighs, and how much importance, references and forgetting add to or take from their price."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from heapq import nlargest
from math import log2, sqrt

from turnfold.memory.focus import Focus
from turnfold.memory.talk.choosing.pricing import Candidate, price
from turnfold.memory.talk.choosing.references import in_play
from turnfold.memory.talk.items import Item, Ledger
from turnfold.text.terms import terms

_FORGOTTEN = 0.85
_IN_PLAY = 1.3
_PERSONAL = 1.1
_CLOSE_IN_MEANING = 0.6
_MOST_LASTING = 150
_SMALLEST_POOL = 140
_TOKENS_AN_ITEM = 7
_RECENCY_TURNS = 60


def rank(ledger: Ledger, focus: Focus, room: int) -> list[Candidate]:
    """The folded items that could be shown, in order."""
    recent = [message for message in focus.tail[-6:] if message.role in ("user", "assistant")]
    recent_terms = {term for message in recent for term in terms(message.text[:1000])}
    present = set(in_play(ledger, recent, focus.policy.tracked_entities)) if focus.policy.uses("references") else set()
    items = _pool(ledger, focus, room, recent_terms, present)
    items = [item for item in items if not is_stale(ledger, item)]
    candidates = price(ledger, items, focus.upto - 1) if items else []
    forgotten = _forgotten(candidates, focus, recent_terms) if focus.policy.uses("forgetting") else set()
    for candidate in candidates:
        item = candidate.item
        candidate.worth *= _importance(item, focus) * (_FORGOTTEN if item.id in forgotten else 1)
        candidate.worth *= _IN_PLAY if item.id in present else 1
    return candidates


def _pool(ledger: Ledger, focus: Focus, room: int, recent_terms: set[str], present: set[int]) -> list[Item]:
    """A fold looks at a bounded number of items, however long the history: the latest, the lasting, the woken."""
    end = len(ledger.items)
    while end and ledger.items[end - 1].message.index >= focus.upto:
        end -= 1
    woken = {at for term in recent_terms for at in ledger.items_by_term.get(term, [])[-2:]}
    latest = range(max(end - 200 - room // 4, 0), end)
    places = {*latest, *ledger.lasting[-_MOST_LASTING:], *ledger.personal[-_MOST_LASTING:], *woken, *present}
    items = [ledger.items[at] for at in sorted(places) if at < end and ledger.items[at].kind != "rule"]
    if len(items) <= (most := max(_SMALLEST_POOL, room // _TOKENS_AN_ITEM)):
        return items

    def promise(item: Item) -> float:
        clause, is_current = item.clause, item.id in woken or item.id in present
        return clause.matters * (0.3 + clause.needed + 0.5 * is_current) * _endurance(item, focus)

    return sorted(nlargest(most, items, key=promise), key=lambda item: item.id)


def is_stale(ledger: Ledger, item: Item) -> bool:
    values = ledger.values_of(item)
    if values and item.kind != "want" and all(value.replaced_by is not None for value in values):
        return True
    return item.status == "replaced" or ledger.is_heartbeat(item)


def _importance(item: Item, focus: Focus) -> float:
    policy, clause = focus.policy, item.clause
    density = sum(span.end - span.start for span in clause.spans) / len(clause.words)
    mix = policy.entity_weight * density + policy.entropy_weight * _entropy(clause.text)
    return (0.5 + mix + policy.recency_weight * _recency(item, focus)) * _endurance(item, focus)


def _recency(item: Item, focus: Focus) -> float:
    return 1 / (1 + (focus.tail[-1].turn - item.message.turn) / _RECENCY_TURNS)


def _endurance(item: Item, focus: Focus) -> float:
    """What users say about themselves does not fade; the rest does, slowly."""
    return _PERSONAL if item.personal or item.may_bind else sqrt(_recency(item, focus))


def _entropy(text: str) -> float:
    """Shannon entropy of the characters, scaled to 0-1: five bits is about as varied as a clause gets."""
    counts = Counter(text).values()
    return min(1.0, (log2(len(text)) - sum(count * log2(count) for count in counts) / len(text)) / 5) if text else 0


def _forgotten(candidates: Sequence[Candidate], focus: Focus, recent_terms: set[str]) -> set[int]:
    """Items that nothing has touched for a while, unless they are close in meaning to the recent turns."""
    policy, now = focus.policy, focus.tail[-1]
    too_old = timedelta(days=policy.forget_after_days)
    idle = [
        item
        for item in (candidate.item for candidate in candidates)
        if now.turn - item.message.turn > policy.forget_after_turns
        or (now.time and item.message.time and now.time - item.message.time >= too_old)
    ]
    idle = [item for item in idle if recent_terms.isdisjoint(item.clause.all_terms)]
    if policy.embedder and idle and focus.request:
        from turnfold.semantic import load_embedder

        vectors = load_embedder(policy.embedder).embed([focus.request.text, *(item.clause.text for item in idle)])
        idle = [
            item for item, cosine in zip(idle, vectors[1:] @ vectors[0], strict=True) if cosine <= _CLOSE_IN_MEANING
        ]
    return {item.id for item in idle}
