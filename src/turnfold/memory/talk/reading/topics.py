"""Groups items under the request that they belong to."""

from collections.abc import Sequence
from datetime import timedelta

from turnfold.memory.talk.items import Item, Ledger, Topic
from turnfold.recognize import lexicon

_QUIET_TURNS = 4
_NEW_SITTING = timedelta(hours=6)
LOOK_BACK = 400
"""In items. Further back, a shared word is more often chance than a return to the subject."""
_COMMON = 3
"""A word that occurs in more topics than this tells none of them apart."""
_SURE = 0.5


def place(ledger: Ledger, said: Sequence[Item]) -> None:
    """Give each of one message's items its topic."""
    has_want = any(item.is_request for item in said)
    if not has_want and (_after_a_pause(ledger, said[0]) or _leaves_finished_request(ledger, said)):
        _open(ledger, None)
    leading: list[Item] = []
    wanted = False
    for item in said:
        if item.is_request:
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


def is_personal(item: Item, said: Sequence[Item], before: Sequence[Item]) -> bool:
    if not item.by_user or item.kind not in ("fact", "fix"):
        return False
    if any(
        span.type == "text" and span.text in other.message.text for other in before[:1] for span in item.clause.spans
    ):
        # "I like the Ritz" picks from what was just offered.
        return False
    if not lexicon.ABOUT_SELF.search(item.clause.text):
        # In "I'm Priya, a nurse in Leeds", the second clause has no subject of its own.
        place = item.id - said[0].id
        goes_on = place > 0 and item.clause.follows and said[place - 1].clause.sentence == item.clause.sentence
        return goes_on and said[place - 1].personal and item.clause.matters > _SURE and not item.clause.attributes
    return bool(item.values) or (len(item.clause.terms) > 0 and not any(other.kind == "want" for other in said))


def _topic_for(ledger: Ledger, item: Item) -> int:
    """Stay with the current topic unless the item's words clearly belong to another."""
    if item.question is not None:
        return ledger.items[item.question].topic
    # An item out of its order misleads more than one under a loosely fitting request.
    opens_message = not item.id or ledger.items[item.id - 1].message is not item.message
    moves = item.clause.matters >= _SURE and (item.kind in ("done", "drop", "fix") or (item.by_user and opens_message))
    current = ledger.current_topic
    if not (moves or raised_together(ledger, current - 1, current) or raised_together(ledger, current, current + 1)):
        return current
    scores: dict[int, float] = {}
    for term in sorted(item.subject_terms):
        earlier = [ledger.items[at] for at in ledger.items_by_term.get(term, [])[-12:] if at > item.id - LOOK_BACK]
        weights: dict[int, float] = {}
        for other in earlier:
            if other.id < item.id and other.kind != "rule" and other.topic >= 0:
                weights[other.topic] = max(weights.get(other.topic, 0), 1.0 if other.kind == "want" else 0.5)
        if len(weights) <= _COMMON:
            for topic, weight in weights.items():
                scores[topic] = scores.get(topic, 0) + weight / len(weights)
    best = max(scores, key=lambda topic: (scores[topic], topic), default=current)
    lead = scores.get(best, 0) - 2 * scores.get(current, 0)
    return best if (lead >= 0.5 and raised_together(ledger, best, current)) or (lead >= 1.5 and moves) else current


def raised_together(ledger: Ledger, one: int, other: int) -> bool:
    first, second = (ledger.topics[at].want if 0 <= at < len(ledger.topics) else None for at in (one, other))
    return first is not None and second is not None and ledger.items[first].message is ledger.items[second].message


def _leaves_finished_request(ledger: Ledger, said: Sequence[Item]) -> bool:
    """Something new from the user must not read as a detail of what is marked done."""
    want = ledger.topics[ledger.current_topic].want
    if want is None or not ledger.items[want].status or not said[0].by_user:
        return False
    news = [item for item in said if item.kind in ("fact", "fix") and item.question is None and item.values]
    return bool(news) and all(item.subject_terms.isdisjoint(ledger.items[want].subject_terms) for item in news)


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
    is_answer = item.kind == "drop" or (not item.by_user and item.kind not in ("ask", "will"))
    if is_answer and item.clause.matters >= _SURE and not ledger.topics[item.topic].answered:
        ledger.journal.set(ledger.topics[item.topic], "answered", True)
