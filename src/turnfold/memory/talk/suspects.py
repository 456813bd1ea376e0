"""Finds the values that a new one could replace. What is ruled out here, no model can take away."""

from collections.abc import Iterator, Sequence

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.wording import interchangeable
from turnfold.recognize import lexicon
from turnfold.recognize.values import MEASURES
from turnfold.recognize.words import describe

READ = 2000
"""Characters of a message that are searched for cues."""
SURE = 0.5
_LONG = 8
_MOST = 16


def suspects(ledger: Ledger, at: int, said: Sequence[Item]) -> list[Value]:
    """For the value at `at`: current values, newest first, each spelling once."""
    new = ledger.values[at]
    item = ledger.items[new.item]
    clause = item.clause
    if item.kind in ("ask", "no", "feel", "drop", "fail") and clause.fixes < 0.3:
        return []
    may_change = clause.fixes > (0.08 if item.by_user else 0.3)
    may_restate = new.key or (ledger.terms_of(item) and item.kind != "want" if item.by_user else item.kind == "offer")
    if not may_change and not (may_restate and clause.matters > 0.3):
        return []
    if item.by_user and clause.fixes < 0.7 and lexicon.ADDITION_CUE.search(clause.text):
        return []
    if item.by_user:
        says_change = bool(lexicon.PLAIN_CHANGE.search(item.message.text[:READ]))
    else:
        says_change = item.kind in ("fix", "done") and clause.matters > SURE
    olds: dict[str, Value] = {}
    for place in sorted(set(_within_reach(ledger, at, said, may_change)), reverse=True):
        old = ledger.values[place]
        if place >= said[0].values.start or old.replaced_by is not None or old.span.normal == new.span.normal:
            continue
        # The user's own mention says most about what a value is for.
        is_best_mention = old.span.normal not in olds or ledger.items[old.item].by_user
        if is_best_mention and _may_replace(ledger, new, old, said, says_change):
            olds[old.span.normal] = old
    return list(olds.values())[:_MOST]


def _within_reach(ledger: Ledger, at: int, said: Sequence[Item], may_change: bool) -> Iterator[int]:
    new = ledger.values[at]
    item = ledger.items[new.item]
    about = ledger.terms_of(item)
    if may_change:
        about = about.union(*(other.clause.terms for other in said))
        yield from range(max(at - 10, 0), at)
        for span in (span for other in said for span in other.clause.spans):
            yield from ledger.values_by_normal[span.normal][-3:]
    if may_change or (item.kind == "offer" and new.span.type in MEASURES):
        yield from ledger.values_by_type[new.span.type][-8:]
    if len(new.span.normal) >= _LONG and not item.by_user:
        about |= item.clause.value_terms
    for term in about:
        for other in ledger.items_by_term.get(term, [])[-4:]:
            yield from _values_about(ledger, other)


def _may_replace(ledger: Ledger, new: Value, old: Value, said: Sequence[Item], says_change: bool) -> bool:
    item, earlier = ledger.items[new.item], ledger.items[old.item]
    if spells_out(ledger, new, old):
        return True
    # What the assistant finds or proposes does not change what the user asked for.
    if earlier.by_user and not item.by_user and not (says_change and _was_asked_for(ledger, item)):
        return False
    same_sort = interchangeable(new.span, old.span)
    if earlier.kind == "rule":
        # A second rule stands beside the first, unless it sets the same limit anew or is worded as a change.
        return same_sort and (
            says_change
            or ((old.span.type in MEASURES or item.clause.fixes > 0.7) and not _names_another(ledger, item, earlier))
        )
    seems_change = says_change or item.clause.fixes > 0.7
    if not same_sort and not _close_types(new, old, seems_change):
        return False
    if says_change:
        return True
    if not item.by_user:
        return earlier.topic == item.topic and (item.kind == "offer" or item.clause.fixes > 0.3)
    is_about_another_request = item.question is not None or any(other.kind == "want" for other in said)
    is_near = seems_change or earlier.topic == item.topic or not is_about_another_request
    return is_near and not _names_another(ledger, item, earlier)


def _was_asked_for(ledger: Ledger, report: Item) -> bool:
    """In this turn the user asked for a change, or agreed to one."""
    recent = ledger.items[max(report.id - _MOST, 0) : report.id]
    own = (item for item in recent if item.by_user and report.message.turn - item.message.turn <= 1)
    return any(
        item.kind == "yes" or item.clause.fixes > 0.3 or lexicon.PLAIN_CHANGE.search(item.clause.text) for item in own
    )


def _close_types(new: Value, old: Value, says_change: bool) -> bool:
    """Types are told by spelling alone: "Easter" is a date that looks like text, 9000 a price without its unit."""
    types = {new.span.type, old.span.type}
    same_key = bool(new.key) and new.key == old.key
    return same_key or (says_change and (types <= {"date", "time", "text"} or types <= {"number", "money", "time"}))


def _names_another(ledger: Ledger, item: Item, earlier: Item) -> bool:
    """A wife's number takes nothing from the user's own."""
    theirs = ledger.terms_of(earlier) | earlier.clause.value_terms
    clause = item.clause
    before = [describe(word) for word in clause.words[: clause.spans[0].start]]
    subject, is_statement = (
        {word.term for word in before if word.term},
        any(w.key in lexicon.COPULAS for w in before[-2:]),
    )
    return bool(subject - theirs) and (bool(subject & theirs) or is_statement or clause.fixes < SURE)


def spells_out(ledger: Ledger, new: Value, old: Value) -> bool:
    """The user corrects a part of a long value, and the assistant reads the whole of it back."""
    if (
        ledger.items[new.item].by_user
        or len(new.span.normal) < _LONG
        or overlap(new.span.normal, old.span.normal) < 0.7
    ):
        return False
    turn = ledger.items[new.item].message.turn
    fixes = (
        item for item in ledger.items[max(new.item - 12, 0) : new.item] if item.by_user and item.clause.fixes > SURE
    )
    parts = (span.normal for item in fixes if turn - item.message.turn <= 1 for span in item.clause.spans)
    return any(part in new.span.normal and part not in old.span.normal for part in parts)


def _values_about(ledger: Ledger, at: int) -> range:
    """An item's values; for a question, those of its answer."""
    item = ledger.items[at]
    if item.kind == "ask":
        item = next((other for other in ledger.items[at + 1 : at + 6] if other.question == at), item)
    return item.values


def overlap(one: str, other: str) -> float:
    return len(set(one) & set(other)) / len(set(one) | set(other))
