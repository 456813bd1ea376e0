"""What each item is worth at a fold: the tagger's judgement, what became of it, and how present it still is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from math import log2

from turnfold.memory.focus import Focus
from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.references import in_play
from turnfold.memory.talk.wording import stand_in
from turnfold.recognize.tagger import VALUE
from turnfold.text.terms import terms

# (what the clause is worth without values, what each new value in it is worth)
_USER = {
    "want": (0.8, 1.0),
    "fact": (0.4, 1.0),
    "fix": (0.4, 1.2),
    "drop": (0.9, 0.3),
    "will": (0.35, 0.8),
    "feel": (0.35, 0.3),
    "ask": (0.03, 0.8),
    "yes": (0.0, 0.9),
    "no": (0.0, 0.4),
}
_ASSISTANT = {
    "done": (0.4, 1.1),
    "fail": (0.4, 0.4),
    "will": (0.3, 0.9),
    "fact": (0.2, 0.8),
    "fix": (0.2, 1.0),
    "drop": (0.3, 0.2),
    "offer": (0.08, 0.7),
    "ask": (0.0, 0.1),
}
_OFFER_STATUS = {"accepted": 1.4, "declined": 0.12, "": 1.0}
_BOUND_ANSWER = 0.25
_OPEN_QUESTION = 0.8
_SAID_ELSEWHERE = 0.45
_HEARTBEAT_REPEATS = 4
_FORGOTTEN = 0.75
_CLOSE_IN_MEANING = 0.6
_MOST_LASTING = 150
_RECENCY_TURNS = 60


@dataclass(slots=True)
class Candidate:
    item: Item
    worth: float = 0.0
    omitted: set[int] = field(default_factory=set)
    """Values that another item on its line already gives."""
    extras: set[int] = field(default_factory=set)
    """Members of a list that nobody picked: shown only if there is room to spare."""


def rank(ledger: Ledger, focus: Focus, room: int) -> list[Candidate]:
    """The folded items that could be shown, in order."""
    recent = [message for message in focus.tail[-6:] if message.role in ("user", "assistant")]
    recent_terms = {term for message in recent for term in terms(message.text[:1000])}
    present = set(in_play(ledger, recent, focus.policy.tracked_entities)) if focus.policy.uses("references") else set()
    items = _pool(ledger, focus, room, recent_terms, present)
    candidates = [Candidate(item) for item in items if not _is_stale(ledger, item)]
    _price(ledger, candidates, focus)
    forgotten = _forgotten(candidates, focus, recent_terms) if focus.policy.uses("forgetting") else set()
    for candidate in candidates:
        item = candidate.item
        candidate.worth *= _importance(item, focus) * (_FORGOTTEN if item.id in forgotten else 1)
        candidate.worth *= 1.5 if item.id in present else 1
    return candidates


def _pool(ledger: Ledger, focus: Focus, room: int, recent_terms: set[str], present: set[int]) -> list[Item]:
    """A fold looks at a bounded number of items, however long the history: the latest, the lasting, the woken."""
    end = len(ledger.items)
    while end and ledger.items[end - 1].message.index >= focus.upto:
        end -= 1
    woken = {at for term in recent_terms for at in ledger.items_by_term.get(term, [])[-2:]}
    latest = range(max(end - 100 - room // 4, 0), end)
    places = {*latest, *ledger.lasting[-_MOST_LASTING:], *ledger.personal[-_MOST_LASTING:], *woken, *present}
    return [ledger.items[at] for at in sorted(places) if at < end and ledger.items[at].kind != "rule"]


def _is_stale(ledger: Ledger, item: Item) -> bool:
    values = ledger.values_of(item)
    if values and item.kind != "want" and all(value.replaced_by is not None for value in values):
        return True
    mark = item.fingerprint
    return bool(mark) and len(ledger.messages_by_text[mark]) >= _HEARTBEAT_REPEATS and not (item.by_user and values)


def _price(ledger: Ledger, candidates: Sequence[Candidate], focus: Focus) -> None:
    """Give each value's worth to the first item on its line that can carry it."""
    mentions = Counter(span.normal for candidate in candidates for span in candidate.item.clause.spans)
    last_offer = {c.item.topic: c.item.message for c in candidates if c.item.kind == "offer" and c.item.values}
    shown: dict[int, list[str]] = {}
    anywhere: set[str] = set()
    sayings: set[tuple[int, frozenset[str]]] = set()
    subjects: dict[int, str] = {}
    for candidate in candidates:
        item = candidate.item
        base, each = (_USER if item.by_user else _ASSISTANT).get(item.kind, (0.3, 0.8))
        sureness = item.clause.matters
        if item.kind == "offer":
            passed_over = not item.status and last_offer.get(item.topic, item.message) is not item.message
            sureness *= _OFFER_STATUS[item.status] * (0.6 if passed_over else 1)
        elif item.question is not None and item.kind in ("yes", "no"):
            base = _BOUND_ANSWER
        elif item.kind == "ask" and item.message.index == focus.upto - 1:
            base = _OPEN_QUESTION
        line, gains = shown.setdefault(item.topic, []), 0.0
        for at, value in zip(item.values, ledger.values_of(item), strict=True):
            name = (stand_in(ledger, value) or value).span.normal
            if value.replaced_by is not None and not stand_in(ledger, value):
                continue
            if _is_given(name, value, line):
                if not _changes_subject(value, item, subjects):
                    candidate.omitted.add(at)
            elif value.is_option and mentions[name] == 1:
                candidate.extras.add(at)
            else:
                repeats = 1 + 0.15 * min(mentions[name] - 1, 3)
                gains += each * repeats * (_SAID_ELSEWHERE if name in anywhere else 1)
                if sureness * each > 0.35:
                    line.append(name)
                    anywhere.add(name)
            if value.span.type == "text" and not value.span.attribute and at not in candidate.extras:
                subjects[item.topic] = name
        if candidate.extras and not gains:
            gains = 0.4 * each / len(candidate.extras) ** 0.5
            candidate.extras.remove(min(candidate.extras))
        saying = (item.topic, item.clause.terms)
        if item.values and not gains and item.kind not in ("want", "drop", "fail"):
            base *= 0.6 if item.kind == "done" else 0.1
        if not gains and (
            saying in sayings or not (item.clause.terms or item.question is not None or item.kind == "drop")
        ):
            base *= 0.1
        sayings.add(saying)
        candidate.worth = sureness * (base * (0.5 if gains else 1) + gains)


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
    density = sum(role >= VALUE for role in clause.roles) / len(clause.roles)
    recency = 1 / (1 + (focus.tail[-1].turn - item.message.turn) / _RECENCY_TURNS)
    mix = (
        policy.entity_weight * density + policy.entropy_weight * _entropy(clause.text) + policy.recency_weight * recency
    )
    lasting = 1.3 if item.personal or (item.kind == "want" and not item.status) else 1
    return (0.5 + mix) * lasting * (1 if item.personal else recency**0.5)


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
