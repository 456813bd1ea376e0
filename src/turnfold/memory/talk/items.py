"""The ledger's entries, and the journal that lets any change to them be taken back."""

from dataclasses import dataclass
from typing import Any

from turnfold.messages import Message
from turnfold.recognize import lexicon
from turnfold.recognize.clause import Clause, Span
from turnfold.recognize.tagger import Kind
from turnfold.recognize.values import MEASURES

_HEARTBEAT_REPEATS = 4
_DETAILS = ("order", "id", "phone", "email", "money")


@dataclass(slots=True)
class Value:
    span: Span
    item: int
    key: str = ""
    """What it is the value of: from its own clause, the question that it answers, or the value that it replaced."""
    replaced_by: int | None = None
    replaces: int | None = None
    """The item that held the value that this one replaced."""
    doubt: float = 0.0
    """The chance that it was replaced, where that was too unclear to retire it."""
    is_option: bool = False
    """One of a list, which nobody has picked."""


@dataclass(slots=True)
class Item:
    """A clause that matters."""

    id: int
    message: Message
    by_user: bool
    clause: Clause
    kind: Kind
    values: range
    """Its values' places in the ledger."""
    topic: int = -1
    question: int | None = None
    """The item that it answers."""
    status: str = ""
    """A want is done, failed or withdrawn; a rule withdrawn; an offer accepted or declined; any, replaced."""
    settled_by: int | None = None
    """The item that gave a want or a rule its status."""
    withdraws: int | None = None
    doubts: int | None = None
    """The item with a value that this one may have replaced. It is shown after that one."""
    label: str = ""
    fingerprint: str = ""
    personal: bool = False
    carried: bool = False
    """It comes from an earlier memory block, so it is terse already."""

    @property
    def is_doubtful(self) -> bool:
        """The tagger would have passed over this clause, so its choice of words in it means little."""
        return self.by_user and self.clause.matters < 0.3

    @property
    def is_request(self) -> bool:
        return self.kind == "want" and self.clause.matters >= 0.3

    @property
    def is_surely_request(self) -> bool:
        """Enough to be given a status."""
        return self.kind == "want" and min(self.clause.matters, self.clause.kind_chance) > 0.6

    @property
    def subject_terms(self) -> frozenset[str]:
        """Amounts and times say nothing of the subject."""
        names = any(span.type not in MEASURES for span in self.clause.spans)
        return self.clause.all_terms if names else self.clause.terms

    @property
    def may_bind(self) -> bool:
        """It might be a standing rule. It is not labelled as one, but it is kept whole, and it does not fade."""
        return self.clause.binds > 0.15


@dataclass(slots=True)
class Topic:
    want: int | None
    answered: bool = False
    """Something has come of it: information, an offer, or second thoughts."""
    section: str = ""
    """The heading that a carried line stood under."""


class Journal:
    """Makes changes, and remembers how to undo them."""

    def __init__(self) -> None:
        self._undo: list[Any] = []

    def mark(self) -> int:
        return len(self._undo)

    def append(self, entries: list[Any], entry: Any) -> None:
        entries.append(entry)
        self._undo.append(entries)

    def file(self, index: dict[str, list[int]], key: str, entry: int) -> None:
        self.append(index.setdefault(key, []), entry)

    def set(self, target: object, name: str, value: Any) -> None:
        self._undo.append((target, name, getattr(target, name)))
        setattr(target, name, value)

    def rewind(self, mark: int) -> None:
        while len(self._undo) > mark:
            change = self._undo.pop()
            if isinstance(change, list):
                change.pop()
            else:
                setattr(*change)


class Ledger:
    """Everything that was said and mattered, in order, with the indexes that find it again."""

    def __init__(self) -> None:
        self.journal = Journal()
        self.items: list[Item] = []
        self.values: list[Value] = []
        self.topics: list[Topic] = [Topic(None)]
        self._visited_topics = [0]
        self.rules: list[int] = []
        self.lasting: list[int] = []
        """The items that stay candidates for memory long after their turn."""
        self.personal: list[int] = []
        self.items_by_term: dict[str, list[int]] = {}
        self.values_by_normal: dict[str, list[int]] = {}
        self.values_by_type: dict[str, list[int]] = {}
        self.values_by_key: dict[str, list[int]] = {}
        self.messages_by_text: dict[str, list[int]] = {}

    @property
    def current_topic(self) -> int:
        return self._visited_topics[-1]

    def turn_to(self, topic: int) -> None:
        """The journal must not hold the ledger itself: only a slow collection of cycles could then free either."""
        self.journal.append(self._visited_topics, topic)

    def values_of(self, item: Item) -> list[Value]:
        return self.values[item.values.start : item.values.stop]

    def terms_of(self, item: Item) -> frozenset[str]:
        """A short answer is about whatever its question was about."""
        if item.question is None:
            return item.clause.terms
        return item.clause.terms | self.items[item.question].clause.terms

    def is_open(self, item: Item) -> bool:
        """A request that was answered but not reported done is not: it may have been a mere enquiry."""
        topic = self.topics[item.topic]
        if topic.want != item.id or item.status or topic.answered:
            return False
        is_sure = item.kind == "want" and min(item.clause.matters, item.clause.kind_chance) > 0.75
        return is_sure and not lexicon.HEDGE.search(item.clause.text)

    def is_heartbeat(self, item: Item) -> bool:
        """Its message keeps coming, word for word. What a user has to keep insisting on is no heartbeat."""
        if not item.fingerprint or len(self.messages_by_text[item.fingerprint]) < _HEARTBEAT_REPEATS:
            return False
        has_detail = any(value.span.type in _DETAILS or value.replaces is not None for value in self.values_of(item))
        return not (item.by_user and (has_detail or item.personal or lexicon.PLAIN_RULE.search(item.clause.text)))

    def first_to_name(self, value: Value) -> Item:
        return self.items[self.values[self.values_by_normal[value.span.normal][0]].item]

    def latest(self, value: Value) -> Value:
        while value.replaced_by is not None:
            value = self.values[value.replaced_by]
        return value

    def add(self, message: Message, by_user: bool, clause: Clause, *, carried: bool = False) -> Item:
        journal, first = self.journal, len(self.values)
        values = range(first, first + len(clause.spans))
        item = Item(len(self.items), message, by_user, clause, clause.kind, values, carried=carried)
        journal.append(self.items, item)
        for at, span in zip(values, clause.spans, strict=True):
            journal.append(self.values, Value(span, item.id, span.attribute))
            journal.file(self.values_by_normal, span.normal, at)
            journal.file(self.values_by_type, span.type, at)
        for term in clause.all_terms:
            journal.file(self.items_by_term, term, item.id)
        if item.kind == "rule":
            journal.append(self.rules, item.id)
        return item
