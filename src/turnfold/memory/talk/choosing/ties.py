"""What an item cannot be read without: its request, what it describes, and what became of it."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from turnfold.memory.talk.items import Item, Ledger
from turnfold.recognize import lexicon

_HEADLINE, _REPORT, _SUBJECT = 0.15, 0.4, 0.7
_NAME, _REFUSAL, _NEWER = 0.9, 1.0, 1.2
_LIKELY, _SURE = 0.3, 0.5
_BARE = 2


class Tie(NamedTuple):
    item: int
    needs: int
    share: float
    """The needed item is worth at least this share of the other."""


def ties(ledger: Ledger, items: Sequence[Item]) -> Iterator[Tie]:
    yield from _subjects(ledger, items)
    for item in items:
        if (want := ledger.topics[item.topic].want) is not None:
            yield Tie(item.id, want, _HEADLINE)
    yield from (Tie(item.id, item.id - 1, _NAME) for item in items if _is_bare_price(ledger, item))
    yield from _reports(ledger, items)
    yield from _refusals(items)
    yield from (Tie(item.doubts, item.id, _NEWER) for item in items if item.doubts is not None)


def _subjects(ledger: Ledger, items: Sequence[Item]) -> Iterator[Tie]:
    """The assistant gives details without saying of what: of the thing last offered, or picked."""
    subjects: dict[int, Item] = {}
    for item in items:
        if item.clause.matters < _LIKELY or item.kind not in ("offer", "fact", "yes", "ask"):
            continue
        values, subject = ledger.values_of(item), subjects.get(item.topic)
        names = [value for value in values if value.span.type == "text" and not value.key and not value.is_option]
        if item.by_user:
            if any(not ledger.first_to_name(value).by_user for value in names):
                subjects[item.topic] = item
        elif names and (item.kind == "offer" or subject is None):
            subjects[item.topic] = item
        elif subject and values and not names:
            yield Tie(item.id, subject.id, _SUBJECT)


def _is_bare_price(ledger: Ledger, item: Item) -> bool:
    """Only the clause before it says what it is the price of."""
    clause = item.clause
    is_price = [span.type for span in clause.spans] == ["money"]
    is_bare = is_price and not item.by_user and clause.follows and len(clause.terms) <= 1
    return is_bare and all(span.type == "text" for span in ledger.items[item.id - 1].clause.spans)


def _reports(ledger: Ledger, items: Sequence[Item]) -> Iterator[Tie]:
    """A request with no status, and no word of what was done about it, would be taken up again."""
    told: set[int] = set()
    for item in items:
        want = ledger.topics[item.topic].want
        if item.kind in ("done", "fail") and item.clause.matters > _SURE and want is not None and want not in told:
            told.add(want)
            yield Tie(want, item.id, _REPORT * (not ledger.items[want].status))


def _refusals(items: Sequence[Item]) -> Iterator[Tie]:
    """Without the "no" after it, what either speaker had in mind would read as the plan."""
    messages = (list(group) for _, group in groupby(items, key=lambda item: item.message.index))
    for said, reply in pairwise(messages):
        if said[0].by_user == reply[0].by_user or reply[0].message.index != said[0].message.index + 1:
            continue
        proposed = [item for item in said if item.by_user or (item.kind == "offer" and not item.status)]
        for refusal in filter(_refuses, reply if proposed else ()):
            refused = [item for item in proposed if not refusal.subject_terms.isdisjoint(item.clause.all_terms)]
            if not refused and refusal is reply[0] and len(refusal.clause.all_terms) <= _BARE:
                refused = proposed[-1:]
            yield from (Tie(item.id, refusal.id, _REFUSAL) for item in refused)


def _refuses(item: Item) -> bool:
    is_no = item.by_user and item.kind in ("no", "drop") and item.clause.is_negated
    return is_no or bool(lexicon.REFUSAL.search(item.clause.text))
