"""Tracks how each request and rule ends. A wrong status is worse than none, so where it is unclear nothing is set."""

from collections.abc import Sequence

from turnfold.memory.talk.items import Item, Ledger
from turnfold.memory.talk.reading.topics import LOOK_BACK, raised_together
from turnfold.messages import Message
from turnfold.recognize import lexicon
from turnfold.recognize.clause import Clause
from turnfold.recognize.values import MEASURES
from turnfold.text.terms import is_han

_SURE = 0.5
_PLAINLY_A_REPORT = 0.75
_MOST_RULES = 200
_MOST_REQUESTS = 6
_MERE_NOD = 60
_BARE_REPORT, _LATEST = 3, 12


def settle(ledger: Ledger, item: Item) -> None:
    """Let a report or a withdrawal set the status of what it is about."""
    is_sure = item.clause.matters >= _SURE or (item.kind == "drop" and lexicon.WITHDRAWAL.search(item.clause.text))
    if target := _lifted(ledger, item) or (_withdrawn(ledger, item) if is_sure and item.kind == "drop" else None):
        _set_status(ledger, target, "withdrawn", item)
        item.withdraws, item.topic = target.id, item.topic if item.is_request else target.topic
        item.clause.matters = max(item.clause.matters, _SURE)
    if target or not is_sure:
        return
    want = ledger.topics[item.topic].want
    if want is None or item.kind not in ("done", "fail") or item.clause.kind_chance < _PLAINLY_A_REPORT:
        return
    wishes = [other for other in ledger.items[want : want + 8] if other.topic == item.topic and other.is_request]
    if not wishes or (item.kind == "fail" and lexicon.YET.search(item.clause.text)):
        return
    request = max(wishes, key=lambda wish: len(wish.subject_terms & item.subject_terms))
    is_about_it = _is_about(request, item) or (len(wishes) == 1 and _answers_directly(ledger, request, item))
    if is_about_it and request.is_surely_request and request.status != "withdrawn":
        if item.kind == "fail":
            _set_status(ledger, request, "failed", item)
        elif _fulfils(request, item):
            _set_status(ledger, request, "done", item)


def note_reply(ledger: Ledger, reply: Message, clauses: Sequence[Clause]) -> None:
    """An essay or a piece of code answers a request without reporting anything."""
    says_something = clauses or len(reply.text.encode()) > _MERE_NOD
    waits = any(clause.kind in ("ask", "will") for clause in clauses)
    if says_something and (not waits or lexicon.REFUSAL.search(clauses[0].text)):
        note_taken_up(ledger, reply.turn)


def note_taken_up(ledger: Ledger, turn: int) -> None:
    """The requests of that turn are being seen to. Without a report on them, "open" would be a guess."""
    for topic in ledger.topics[-_MOST_REQUESTS:]:
        if topic.want is not None and ledger.items[topic.want].message.turn == turn and not topic.answered:
            ledger.journal.set(topic, "answered", True)


def _is_about(request: Item, report: Item) -> bool:
    """One word in common is enough only where it is much of what either says."""
    asked, told = request.subject_terms, report.subject_terms
    is_prompt = report.message.turn - request.message.turn <= 1
    # A Chinese verb may be reported with another word of the same root: 退掉 as 退款.
    roots = {term[0] for term in told if is_prompt and is_han(term)}
    shared = {term for term in asked if (term in told or term[0] in roots) and not lexicon.DATE.search(term)}
    return bool(shared) and 2 * len(shared) >= min(len(asked), len(told)) - is_prompt


def _answers_directly(ledger: Ledger, request: Item, report: Item) -> bool:
    """A bare "done" in reply to the request itself, or to the user's yes to its details."""
    if report.kind != "done" or report.topic != len(ledger.topics) - 1 or len(report.subject_terms) > _BARE_REPORT:
        return False
    recent = ledger.items[max(report.id - _LATEST, request.id) : report.id]
    own = [item for item in recent if item.message.turn == report.message.turn and item.clause.matters >= _SURE]
    if raised_together(ledger, report.topic - 1, report.topic) or not own or not own[-1].by_user:
        return False
    was_agreed = any(item.status == "accepted" and report.message.turn - item.message.turn <= 1 for item in recent)
    if all(lexicon.ARRANGING.search(item.clause.text) for item in (request, report)):
        return was_agreed or own[0] is request
    return own[0] is request and len(report.subject_terms) <= 1


def _fulfils(request: Item, report: Item) -> bool:
    """An operation that is booked, noted or called off has not been carried out."""
    asked, told = request.clause.text, report.clause.text
    is_another_act = any(act.search(told) and not act.search(asked) for act in lexicon.OTHER_ACTS)
    is_another_thing = request.clause.differs_from(report.clause)
    return not (is_another_act or is_another_thing or report.clause.is_negated or request.clause.is_negated)


def _lifted(ledger: Ledger, item: Item) -> Item | None:
    """The rule, or the statement about themselves, that a user now says the opposite of: "you can call me now"."""
    clause = item.clause
    if not item.by_user or item.kind == "ask" or not ledger.personal:
        return None
    if not (item.kind == "fix" and not item.values) and not lexicon.LIFTING.search(clause.text):
        return None
    words = clause.all_terms
    for earlier in (ledger.items[at] for at in reversed(ledger.personal[-_MOST_RULES:])):
        if earlier.status or earlier.message is item.message or words.isdisjoint(own := earlier.subject_terms):
            continue
        is_opposite = earlier.clause.is_qualified != clause.is_qualified or lexicon.NO_LIMIT.search(clause.text)
        is_same_matter = own <= words or (words <= own and earlier.kind == "rule")
        if is_opposite and is_same_matter and not any(span.type in MEASURES for span in clause.spans):
            return earlier
    return None


def _withdrawn(ledger: Ledger, drop: Item) -> Item | None:
    # In "early flights are fine now, forget that rule", the clause before says what is meant.
    before = ledger.items[drop.id - 1]
    words = drop.subject_terms or (before.subject_terms if drop.id and before.message is drop.message else frozenset())
    requests = (item for item in ledger.items[-LOOK_BACK:] if item.is_request)
    wants = [item.id for item in requests if drop.subject_terms or item.topic == drop.topic]
    rules = ledger.rules[-_MOST_RULES:] if drop.by_user else []
    open_ones = [ledger.items[at] for at in (*wants, *rules) if at < drop.id and ledger.items[at].status != "withdrawn"]
    scored = [
        (len(words & own) / (len(own) if item.kind == "rule" else min(len(words), len(own))), item.id)
        for item in open_ones
        if words & (own := item.subject_terms)
    ]
    if scored:
        share, best = max(scored)
        return ledger.items[best] if share >= _SURE else None
    # A bare "forget it" is about the last thing that came up, which a turn later may be something else.
    want = ledger.topics[drop.topic].want
    if words or not drop.by_user or want is None:
        return None
    return ledger.items[want] if drop.message.turn - ledger.items[want].message.turn <= 1 else None


def _set_status(ledger: Ledger, target: Item, status: str, cause: Item) -> None:
    ledger.journal.set(target, "status", status)
    ledger.journal.set(target, "settled_by", cause.id)
