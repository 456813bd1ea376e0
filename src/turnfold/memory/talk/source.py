"""What the planner and the index ask of the ledger."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from turnfold.memory.focus import Focus
from turnfold.memory.talk.choosing.references import named_by
from turnfold.memory.talk.choosing.selection import select
from turnfold.memory.talk.items import Item, Ledger
from turnfold.memory.talk.reading.intake import Intake
from turnfold.memory.talk.writing.cutting import TERSE
from turnfold.memory.talk.writing.facts import facts, key_of, rules
from turnfold.memory.talk.writing.layout import phrase
from turnfold.memory.talk.writing.wording import wording
from turnfold.messages import Message
from turnfold.policy import Policy
from turnfold.recognize import lexicon
from turnfold.records import Fact
from turnfold.text.blocks import heading, quote

_MOST_RULES = 300
_MOST_INSTRUCTIONS = 3
_MOST_REFERENTS = 2
_GLANCE = 2000
_SHORT_TAIL = 6
_MOST_COSTS = 20_000


def may_have_notes(message: Message, memory: str, tail_length: int) -> bool:
    """A quick look that spares most turns the full reading: could this message change or point into memory?"""
    text = message.text[:_GLANCE]
    if tail_length <= _SHORT_TAIL or lexicon.PLAIN_CHANGE.search(text) or lexicon.WITHDRAWAL.search(text):
        return True
    return any(found[found.lastindex or 0].lower() in memory.lower() for found in lexicon.STATEMENT.finditer(text))


class Talk:
    def __init__(self, policy: Policy) -> None:
        self._ledger = Ledger()
        self._intake = Intake(self._ledger, policy)
        self._costs: dict[str, int] = {}
        self._rules: list[Fact] | None = None

    def extend(self, messages: Sequence[Message]) -> None:
        self._intake.extend(messages)
        self._rules = None

    def truncate(self, length: int) -> None:
        self._intake.truncate(length)
        self._rules = None

    def facts(self, since: int = 0) -> list[Fact]:
        """Replaced ones included."""
        return list(facts(self._ledger, since))

    def rules(self, focus: Focus) -> list[Fact]:
        """The standing rules that were folded away, oldest first, after any system messages that were."""
        if self._rules is None:
            self._rules = [r for r in rules(self._ledger, self._ledger.rules[-_MOST_RULES:]) if r.replaced_at is None]
        return self._instructions(focus) + [rule for rule in self._rules if rule.message < focus.upto]

    def render(self, room: int, focus: Focus) -> str:
        """Lines of memory for the messages before `focus.upto`, in at most `room` tokens."""
        if len(self._costs) > _MOST_COSTS:
            self._costs.clear()

        def cost(text: str) -> int:
            if (known := self._costs.get(text)) is None:
                known = self._costs[text] = focus.count(text)
            return known

        return select(self._ledger, room, focus, cost) if room > 0 else ""

    def notes(self, message: Message, focus: Focus, in_view: str) -> list[str]:
        """What a new message corrects in frozen memory, and the folded items that it refers to."""
        notes = []
        if focus.policy.uses("override_notes") and (changes := self._overrides(message, focus, in_view)):
            notes.append(heading("override", focus.language) + focus.labels["separator"].join(changes))
        if focus.policy.uses("references"):
            items = (self._ledger.items[at] for at in named_by(self._ledger, message))
            absent = [item for item in items if item.message.index < focus.upto and not self._shows(item, in_view)]
            for item in absent[:_MOST_REFERENTS]:
                speaker = focus.labels["bracket"].format(focus.labels["user" if item.by_user else "assistant"])
                notes.append(heading("state", focus.language) + phrase(self._ledger, item, TERSE, (), focus) + speaker)
        return notes

    def replaced_values(self, index: int) -> list[str]:
        """The values in the message at `index` that have since been corrected, and its withdrawn clauses."""
        items = self._items_of(index)
        values = [value.span.text for item in items for value in self._ledger.values_of(item) if value.replaced_by]
        return values + [item.clause.text for item in items if item.status in ("withdrawn", "replaced")]

    def _items_of(self, index: int) -> list[Item]:
        items = self._ledger.items
        start, end = (bisect_left(items, at, key=lambda item: item.message.index) for at in (index, index + 1))
        return items[start:end]

    def _shows(self, item: Item, text: str) -> bool:
        values = self._ledger.values_of(item)
        return all(value.span.text in text for value in values if value.replaced_by is None)

    def _overrides(self, message: Message, focus: Focus, memory: str) -> list[str]:
        ledger, labels, changes = self._ledger, focus.labels, []
        for item in self._items_of(message.index):
            for at, value in zip(item.values, ledger.values_of(item), strict=True):
                olds = ledger.values_of(ledger.items[value.replaces]) if value.replaces is not None else []
                if any(old.replaced_by == at and old.span.text in memory for old in olds):
                    changes.append(quote(key_of(ledger, value, labels) + labels["colon"] + value.span.text))
            if item.withdraws is not None and (target := ledger.items[item.withdraws]).message.index < focus.upto:
                changes.append(quote(wording(ledger, target, TERSE)) + labels["bracket"].format(labels["withdrawn"]))
        return changes

    def _instructions(self, focus: Focus) -> list[Fact]:
        """A prompt that is sent again and again is still in view, so only those that were given once are kept."""
        latest = self._intake.instructions[-50:]
        shapes = [re.sub(r"\d+", "", message.text) for message in latest]
        once = [m for m, shape in zip(latest, shapes, strict=True) if m.index < focus.upto and shapes.count(shape) == 1]
        label = focus.labels["system"] + focus.labels["colon"]
        return [
            Fact("system", label + m.text, "system", m.turn, "rule", label + m.text, m.index)
            for m in once[-_MOST_INSTRUCTIONS:]
        ]
