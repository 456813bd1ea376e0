"""Describes to the linker a new value beside each value that it might replace."""

from collections.abc import Sequence
from itertools import accumulate
from math import log1p

import numpy as np

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.suspects import READ, overlap
from turnfold.recognize import lexicon
from turnfold.recognize.tagger import weights
from turnfold.recognize.values import MEASURES
from turnfold.text.arrays import Floats


def describe_pairs(ledger: Ledger, new: Value, olds: Sequence[Value], said: Sequence[Item]) -> Floats:
    item = ledger.items[new.item]
    clause, text, span = item.clause, item.message.text[:READ], new.span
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
                says_change,
                other.by_user,
                other.clause.matters,
                old.span.sure,
                span.sure,
                *(other.kind == kind for kind in ("want", "rule", "offer", "done", "fix", "ask")),
            ]
        )
    return np.array(rows, np.float32)


def _cosines(*phrases: Sequence[int]) -> list[list[float]]:
    """Between each of the first two phrases and each of the others, by the sums of their words' vectors."""
    starts = list(accumulate((len(rows) + 1 for rows in phrases[:-1]), initial=0))
    vectors = weights()["vectors"][[row for rows in phrases for row in (0, *rows)]]
    sums = np.add.reduceat(vectors, starts).astype(np.float64)
    squares = (sums * sums).sum(axis=1)
    cosines: list[list[float]] = (sums[:2] @ sums[2:].T / np.sqrt(squares[:2, None] * squares[2:] + 1)).tolist()
    return cosines
