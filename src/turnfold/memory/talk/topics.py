"""Groups items under the request that they belong to, and tracks how each request ends."""

from collections.abc import Sequence
from datetime import timedelta

from turnfold.memory.talk.items import Item, Ledger, Topic
from turnfold.messages import Message
from turnfold.recognize import lexicon
from turnfold.recognize.clause import Clause
from turnfold.recognize.values import MEASURES

_QUIET_TURNS = 4
_NEW_SITTING = timedelta(hours=6)
_LOOK_BACK = 400
"""In items. Further back, a shared word is more often chance than a return to the subject."""
_COMMON = 3
"""A word that occurs in more topics than this tells none of them apart."""
_LIKELY, _SURE = 0.3, 0.5
_MOST_RULES = 200
_MOST_REQUESTS = 6
_MERE_NOD = 60


def place(ledger: Ledger, said: Sequence[Item]) -> None:
    """Give each of one message's items its topic."""
    has_want = any(map(_is_request, said))
    if not has_want and (_after_a_pause(ledger, said[0]) or _leaves_finished_request(ledger, said)):
        _open(ledger, None)
    leading: list[Item] = []
    wanted = False
    for item in said:
        if _is_request(item):
            # A second wish in one message goes on with the first, unless it is introduced as another.
            if not wanted or lexicon.ADDITION_CUE.search(item.clause.text):
                _open(ledger, item.id)
            wanted = True
        elif has_want and not wanted and item.kind in ("fact", "feel", "want") and item.question is None:
            leading.append(item)
            continue
        elif not wanted and item.kind != "rule":
            ledger.turn_to(_topic_for(ledger, item))
        for member in (*leading, item) if wanted else (item,):
            _join(ledger, member)
        leading = [] if wanted else leading


def settle(ledger: Ledger, item: Item) -> None:
    """Let a report or a withdrawal set the status of what it is about. Where that is unclear, nothing is set."""
    if item.clause.matters < _SURE:
        return
    if item.kind == "drop" or (item.kind == "fix" and item.by_user and not item.values):
        if target := _withdrawn(ledger, item) if item.kind == "drop" else _lifted(ledger, item):
            _set_status(ledger, target, "withdrawn", item)
            item.withdraws = target.id
            item.topic = target.topic
        return
    want = ledger.topics[item.topic].want
    if want is None or item.kind not in ("done", "fail"):
        return
    wishes = [other for other in ledger.items[want : want + 8] if other.topic == item.topic and _is_request(other)]
    request = max(wishes, key=lambda wish: len(_words(wish) & _words(item)))
    is_about_it = _words(request) & _words(item) or (len(wishes) == 1 and _answers_directly(ledger, item))
    if is_about_it and request.status != "withdrawn":
        _set_status(ledger, request, "done" if item.kind == "done" else "failed", item)


def note_reply(ledger: Ledger, reply: Message, clauses: Sequence[Clause]) -> None:
    """An essay or a piece of code answers a request without reporting anything."""
    if len(reply.text.encode()) > _MERE_NOD and not any(clause.kind in ("ask", "will") for clause in clauses):
        note_taken_up(ledger, reply.turn)


def note_taken_up(ledger: Ledger, turn: int) -> None:
    """The requests of that turn are being seen to. Without a report on them, "open" would be a guess."""
    for topic in ledger.topics[-_MOST_REQUESTS:]:
        if topic.want is not None and ledger.items[topic.want].message.turn == turn and not topic.answered:
            ledger.journal.set(topic, "answered", True)


def is_personal(item: Item, said: Sequence[Item]) -> bool:
    if not item.by_user or item.kind not in ("fact", "fix") or not lexicon.ABOUT_SELF.search(item.clause.text):
        return False
    return bool(item.values) or (len(item.clause.terms) > 0 and not any(other.kind == "want" for other in said))


def _is_request(item: Item) -> bool:
    return item.kind == "want" and item.clause.matters >= _LIKELY


def _answers_directly(ledger: Ledger, report: Item) -> bool:
    """A bare "done" that follows the user's yes, with no other request raised beside this one."""
    is_latest = report.topic == len(ledger.topics) - 1
    return is_latest and len(_words(report)) <= 3 and not _raised_together(ledger, report.topic - 1, report.topic)


def _lifted(ledger: Ledger, fix: Item) -> Item | None:
    """The prohibition that "you can call me now" says the opposite of."""
    if fix.clause.is_qualified:
        return None
    rules = (ledger.items[at] for at in reversed(ledger.rules[-_MOST_RULES:]))
    bans = (rule for rule in rules if not rule.status and rule.clause.is_qualified and not rule.values)
    return next(
        (ban for ban in bans if ban.id < fix.id and ban.clause.terms and ban.clause.terms <= fix.clause.terms), None
    )


def _withdrawn(ledger: Ledger, drop: Item) -> Item | None:
    # In "early flights are fine now, forget that rule", the clause before says what is meant.
    before = ledger.items[drop.id - 1]
    words = _words(drop) or (_words(before) if drop.id and before.message is drop.message else frozenset())
    wants = [item.id for item in ledger.items[-_LOOK_BACK:] if _is_request(item)]
    rules = ledger.rules[-_MOST_RULES:] if drop.by_user else []
    open_ones = [ledger.items[at] for at in (*wants, *rules) if at < drop.id and ledger.items[at].status != "withdrawn"]
    scored = [
        (len(words & own) / (len(own) if item.kind == "rule" else min(len(words), len(own))), item.id)
        for item in open_ones
        if words & (own := _words(item))
    ]
    if scored:
        share, best = max(scored)
        return ledger.items[best] if share >= _SURE else None
    want = ledger.topics[drop.topic].want
    is_bare = drop.by_user and not words
    return (
        ledger.items[want]
        if is_bare and want is not None and drop.message.turn - ledger.items[want].message.turn <= 3
        else None
    )


def _words(item: Item) -> frozenset[str]:
    """Amounts and times say nothing of the subject."""
    names = any(span.type not in MEASURES for span in item.clause.spans)
    return item.clause.terms | item.clause.value_terms if names else item.clause.terms


def _set_status(ledger: Ledger, target: Item, status: str, cause: Item) -> None:
    ledger.journal.set(target, "status", status)
    ledger.journal.set(target, "settled_by", cause.id)


def _topic_for(ledger: Ledger, item: Item) -> int:
    """Stay with the current topic unless the item's words clearly belong to another."""
    if item.question is not None:
        return ledger.items[item.question].topic
    scores: dict[int, float] = {}
    for term in sorted(_words(item)):
        earlier = [ledger.items[at] for at in ledger.items_by_term.get(term, [])[-12:] if at > item.id - _LOOK_BACK]
        weights: dict[int, float] = {}
        for other in earlier:
            if other.id < item.id and other.kind != "rule" and other.topic >= 0:
                weights[other.topic] = max(weights.get(other.topic, 0), 1.0 if other.kind == "want" else 0.5)
        if len(weights) <= _COMMON:
            for topic, weight in weights.items():
                scores[topic] = scores.get(topic, 0) + weight / len(weights)
    best = max(scores, key=lambda topic: (scores[topic], topic), default=ledger.current_topic)
    lead = scores.get(best, 0) - 2 * scores.get(ledger.current_topic, 0)
    if _raised_together(ledger, best, ledger.current_topic):
        return best if lead >= 0.5 else ledger.current_topic
    # An item out of its order misleads more than one under a loosely fitting request.
    opens_message = not item.id or ledger.items[item.id - 1].message is not item.message
    moves = item.kind in ("done", "drop", "fix") or (item.by_user and opens_message)
    return best if moves and item.clause.matters >= _SURE and lead >= 1.5 else ledger.current_topic


def _raised_together(ledger: Ledger, one: int, other: int) -> bool:
    first, second = ledger.topics[one].want, ledger.topics[other].want
    return first is not None and second is not None and ledger.items[first].message is ledger.items[second].message


def _leaves_finished_request(ledger: Ledger, said: Sequence[Item]) -> bool:
    """Something new from the user must not read as a detail of what is marked done."""
    want = ledger.topics[ledger.current_topic].want
    if want is None or not ledger.items[want].status or not said[0].by_user:
        return False
    news = [item for item in said if item.kind in ("fact", "fix") and item.question is None and item.values]
    return bool(news) and all(_words(item).isdisjoint(_words(ledger.items[want])) for item in news)


def _after_a_pause(ledger: Ledger, item: Item) -> bool:
    if not item.id:
        return False
    now, before = item.message, ledger.items[item.id - 1].message
    return now.turn - before.turn > _QUIET_TURNS or bool(
        now.time and before.time and now.time - before.time > _NEW_SITTING
    )


def _open(ledger: Ledger, want: int | None) -> None:
    ledger.journal.append(ledger.topics, Topic(want))
    ledger.turn_to(len(ledger.topics) - 1)


def _join(ledger: Ledger, item: Item) -> None:
    item.topic = ledger.current_topic
    if not item.by_user and item.kind != "ask" and item.clause.matters >= _SURE:
        ledger.journal.set(ledger.topics[item.topic], "answered", item.kind != "will")
