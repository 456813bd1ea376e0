"""Finds the values that a new one could replace. What is ruled out here, no model can take away."""

from collections.abc import Sequence
from typing import NamedTuple

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.writing.wording import interchangeable
from turnfold.recognize import lexicon
from turnfold.recognize.clause import closeness
from turnfold.recognize.values import MEASURES
from turnfold.recognize.words import describe
from turnfold.text.sentences import is_question

READ = 2000
"""Characters of a message that are searched for cues."""
SURE = 0.5
_LONG = 8
_CONCEIVABLE, _LIKELY, _VERY_LIKELY = 0.15, 0.3, 0.7
_LATEST = 20
_MOST = 5
_FAR_APART = 0.2


class Suspect(NamedTuple):
    value: Value
    closeness: float
    """Between its slot and the new value's."""


def suspects(ledger: Ledger, at: int, said: Sequence[Item]) -> list[Suspect]:
    """For the value at `at`: the likeliest current values, newest first, each spelling once."""
    new = ledger.values[at]
    item = ledger.items[new.item]
    if not _may_correct(new, item):
        return []
    olds: dict[str, Value] = {}
    for place in sorted(set(_within_reach(ledger, at, said)), reverse=True):
        old = ledger.values[place]
        if place < said[0].values.start and old.replaced_by is None and old.span.normal != new.span.normal:
            # The user's own mention says most about what a value is for.
            name = old.span.normal
            olds[name] = old if name not in olds or ledger.items[old.item].by_user else olds[name]
    if not olds:
        return []
    text, about = item.message.text[:READ], ledger.terms_of(item)

    def promise(suspect: Suspect) -> float:
        shares_words = not about.isdisjoint(ledger.terms_of(ledger.items[suspect.value.item]))
        return suspect.closeness + (suspect.value.span.text in text) / 2 + shares_words / 3

    found = list(map(Suspect, olds.values(), closeness([value.span for value in (new, *olds.values())])))
    # Someone who names the old value means that one.
    named = [s for s in found if s.value.span.type == new.span.type and s.value.span.text in text and item.by_user]
    found = named or found
    least = max(sorted(promises := list(map(promise, found)))[-_MOST:][0], _FAR_APART)
    if item.by_user:
        says_change = bool(lexicon.PLAIN_CHANGE.search(text))
    else:
        says_change = item.kind in ("fix", "done") and item.clause.matters > SURE
    likeliest = (suspect for suspect, own in zip(found, promises, strict=True) if own >= least)
    return [suspect for suspect in likeliest if _may_replace(ledger, new, suspect.value, said, says_change)]


def _may_correct(new: Value, item: Item) -> bool:
    clause, chance = item.clause, max(new.span.corrects, item.clause.fixes)
    if clause.matters < _CONCEIVABLE:
        return False
    if not item.by_user:
        return clause.matters > SURE and chance > (_CONCEIVABLE if item.kind == "offer" else _LIKELY)
    if chance < _LIKELY and item.kind in ("ask", "no", "feel", "drop"):
        return False
    # The tagger sees two messages back, so it cannot know that a plain statement was made before.
    if chance < _CONCEIVABLE and not (
        clause.matters > _LIKELY and (new.key or item.kind == "rule" or clause.states(new.span))
    ):
        return False
    return chance > _VERY_LIKELY or not lexicon.ADDITION_CUE.search(clause.text)


def _within_reach(ledger: Ledger, at: int, said: Sequence[Item]) -> list[int]:
    new = ledger.values[at]
    item = ledger.items[new.item]
    about, places = ledger.terms_of(item), []
    if max(new.span.corrects, item.clause.fixes) > _CONCEIVABLE:
        about = about.union(*(other.clause.terms for other in said))
        places = [*range(max(at - _LATEST, 0), at), *ledger.values_by_type[new.span.type][-8:]]
        for span in (span for other in said for span in other.clause.spans):
            places += ledger.values_by_normal[span.normal][-3:]
    if len(new.span.normal) >= _LONG and not item.by_user:
        about |= item.clause.value_terms
    for term in about:
        for other in ledger.items_by_term.get(term, ())[-4:]:
            places += _values_about(ledger, other)
    return places


def _may_replace(ledger: Ledger, new: Value, old: Value, said: Sequence[Item], says_change: bool) -> bool:
    item, earlier = ledger.items[new.item], ledger.items[old.item]
    if spells_out(ledger, new, old):
        return True
    # What the assistant finds or proposes does not change what the user asked for.
    if earlier.by_user and not item.by_user and not (says_change and _was_asked_for(ledger, item)):
        return False
    same_sort = interchangeable(new.span, old.span)
    if (
        item.by_user
        and not says_change
        and (_is_new_search(new, item, earlier, said) or _at_other_end(ledger, new, old))
    ):
        return False
    if earlier.kind == "want" and earlier.clause.asks and _was_offered(ledger, new, earlier):
        # Put into the user's question, a counter-offer would make it one that nobody asked.
        return False
    if earlier.kind == "rule":
        # A second rule stands beside the first, unless it sets the same limit anew or is worded as a change.
        return same_sort and (
            says_change
            or (
                (old.span.type in MEASURES or item.clause.fixes > _VERY_LIKELY)
                and not names_another(ledger, item, earlier)
            )
        )
    is_about_another_request = earlier.topic != item.topic and any(other.is_surely_request for other in said)
    if item.by_user and new.span.corrects > (_VERY_LIKELY if is_about_another_request else SURE):
        return True
    seems_change = says_change or item.clause.fixes > _VERY_LIKELY
    if not same_sort and not _close_types(new, old, seems_change):
        return False
    if says_change:
        return True
    if not item.by_user:
        return earlier.topic == item.topic and (item.kind == "offer" or item.clause.fixes > _LIKELY)
    is_near = seems_change or earlier.topic == item.topic or not (is_about_another_request or item.question is not None)
    return is_near and not names_another(ledger, item, earlier)


def _is_new_search(new: Value, item: Item, earlier: Item, said: Sequence[Item]) -> bool:
    """With no sign of a change, what is asked for now leaves what was asked for before as it was."""
    if max(new.span.corrects, item.clause.fixes) > _CONCEIVABLE:
        return False
    asks = is_question(item.clause.sentence) or (
        earlier.by_user and is_question(earlier.clause.sentence) and earlier.kind != "want"
    )
    return asks or (earlier.kind == "want" and any(other.is_request for other in said))


def _was_offered(ledger: Ledger, new: Value, request: Item) -> bool:
    since = ledger.items[max(request.id, new.item - _LATEST) : new.item + 1]
    return any(not item.by_user and new.span.text in item.clause.text for item in since)


def _at_other_end(ledger: Ledger, *values: Value) -> bool:
    """A flight from Vancouver can still be one to Seattle."""
    befores = [ledger.items[value.item].clause.word_before(value.span) for value in values]
    return all(not end.isdisjoint(befores) for end in lexicon.ENDS)


def _was_asked_for(ledger: Ledger, report: Item) -> bool:
    """In this turn the user asked for a change, or agreed to one."""
    recent = ledger.items[max(report.id - _LATEST, 0) : report.id]
    own = (item for item in recent if item.by_user and report.message.turn - item.message.turn <= 1)
    return any(
        item.kind == "yes" or item.clause.fixes > _LIKELY or lexicon.PLAIN_CHANGE.search(item.clause.text)
        for item in own
    )


def _close_types(new: Value, old: Value, says_change: bool) -> bool:
    """Types are told by spelling alone: "Easter" is a date that looks like text, 9000 a price without its unit."""
    types = {new.span.type, old.span.type}
    same_key = bool(new.key) and new.key == old.key
    return same_key or (says_change and (types <= {"date", "time", "text"} or types <= {"number", "money", "time"}))


def names_another(ledger: Ledger, item: Item, earlier: Item) -> bool:
    """A wife's number takes nothing from the user's own."""
    theirs = ledger.terms_of(earlier) | earlier.clause.value_terms
    clause = item.clause
    subject = {describe(word).term for word in clause.words[: clause.spans[0].start]} - {""}
    return bool(subject - theirs) and (bool(subject & theirs) or clause.fixes < SURE or clause.states(clause.spans[0]))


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
