"""Describes folded items to the ranker: what each is, and what the conversation went on to do with it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log1p

import numpy as np

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.recognize.clause import CERTAIN
from turnfold.recognize.tagger import KINDS, VALUE
from turnfold.text.arrays import Floats

Unit = tuple[Item, int | None]
"""An item's own words (None), or one of its values by its place in the ledger."""

_STATUSES = ("accepted", "declined", "done", "failed", "withdrawn")
_TYPES = ("text", "date", "time", "money", "number")
_NO_VALUE = [0.0] * (len(_TYPES) + 21)


def describe(ledger: Ledger, items: Sequence[Item]) -> tuple[list[Unit], Floats]:
    seen = _Survey(ledger, items)
    units: list[Unit] = []
    rows: list[list[float]] = []
    for item in items:
        own = seen.of_item(item)
        units.append((item, None))
        rows.append(own + _NO_VALUE)
        for at, value in zip(item.values, ledger.values_of(item), strict=True):
            units.append((item, at))
            rows.append(own + seen.of_value(item, value))
    return units, np.array(rows, np.float32)


class _Survey:
    def __init__(self, ledger: Ledger, items: Sequence[Item]) -> None:
        self.ledger = ledger
        self.per_message = Counter(item.message.index for item in items)
        self.options = Counter(item.message.index for item in items for v in ledger.values_of(item) if v.is_option)
        self.mentions: dict[str, list[Item]] = defaultdict(list)
        self.users_terms: dict[str, set[int]] = defaultdict(set)
        self.assistants_terms: dict[str, set[int]] = defaultdict(set)
        self.last_of_kind: dict[tuple[int, str], int] = {}
        self.last_of_type: dict[tuple[int, str, str], str] = {}
        self.last_of_key: dict[tuple[int, str], str] = {}
        self.kinds_in: dict[int, set[str]] = defaultdict(set)
        for item in items:
            if item.clause.matters < 0.4:
                continue
            index = item.message.index
            self.kinds_in[index].add(item.kind)
            self.last_of_kind[item.topic, item.kind] = index
            for term in item.clause.all_terms:
                (self.users_terms if item.by_user else self.assistants_terms)[term].add(index)
            for value in ledger.values_of(item):
                span = value.span
                self.mentions[span.normal].append(item)
                self.last_of_type[item.topic, span.type, span.unit] = span.normal
                self.last_of_key[item.topic, value.key] = span.normal

    def of_item(self, item: Item) -> list[float]:
        clause, index = item.clause, item.message.index
        want = self.ledger.topics[item.topic].want
        before, after = self.kinds_in.get(index - 1, ()), self.kinds_in.get(index + 1, ())
        return [
            clause.matters,
            clause.matters**8,
            clause.needed,
            max((need for need, role in zip(clause.needs, clause.roles, strict=True) if role < VALUE), default=0)
            / CERTAIN,
            max(clause.needs) / CERTAIN,
            clause.binds,
            clause.fixes,
            item.by_user,
            *(item.kind == kind for kind in KINDS),
            *(item.status == status for status in _STATUSES),
            item.question is not None,
            item.withdraws is not None,
            item.personal,
            clause.follows,
            bool(clause.attributes),
            min(len(item.values), 4) / 2,
            log1p(len(clause.terms)) / 2,
            log1p(self.per_message[index]) / 2,
            min(log1p(item.message.tokens), 6) / 3,
            *(kind in before for kind in ("ask", "want", "offer", "yes")),
            *(kind in after for kind in ("yes", "no", "ask", "fix", "done", "fail")),
            *(self.last_of_kind.get((item.topic, kind), 0) > index for kind in (item.kind, "done", "fail", "offer")),
            want is not None and self.ledger.items[want].status == "withdrawn",
            *self._echoes(clause.terms, item),
        ]

    def of_value(self, item: Item, value: Value) -> list[float]:
        span, index = value.span, item.message.index
        others = [other for other in self.mentions.get(span.normal, [])[-12:] if other.message is not item.message]
        later = [other for other in others if other.message.index > index]
        return [
            1.0,
            *(span.type == kind for kind in _TYPES),
            span.type in ("id", "order"),
            span.sure,
            span.corrects,
            max(needs := item.clause.needs[span.start : span.end]) / CERTAIN,
            sum(needs) / len(needs) / CERTAIN,
            bool(span.attribute),
            bool(value.key),
            value.replaces is not None,
            value.is_option,
            log1p(self.options[index]) * value.is_option,
            log1p(min(len(span.text.encode()), 60)) / 3,
            not span.text.islower() and span.text.isascii(),
            len(others) > len(later),
            any(other.by_user for other in later),
            any(not other.by_user for other in later),
            any(other.by_user for other in others),
            any(other.kind == "done" or other.status == "accepted" for other in others),
            self.last_of_type.get((item.topic, span.type, span.unit)) == span.normal,
            bool(value.key) and self.last_of_key.get((item.topic, value.key)) != span.normal,
            max(self._echoes(item.clause.value_terms, item)[:2]),
        ]

    def _echoes(self, terms: frozenset[str], item: Item) -> list[float]:
        """The shares of these words that the other speaker used just before, just after, and at any time."""
        theirs, index = self.assistants_terms if item.by_user else self.users_terms, item.message.index
        uses, size = [theirs[term] for term in terms if term in theirs], len(terms) or 1
        return [sum(index - 1 in u for u in uses) / size, sum(index + 1 in u for u in uses) / size, len(uses) / size]
