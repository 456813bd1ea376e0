"""What each item is worth at a fold: the tagger's judgement, what became of it, and how present it still is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from heapq import nlargest
from math import log2, sqrt

from turnfold.memory.focus import Focus
from turnfold.memory.talk.evidence import describe
from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.references import in_play
from turnfold.memory.talk.scorers import odds
from turnfold.memory.talk.wording import stand_in
from turnfold.text.terms import terms

_LEAST = {"want": 0.35, "drop": 0.5, "feel": 0.3, "fail": 0.25, "done": 0.25, "will": 0.2, "fix": 0.2, "fact": 0.1}
"""What a clause's own words are worth at least, if it surely matters. The ranker has only learned what gets asked
about; a reader also needs to know what was wanted and how it ended."""
_LEAST_FOR_A_VALUE = 0.1
_WORTH_SAYING = 0.3
_OWN_WORDS = 0.06
_SHORT_VALUE = 5
_HEADLINE = 0.25
_OPEN_QUESTION = 0.6
_AS_GOOD_A_HOME = 0.5
_SPARE = 0.2
_SAID_ELSEWHERE = 0.3
_FORGOTTEN = 0.85
_IN_PLAY = 1.3
_PERSONAL = 1.1
_CLOSE_IN_MEANING = 0.6
_MOST_LASTING = 150
_SMALLEST_POOL = 140
_TOKENS_AN_ITEM = 7
_RECENCY_TURNS = 60


@dataclass(slots=True)
class Candidate:
    item: Item
    worth: float = 0.0
    omitted: set[int] = field(default_factory=set)
    """Values that another item on its line already gives."""
    extras: set[int] = field(default_factory=set)
    """Unlikely to be needed, like the members of a list that nobody picked: shown only if there is room to spare."""


def rank(ledger: Ledger, focus: Focus, room: int) -> list[Candidate]:
    """The folded items that could be shown, in order."""
    recent = [message for message in focus.tail[-6:] if message.role in ("user", "assistant")]
    recent_terms = {term for message in recent for term in terms(message.text[:1000])}
    present = set(in_play(ledger, recent, focus.policy.tracked_entities)) if focus.policy.uses("references") else set()
    items = _pool(ledger, focus, room, recent_terms, present)
    candidates = [Candidate(item) for item in items if not is_stale(ledger, item)]
    if not candidates:
        return []
    _price(ledger, candidates, focus)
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


def chances(ledger: Ledger, items: Sequence[Item]) -> dict[tuple[int, int | None], float]:
    """That each item's words, and each value, will be needed."""
    units, features = describe(ledger, items)
    scores = odds("ranker", features)
    return {(item.id, at): p for (item, at), p in zip(units, (scores / (1 + scores)).tolist(), strict=True)}


def _price(ledger: Ledger, candidates: Sequence[Candidate], focus: Focus) -> None:
    """Give each value's worth to the first item on its line that is a good home for it."""
    chance = chances(ledger, [candidate.item for candidate in candidates])
    best: dict[tuple[int, str], float] = {}
    for (place, at), p in chance.items():
        if at is not None:
            key = (ledger.items[place].topic, ledger.values[at].span.normal)
            best[key] = max(best.get(key, 0), p)
    shown: dict[int, list[str]] = {}
    anywhere: set[str] = set()
    verbatim: set[str] = set()
    sayings: dict[int, list[frozenset[str]]] = {}
    subjects: dict[int, str] = {}
    for candidate in candidates:
        item = candidate.item
        line, gains = shown.setdefault(item.topic, []), {}
        for at, value in zip(item.values, ledger.values_of(item), strict=True):
            if value.replaced_by is not None and not stand_in(ledger, value):
                continue
            name = ledger.latest(value).span.normal
            own, most = chance[item.id, at], best[item.topic, value.span.normal]
            own, most = (
                max(p, _LEAST_FOR_A_VALUE * item.clause.matters / (1 + 2 * value.is_option)) for p in (own, most)
            )
            most = 1.0 if value.replaced_by is not None or item.carried else most
            if _is_given(name, value, line):
                # A short value costs little to repeat, and its clause reads badly without it.
                if len(value.span.text.encode()) > _SHORT_VALUE and not _changes_subject(value, item, subjects):
                    candidate.omitted.add(at)
            elif own >= _AS_GOOD_A_HOME * most or most == 1.0:
                gains[at] = most * (_SAID_ELSEWHERE if name in anywhere else 1)
                if most > _SPARE:
                    line.append(name)
                    anywhere.add(name)
            else:
                gains[at] = 0.0
            if value.span.type == "text" and not value.span.attribute and not value.is_option:
                subjects[item.topic] = name
        top = max(gains.values(), default=0)
        candidate.extras = {at for at, gain in gains.items() if gain < min(_SPARE, top) and not item.by_user}
        words = max(chance[item.id, None], _LEAST.get(item.kind, 0) * item.clause.matters**2)
        words = max(words, item.clause.binds)
        if item.kind == "ask" and item.message.index == focus.upto - 1:
            words = _OPEN_QUESTION
        said, about = sayings.setdefault(item.topic, []), ledger.terms_of(item)
        if not item.carried and item.kind != "drop" and any(about <= earlier for earlier in (frozenset(), *said[-12:])):
            words *= 0.3 if item.kind in ("done", "fail") else 0.1
        if item.values and not gains and item.kind in ("fact", "offer", "ask", "yes") and not item.may_bind:
            words *= 0.3
        if not gains and item.clause.matters < _WORTH_SAYING and not item.may_bind:
            words = 0.0
        candidate.worth = sum(gains.values()) + words * (0.5 if gains else 1)
        if item.by_user and item.kind != "ask" and len(item.clause.terms | item.clause.value_terms) > 1:
            # Where the tagger is unsure and there is room, the user's own clause is the safe thing to keep.
            candidate.worth = max(candidate.worth, _OWN_WORDS * (1 + item.clause.matters))
        if item.question is None and item.kind in ("fact", "want", "ask", "feel"):
            candidate.worth *= item.clause.text not in verbatim
            verbatim.add(item.clause.text)
        if candidate.worth > _SPARE:
            said.append(about | item.clause.value_terms)
    # A line of details needs the request that it is about.
    by_id = {candidate.item.id: candidate for candidate in candidates}
    for candidate in candidates:
        if (want := ledger.topics[candidate.item.topic].want) is not None and want in by_id:
            by_id[want].worth = max(by_id[want].worth, _HEADLINE * candidate.worth)


def _is_given(name: str, value: Value, line: list[str]) -> bool:
    if value.span.type == "number" and not value.span.unit and len(name) < 4:
        # Small numbers recur by chance, so only an echo of the latest ones counts.
        return name in line[-4:]
    return any(name == other or (len(name) > 2 and name in other and value.span.type == "text") for other in line)


def _changes_subject(value: Value, item: Item, subjects: dict[int, str]) -> bool:
    """A repeated name stays where it says whose the next value is."""
    opens = value.span.type == "text" and value.span.start <= 1 and len(item.values) > 1 and item.kind == "fact"
    return opens and subjects.get(item.topic) != value.span.normal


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
    idle = [item for item in idle if recent_terms.isdisjoint(item.clause.terms | item.clause.value_terms)]
    if policy.embedder and idle and focus.request:
        from turnfold.semantic import load_embedder

        vectors = load_embedder(policy.embedder).embed([focus.request.text, *(item.clause.text for item in idle)])
        idle = [
            item for item, cosine in zip(idle, vectors[1:] @ vectors[0], strict=True) if cosine <= _CLOSE_IN_MEANING
        ]
    return {item.id for item in idle}
