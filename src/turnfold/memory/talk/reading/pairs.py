"""Describes to the linker a new value beside each value that it might replace."""

from collections.abc import Sequence
from math import log1p

import numpy as np

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.reading.suspects import READ, Suspect, names_another, overlap
from turnfold.memory.talk.writing.wording import interchangeable
from turnfold.recognize import lexicon
from turnfold.recognize.values import MEASURES
from turnfold.text.arrays import Floats


def describe_pairs(ledger: Ledger, new: Value, suspects: Sequence[Suspect], said: Sequence[Item]) -> Floats:
    olds, alike = zip(*suspects, strict=True)
    item = ledger.items[new.item]
    clause, text, span = item.clause, item.message.text[:READ], new.span
    spoken, about = text.lower(), ledger.terms_of(item)
    around = about.union(*(other.clause.terms for other in said))
    before = clause.before(span).lower()
    own = [
        span.corrects,
        span.corrects**4,
        max(other.corrects for mate in said for other in mate.clause.spans) - span.corrects,
        clause.fixes,
        max(other.clause.fixes for other in said),
        clause.matters,
        item.by_user,
        *(item.kind == kind for kind in ("fact", "want", "rule", "offer", "done")),
        bool(lexicon.CHANGE_CUE.search(before)),
        bool(lexicon.ADDITION_CUE.search(clause.sentence or clause.text)),
        not lexicon.QUALIFIERS.isdisjoint(clause.keys[max(span.start - 2, 0) : span.start]),
        ledger.first_to_name(new).id < said[0].id,
        span is clause.spans[-1],
        len(clause.spans) > 1,
        bool(about),
        bool(new.key),
        span.type == "text",
        len(olds) == 1,
    ]
    items = [ledger.items[old.item] for old in olds]
    same_type = [old.span.type == span.type for old in olds]
    shared = [len(around & ledger.terms_of(other)) for other in items]
    best_shared = max((count for count, same in zip(shared, same_type, strict=True) if same), default=0)
    opens_request = any(other.is_surely_request for other in said)
    rows, says_change = [], bool(lexicon.PLAIN_CHANGE.search(text))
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
                overlap(span.normal, old.span.normal),
                min(len(span.normal), len(old.span.normal)) / max(len(span.normal), len(old.span.normal)),
                span.text[0].isupper() == old.span.text[0].isupper(),
                alike[at],
                alike[at] - max(alike),
                alike[at] == max(alike),
                old.span.corrects,
                # Talk of other things in between says little about what is meant, so distance is capped.
                log1p(min(turns, 8)) / 2,
                log1p(at) / 3,
                same_type[at] and not any(same_type[:at]),
                same_type[at] and sum(same_type) == 1,
                other.topic == item.topic,
                min(abs(item.topic - other.topic), 3) / 3,
                opens_request and other.topic != item.topic,
                says_change,
                interchangeable(span, old.span),
                names_another(ledger, item, other),
                other.by_user,
                other.clause.matters,
                old.span.sure,
                span.sure,
                *(other.kind == kind for kind in ("want", "rule", "offer", "done", "fix", "ask")),
            ]
        )
    return np.array(rows, np.float32)
