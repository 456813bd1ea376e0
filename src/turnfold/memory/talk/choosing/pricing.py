"""What each item adds to memory: the ranker's estimate for its words and values, less what is already said."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from turnfold.memory.talk.choosing.evidence import describe
from turnfold.memory.talk.choosing.ties import ties
from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.scorers import odds
from turnfold.memory.talk.writing.wording import stand_in
from turnfold.recognize import lexicon
from turnfold.recognize.values import MEASURES

_LEAST = {"want": 0.35, "drop": 0.5, "feel": 0.25, "fail": 0.25, "done": 0.18, "will": 0.12, "fix": 0.12}
"""What a clause's own words are worth at least, if it surely matters. The ranker has only learned what gets asked
about; a reader also needs to know what was wanted and how it ended."""
_LEAST_FOR_A_VALUE, _LEAST_FOR_AN_ANSWER, _LEAST_FOR_THE_USERS = 0.1, 0.25, 0.3
_LEAST_FOR_A_REQUIREMENT, _LEAST_FOR_A_REFERENCE = 0.6, 0.7
_OPEN_QUESTION, _OPEN_REQUEST, _OPENING_PROBLEM = 0.6, 0.6, 0.4
_OWN_WORDS = 0.06
_WORTH_SAYING, _SURE = 0.3, 0.5
_SAID_ELSEWHERE = 0.2
_ONE_OF_MANY = 0.2
"""A part of a list of facts says little, unless somebody goes on to talk about that one."""
_AS_GOOD_A_HOME = 0.5
_SPARE = 0.2
"""Below this, an item may well find no room, so nothing else relies on it."""
_DOUBTED = 0.4
_SHORT_VALUE = 3
_SAID_ONCE = {True: ("fact", "want", "ask", "feel", "fix", "yes", "drop"), False: ("fact", "ask")}
"""For a user and for the assistant: kinds whose repeats add nothing."""


@dataclass(slots=True)
class Candidate:
    item: Item
    worth: float = 0.0
    is_repeat: bool = False
    omitted: set[int] = field(default_factory=set)
    """Shown only with room to spare: values that its line already gives, and members of a list that nobody picked."""


def price(ledger: Ledger, items: Sequence[Item], last_folded: int) -> list[Candidate]:
    """`last_folded` is the index of the message before the tail."""
    pricer = _Pricer(ledger, items, last_folded)
    candidates = {item.id: pricer.next(item) for item in items}
    for item, needed, share in ties(ledger, items):
        if item in candidates and needed in candidates and not candidates[needed].is_repeat:
            candidates[needed].worth = max(candidates[needed].worth, share * candidates[item].worth)
    return list(candidates.values())


def _is_bare_figure(item: Item) -> bool:
    """A reply such as "that is 3481", to something that was not taken for a question, tells a reader nothing."""
    clause = item.clause
    if item.by_user or clause.terms or clause.follows or item.question is not None:
        return False
    return [(span.type, span.unit) for span in clause.spans] == [("number", "")]


def _in_passing(item: Item, value: Value) -> bool:
    """A question or a list is a poor home for a value that is also stated."""
    return item.kind == "ask" or value.is_option


def _least_for(ledger: Ledger, value: Value, item: Item) -> float:
    if value.span.type in ("id", "order", "phone", "email") and item.by_user:
        return _LEAST_FOR_A_REFERENCE
    if item.by_user and item.kind in ("want", "fact", "fix"):
        want = ledger.topics[item.topic].want
        is_requirement = value.span.attribute and want is not None and ledger.items[want].message is item.message
        return _LEAST_FOR_A_REQUIREMENT if is_requirement else _LEAST_FOR_THE_USERS
    if value.is_option:
        return _LEAST_FOR_A_VALUE / 3
    return _LEAST_FOR_AN_ANSWER if item.question is not None else _LEAST_FOR_A_VALUE


@dataclass(slots=True)
class _Line:
    """What one topic's line says so far."""

    values: list[str] = field(default_factory=list)
    sayings: list[frozenset[str]] = field(default_factory=list)
    subject: str = ""

    def gives(self, name: str, value: Value) -> bool:
        if value.span.type == "number" and not value.span.unit and len(name) < 4:
            # Small numbers recur by chance, so only an echo of the latest ones counts.
            return name in self.values[-4:]
        is_name = len(name) > 2 and value.span.type == "text"
        return any(name == other or (is_name and name in other) for other in self.values)

    def can_omit(self, value: Value, item: Item) -> bool:
        """A short value costs little to repeat, and a repeated name may say whose the next value is."""
        opens = value.span.type == "text" and value.span.start <= 1 and len(item.values) > 1 and item.kind == "fact"
        if lexicon.INCOMING.search("".join(item.clause.words[max(value.span.start - 6, 0) : value.span.start])):
            return False
        return len(value.span.text.encode()) > _SHORT_VALUE and not (opens and self.subject != value.span.normal)


class _Pricer:
    """Goes through the items in order, and gives each value's worth to the first one that is a good home for it."""

    def __init__(self, ledger: Ledger, items: Sequence[Item], last_folded: int) -> None:
        self._ledger, self._last_folded = ledger, last_folded
        units, features = describe(ledger, items)
        scores = odds("ranker", features)
        self._chance = {(item.id, at): p for (item, at), p in zip(units, (scores / (1 + scores)).tolist(), strict=True)}
        self._best: dict[tuple[int, str], float] = defaultdict(float)
        mentions = ((item, value) for item in items for value in ledger.values_of(item))
        self._stated = {(item.topic, value.span.normal) for item, value in mentions if not _in_passing(item, value)}
        for item, at in units:
            if at is not None:
                key = (item.topic, ledger.values[at].span.normal)
                self._best[key] = max(self._best[key], self._chance[item.id, at])
        affirmed = (item.message.index - 1 for item in items if item.kind == "yes" and item.clause.matters > _SURE)
        self._standing = {last_folded, *affirmed}
        """The messages whose questions are still open, or got a yes."""
        self._lines: dict[int, _Line] = defaultdict(_Line)
        self._values_shown: set[str] = set()
        self._clauses_shown: set[tuple[int | None, str]] = set()

    def next(self, item: Item) -> Candidate:
        candidate, line, clause = Candidate(item), self._lines[item.topic], item.clause
        if item.kind == "ask" and not item.by_user and item.message.index not in self._standing:
            # Without its answer, "did he eat chocolate?" would read as a finding.
            return candidate
        if _is_bare_figure(item):
            return candidate
        gains = self._gains(candidate, line)
        if not item.by_user:
            top = max(gains.values(), default=0)
            candidate.omitted |= {
                at for at, gain in gains.items() if gain < min(_SPARE, top) and self._ledger.values[at].is_option
            }
        candidate.worth = sum(gains.values()) + self._words(item, line, has_news=bool(gains))
        # The ranker seldom sees small talk that is repeated or echoed, and overrates it.
        candidate.worth *= min(1, _DOUBTED + clause.matters)
        if item.by_user and item.kind != "ask" and len(clause.all_terms) > 1:
            # Where the tagger is unsure and there is room, the user's own clause is the safe thing to keep.
            candidate.worth = max(candidate.worth, _OWN_WORDS * (1 + clause.matters))
        if (
            item.question is None
            and item.withdraws is None
            and (item.kind in _SAID_ONCE[item.by_user] or clause.matters < _SURE)
            and clause.all_terms
        ):
            # The same limit for another request is news.
            saying = (item.topic if any(span.type in MEASURES for span in clause.spans) else None, clause.text)
            candidate.is_repeat = saying in self._clauses_shown
            candidate.worth *= not candidate.is_repeat
            self._clauses_shown.add(saying)
        if candidate.worth > _SPARE:
            line.sayings.append(self._ledger.terms_of(item) | clause.value_terms)
        return candidate

    def _gains(self, candidate: Candidate, line: _Line) -> dict[int, float]:
        """The worth of each value that is new to the line."""
        ledger, item, gains = self._ledger, candidate.item, {}
        for at, value in zip(item.values, ledger.values_of(item), strict=True):
            if value.replaced_by is not None and not stand_in(ledger, value):
                continue
            name = ledger.latest(value).span.normal
            least = _least_for(ledger, value, item) * item.clause.matters
            own, best = max(self._chance[item.id, at], least), max(self._best[item.topic, value.span.normal], least)
            own, best = (1 - value.doubt) * own, (1 - value.doubt) * best
            if value.is_option and item.kind == "fact":
                own, best = own * _ONE_OF_MANY, best * _ONE_OF_MANY
            if value.replaced_by is not None:
                own = best = 1.0
            if line.gives(name, value):
                candidate.omitted.update([at] if line.can_omit(value, item) else [])
            elif own < _AS_GOOD_A_HOME * best or (_in_passing(item, value) and (item.topic, name) in self._stated):
                gains[at] = 0.0
            else:
                gains[at] = best * (
                    _SAID_ELSEWHERE if name in self._values_shown and value.span.type not in MEASURES else 1
                )
                if best > _SPARE:
                    line.values.append(name)
                    self._values_shown.add(name)
            if value.span.type == "text" and not value.span.attribute and not value.is_option:
                line.subject = name
        return gains

    def _words(self, item: Item, line: _Line, *, has_news: bool) -> float:
        clause, about = item.clause, self._ledger.terms_of(item)
        worth = max(self._chance[item.id, None], _LEAST.get(item.kind, 0) * clause.matters**2, clause.binds)
        if item.kind == "ask" and item.message.index == self._last_folded:
            worth = _OPEN_QUESTION
        elif item.by_user and item.id < 4 and item.kind in ("fact", "want", "feel") and len(clause.terms) > 1:
            # People open with their trouble, which is a request without being worded as one.
            worth = max(worth, _OPENING_PROBLEM * clause.matters * (item.message is self._ledger.items[0].message))
        if self._ledger.is_open(item):
            worth = max(worth, _OPEN_REQUEST * clause.matters)
        is_said = not about or any(about <= earlier for earlier in line.sayings[-12:])
        if is_said and not item.carried and item.kind != "drop":
            worth *= 0.3 if item.kind in ("done", "fail") else 0.1
        if has_news or item.may_bind:
            return worth / 2 if has_news else worth
        if clause.matters < _WORTH_SAYING:
            return 0.0
        return worth * (0.3 if item.values and item.kind in ("fact", "offer", "ask", "yes") else 1)
