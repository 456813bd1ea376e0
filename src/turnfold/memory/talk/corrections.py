"""Decides which earlier value a new one replaces, if any."""

from collections.abc import Sequence
from itertools import accumulate
from math import log1p

import numpy as np

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.scorers import odds
from turnfold.memory.talk.wording import interchangeable
from turnfold.recognize import lexicon
from turnfold.recognize.tagger import weights
from turnfold.recognize.values import MEASURES
from turnfold.recognize.words import describe
from turnfold.text.arrays import Floats

_SURE = 0.5
"""Below this chance both values stay, in order: a guess could take a true fact away."""
_ECHO_REACH = 60
_READ = 2000
_LONG = 8


def link(ledger: Ledger, item: Item, said: Sequence[Item]) -> None:
    for at in item.values:
        new = ledger.values[at]
        if new.replaced_by is not None or repeats_replaced(ledger, new, item):
            continue
        if item.by_user and item.clause.fixes > _SURE:
            _retire_opposite(ledger, new, item)
        if not (olds := candidates(ledger, at, said)):
            continue
        scores = odds("linker", describe_pairs(ledger, new, olds, said))
        if restated := next((old for old in olds if _is_plainly_replaced(ledger, new, old, said)), None):
            replace(ledger, restated, at)
        elif scores.max() / (1 + scores.sum()) > _SURE:
            replace(ledger, olds[int(scores.argmax())], at)


def _is_plainly_replaced(ledger: Ledger, new: Value, old: Value, said: Sequence[Item]) -> bool:
    return _restates(ledger, new, old) or _denies(ledger, new, old, said) or _spells_out(ledger, new, old)


def _spells_out(ledger: Ledger, new: Value, old: Value) -> bool:
    """The user corrects a part of a long value, and the assistant reads the whole of it back."""
    if (
        ledger.items[new.item].by_user
        or len(new.span.normal) < _LONG
        or _overlap(new.span.normal, old.span.normal) < 0.7
    ):
        return False
    turn = ledger.items[new.item].message.turn
    fixes = (
        item for item in ledger.items[max(new.item - 12, 0) : new.item] if item.by_user and item.clause.fixes > _SURE
    )
    parts = (span.normal for item in fixes if turn - item.message.turn <= 1 for span in item.clause.spans)
    return any(part in new.span.normal and part not in old.span.normal for part in parts)


def _retire_opposite(ledger: Ledger, new: Value, fix: Item) -> None:
    """改成含税价 takes back 不含税, whether or not that was recognised as a value."""
    if fix.clause.is_qualified or lexicon.qualifies(new.span.normal) or new.span.type != "text":
        return
    opposites = [prefix + new.span.text[:2] for prefix in lexicon.NEGATING_PREFIXES]
    for item in ledger.items[max(fix.id - _ECHO_REACH, 0) : fix.id]:
        if item.message is fix.message or not (found := next((o for o in opposites if o in item.clause.text), "")):
            continue
        if holders := [value for value in ledger.values_of(item) if found[1:] in value.span.text]:
            replace(ledger, holders[0], fix.values[fix.clause.spans.index(new.span)])
        elif item.kind != "rule" and all(value.span.type == "text" for value in ledger.values_of(item)):
            ledger.journal.set(item, "status", "replaced")
            ledger.journal.set(item, "settled_by", fix.id)


def _restates(ledger: Ledger, new: Value, old: Value) -> bool:
    """The user says twice what one and the same thing is: "my X is A", then "my X is B"."""
    one, other = ledger.items[new.item], ledger.items[old.item]
    if not one.clause.terms or one.clause.terms != other.clause.terms or new.span.type != old.span.type:
        return False
    for item, value in ((one, new), (other, old)):
        before = [word.strip().lower() for word in item.clause.words[max(value.span.start - 2, 1) : value.span.start]]
        if not item.by_user or len(item.values) > 1 or item.clause.is_qualified or lexicon.COPULAS.isdisjoint(before):
            return False
    owners = [lexicon.OWNERS.intersection(word.strip().lower() for word in item.clause.words) for item in (one, other)]
    return owners[0] == owners[1] and not lexicon.ADDITION_CUE.search(one.clause.sentence)


def _denies(ledger: Ledger, new: Value, old: Value, said: Sequence[Item]) -> bool:
    """The user names the old value in order to replace it: "from A to B", "not A, B"."""
    item = ledger.items[new.item]
    if not item.by_user or new.span.type != old.span.type or max(other.clause.fixes for other in said) < 0.3:
        return False
    spans = [(span, other.clause) for other in said for span in other.clause.spans if span.type == new.span.type]
    return len(spans) == 2 and any(
        span.normal == old.span.normal and lexicon.OUTGOING.search("".join(clause.words[: span.start]))
        for span, clause in spans
    )


def candidates(ledger: Ledger, at: int, said: Sequence[Item]) -> list[Value]:
    """The current values that the one at `at` might replace, newest first, each spelling once."""
    new = ledger.values[at]
    item = ledger.items[new.item]
    if item.kind in ("ask", "no", "feel", "drop", "fail") and item.clause.fixes < 0.3:
        return []
    about, matters = ledger.terms_of(item), item.clause.matters
    signals_change = item.clause.fixes > (0.06 if item.by_user else 0.3)
    restates = matters > 0.3 and (new.key or (about and item.kind != "want" if item.by_user else item.kind == "offer"))
    if not signals_change and not restates:
        return []
    if item.by_user and item.clause.fixes < 0.8 and lexicon.ADDITION_CUE.search(item.clause.text):
        return []
    if signals_change:
        about = about.union(*(other.clause.terms for other in said))
    places = {
        place
        for term in about
        for other in ledger.items_by_term.get(term, [])[-4:]
        for place in _values_about(ledger, other)
        if signals_change or ledger.values[place].span.type == new.span.type
    }
    if len(new.span.normal) >= _LONG and not item.by_user:
        places.update(
            place
            for term in item.clause.value_terms
            for other in ledger.items_by_term[term][-3:]
            for place in ledger.items[other].values
        )
    if item.kind == "offer" and new.span.type in MEASURES:
        places.update(ledger.values_by_type[new.span.type][-4:])
    if signals_change:
        places.update(range(max(at - 10, 0), at), ledger.values_by_type[new.span.type][-8:])
        places.update(
            place
            for other in said
            for span in other.clause.spans
            for place in ledger.values_by_normal[span.normal][-3:]
        )
    says_change = not item.by_user or bool(lexicon.CHANGE_CUE.search(item.message.text[:_READ]))
    olds: dict[str, Value] = {}
    for place in sorted(places, reverse=True):
        old = ledger.values[place]
        if place >= said[0].values.start or old.replaced_by is not None or old.span.normal == new.span.normal:
            continue
        # What the assistant finds or proposes does not change what the user asked for.
        if ledger.items[old.item].by_user and not (
            item.by_user or item.kind in ("fix", "done") or _spells_out(ledger, new, old)
        ):
            continue
        if not says_change and _names_another_subject(ledger, item, ledger.items[old.item]):
            continue
        # A second rule stands beside the first, unless it sets the same limit anew or is worded as a change.
        is_change = old.span.type in MEASURES or item.clause.fixes > _SURE
        if ledger.items[old.item].kind == "rule" and not (is_change and interchangeable(new.span, old.span)):
            continue
        # The user's own mention says most about what a value is for.
        if old.span.normal not in olds or ledger.items[old.item].by_user:
            olds[old.span.normal] = old
    return list(olds.values())[:24]


def _names_another_subject(ledger: Ledger, item: Item, earlier: Item) -> bool:
    """ "My wife's number is…" takes nothing from "my number is…", unless it is worded as a change."""
    theirs = ledger.terms_of(earlier) | earlier.clause.value_terms
    clause = item.clause
    subject = {describe(word).term for word in clause.words[: clause.spans[0].start]} - {""}
    return bool(subject - theirs) and (bool(subject & theirs) or clause.fixes < _SURE)


def _values_about(ledger: Ledger, at: int) -> range:
    """An item's values; for a question, those of its answer."""
    item = ledger.items[at]
    if item.kind == "ask":
        item = next((other for other in ledger.items[at + 1 : at + 6] if other.question == at), item)
    return item.values


def describe_pairs(ledger: Ledger, new: Value, olds: Sequence[Value], said: Sequence[Item]) -> Floats:
    item = ledger.items[new.item]
    clause, text, span = item.clause, item.message.text[:_READ], new.span
    spoken, about = text.lower(), ledger.terms_of(item)
    around = about.union(*(other.clause.terms for other in said))
    before = "".join(clause.words[: span.start]).lower()
    own = [
        clause.fixes,
        max(other.clause.fixes for other in said),
        clause.matters,
        item.by_user,
        *(item.kind == kind for kind in ("fact", "want", "rule", "offer", "done")),
        bool(lexicon.CHANGE_CUE.search(before)),
        bool(lexicon.CHANGE_CUE.search(clause.sentence or clause.text)),
        bool(lexicon.ADDITION_CUE.search(clause.sentence or clause.text)),
        any(word.strip().lower() in lexicon.QUALIFIERS for word in clause.words[max(span.start - 2, 0) : span.start]),
        ledger.values[ledger.values_by_normal[span.normal][0]].item < said[0].id,
        span is clause.spans[-1],
        len(clause.spans) > 1,
        bool(about),
        bool(new.key),
        span.type == "text",
        len(olds) == 1,
    ]
    items = [ledger.items[old.item] for old in olds]
    of_value, of_clause = _cosines(
        span.vectors, clause.vectors, *(old.span.vectors for old in olds), *(other.clause.vectors for other in items)
    )
    alike, names_it, same_subject = of_value[: len(olds)], of_clause[: len(olds)], of_clause[len(olds) :]
    same_type = [old.span.type == span.type for old in olds]
    shared = [len(around & ledger.terms_of(other)) for other in items]
    best_shared = max((count for count, same in zip(shared, same_type, strict=True) if same), default=0)
    rows = []
    for at, (old, other) in enumerate(zip(olds, items, strict=True)):
        theirs, turns = ledger.terms_of(other), item.message.turn - other.message.turn
        key, old_key = new.key.lower(), old.key.lower()
        rows.append(
            [
                *own,
                same_type[at],
                same_type[at] and span.type != "text",
                not same_type[at] and span.type in MEASURES and old.span.type in MEASURES,
                bool(span.unit) and span.unit == old.span.unit,
                bool(span.unit and old.span.unit) and span.unit != old.span.unit,
                bool(key) and key == old_key,
                bool(key and old_key) and (key in old_key or old_key in key),
                bool(key and old_key) and key != old_key,
                min(len(about & theirs), 3) / 3,
                min(shared[at], 3) / 3,
                bool(shared[at]) and shared[at] == best_shared,
                shared[at] < best_shared,
                bool(about) and about <= theirs,
                bool(about) and about == theirs,
                bool(about - theirs) and bool(theirs - about),
                bool(around & other.clause.value_terms),
                bool(clause.value_terms & other.clause.value_terms) and len(clause.spans) > 1,
                old.span.text.lower() in spoken and old.span.normal not in span.normal,
                span.normal in old.span.normal or old.span.normal in span.normal,
                _overlap(span.normal, old.span.normal),
                min(len(span.normal), len(old.span.normal)) / max(len(span.normal), len(old.span.normal)),
                span.text[0].isupper() == old.span.text[0].isupper(),
                alike[at],
                alike[at] - max(alike),
                same_subject[at],
                same_subject[at] - max(same_subject),
                names_it[at],
                names_it[at] - max(names_it),
                # Talk of other things in between says little about what is meant, so distance is capped.
                log1p(min(turns, 8)) / 2,
                log1p(at) / 3,
                same_type[at] and not any(same_type[:at]),
                same_type[at] and sum(same_type) == 1,
                other.topic == item.topic,
                other.by_user,
                other.clause.matters,
                old.span.sure,
                span.sure,
                *(other.kind == kind for kind in ("want", "rule", "offer", "done", "fix", "ask")),
            ]
        )
    return np.array(rows, np.float32)


def replace(ledger: Ledger, old: Value, by: int) -> None:
    """Retire `old` with its echoes, and let the new value take over what was known of it."""
    new, source = ledger.values[by], ledger.items[old.item]
    item = ledger.items[new.item]
    for place in ledger.values_by_normal[old.span.normal][-_ECHO_REACH:]:
        echo = ledger.values[place]
        if echo.replaced_by is None and (echo is old or _is_echo(ledger, echo, old, item)):
            ledger.journal.set(echo, "replaced_by", by)
    new.key = old.key if old.key and (not new.key or old.key in item.clause.text) else new.key
    new.replaces = old.item
    item.personal |= source.personal and item.by_user
    if item.kind != "want" and source.kind != "rule":
        item.topic = source.topic
        ledger.journal.set(ledger, "current_topic", source.topic)


def _is_echo(ledger: Ledger, echo: Value, old: Value, fix: Item) -> bool:
    item, source = ledger.items[echo.item], ledger.items[old.item]
    if item.message is fix.message:
        return True
    if not item.by_user and 0 <= item.message.turn - source.message.turn <= 1:
        return not (echo.key and old.key and old.span.type == "number" and echo.key != old.key)
    same_subject = bool(ledger.terms_of(item) & ledger.terms_of(source))
    if item.by_user and source.by_user:
        return same_subject and ledger.terms_of(item) <= ledger.terms_of(source) | fix.clause.terms
    return same_subject or item.topic == source.topic


def repeats_replaced(ledger: Ledger, value: Value, item: Item) -> bool:
    """ "Moved from Thursday to Friday" does not bring Thursday back. Only the user can do that."""
    if item.by_user:
        return False
    earlier = (ledger.values[at] for at in reversed(ledger.values_by_normal[value.span.normal][-8:]))
    last = next((other for other in earlier if other.item < item.id), None)
    if last is None or last.replaced_by is None:
        return False
    if item.message.turn - ledger.items[ledger.values[last.replaced_by].item].message.turn > 1:
        return False
    value.replaced_by = last.replaced_by
    return True


def _cosines(*phrases: Sequence[int]) -> list[list[float]]:
    """Between each of the first two phrases and each of the others, by the sums of their words' vectors."""
    starts = list(accumulate((len(rows) + 1 for rows in phrases[:-1]), initial=0))
    vectors = weights()["vectors"][[row for rows in phrases for row in (0, *rows)]]
    sums = np.add.reduceat(vectors, starts).astype(np.float64)
    squares = (sums * sums).sum(axis=1)
    cosines: list[list[float]] = (sums[:2] @ sums[2:].T / np.sqrt(squares[:2, None] * squares[2:] + 1)).tolist()
    return cosines


def _overlap(one: str, other: str) -> float:
    return len(set(one) & set(other)) / len(set(one) | set(other))
