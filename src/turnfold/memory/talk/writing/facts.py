"""The ledger as public Facts, and its standing rules word for word."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from turnfold.languages import LABELS, language_of
from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.memory.talk.writing.cutting import TERSE, WHOLE
from turnfold.memory.talk.writing.wording import stand_in, subject_of, wording
from turnfold.records import Fact, FactKind

_SURE, _SURE_VALUE = 0.3, 0.45
_SAYS_ENOUGH = 2
ACTION_STATUS = {"done": "done", "fail": "failed", "will": "promised"}


def key_of(ledger: Ledger, value: Value, labels: Mapping[str, str] | None = None) -> str:
    """What a value is the value of. With `labels`, its type stands in where nobody said."""
    source = value
    while not source.key and source.replaces is not None and not ledger.items[source.item].clause.terms:
        earlier = ledger.values_of(ledger.items[source.replaces])
        source = next((old for old in earlier if old.replaced_by is not None), earlier[0])
    subject = subject_of(ledger, ledger.items[source.item], source.span)
    # "Dentist appointment" says more than "appointment".
    is_compound = subject.partition(" ")[2] == source.key
    key = subject if is_compound or not source.key else source.key
    return key or (labels.get(f"type_{value.span.type}", value.span.type) if labels else "")


def facts(ledger: Ledger, since: int = 0) -> Iterator[Fact]:
    first = bisect_left(ledger.items, since, key=lambda item: item.message.index)
    yield from rules(ledger, ledger.rules[bisect_left(ledger.rules, first) :])
    current: dict[str, Value] = {}
    replies = (item for item in ledger.items[first:] if not item.by_user and item.clause.matters > _SURE)
    answered = {item.topic for item in replies if item.kind in ("done", "fact", "fix", "offer")}
    for item in ledger.items[first:]:
        if item.clause.matters < _SURE or ledger.is_heartbeat(item):
            continue
        labels = LABELS[language_of([item.message.text])]
        text = wording(ledger, item, TERSE)
        if item.kind == "want":
            status = item.status or ("answered" if item.topic in answered else "open")
            yield _fact(ledger, item, "intent", item.label or labels["intents"].lower(), text, status)
        elif item.kind in ACTION_STATUS and not item.by_user and text:
            yield _fact(ledger, item, "action", labels["actions"].lower(), text, ACTION_STATUS[item.kind])
        if item.kind in ("ask", "fail", "drop", "no") or (item.kind == "offer" and item.status != "accepted"):
            continue
        if item.personal and not item.values:
            yield _fact(ledger, item, "state", labels["user"], text)
        for value in ledger.values_of(item):
            earlier = current.get(value.span.normal)
            is_echo = (
                earlier
                and earlier.replaced_by == value.replaced_by
                and (not item.by_user or not value.key or value.key == earlier.key)
            )
            if not is_echo and _is_state(item, value):
                current[value.span.normal] = value
                yield _fact(ledger, item, "state", key_of(ledger, value, labels), value.span.text, value=value)


def _is_state(item: Item, value: Value) -> bool:
    """Below this chance, most of the tagger's values are ordinary words."""
    is_linked = value.replaces is not None or value.replaced_by is not None or item.question is not None
    is_sure = item.clause.matters * value.span.sure > _SURE_VALUE or value.span.type not in ("text", "date", "number")
    return not value.is_option and (is_sure or is_linked or item.personal)


def rules(ledger: Ledger, places: Sequence[int]) -> Iterator[Fact]:
    """`value` is the rule's clauses; `text` their whole sentence, where nothing else stands in it."""
    items = [ledger.items[at] for at in places if not ledger.is_heartbeat(ledger.items[at])]
    for _, group in groupby(
        items, key=lambda item: (item.message.index, item.clause.sentence, _ended_by(ledger, item))
    ):
        run = list(group)
        first, labels = run[0], LABELS[language_of([run[0].clause.sentence])]
        clauses = "".join(
            wording(ledger, item, WHOLE) + (item.clause.stop if item is not run[-1] else "") for item in run
        )
        neighbours = ledger.items[max(first.id - 6, 0) : run[-1].id + 7]
        mates = [o for o in neighbours if o.message is first.message and o.clause.sentence == first.clause.sentence]
        is_intact = all(value.replaced_by is None for other in mates for value in ledger.values_of(other))
        # "Don't book me then" means nothing without the day that was named before it.
        leans = sum(len(item.clause.all_terms) for item in run) < _SAYS_ENOUGH
        leans = leans and any(other.id == first.id - 1 and other.values for other in mates)
        is_whole = is_intact and not any(_stands_apart(other, run, leans) for other in mates)
        text = first.clause.sentence.rstrip("。.") if is_whole else clauses
        ended = _ended_by(ledger, first)
        yield Fact(
            labels["rules"].lower(),
            text if leans else clauses,
            "user",
            first.message.turn,
            "rule",
            text,
            first.message.index,
            first.message.date,
            status=first.status,
            replaced_at=None if ended is None else ledger.items[ended].message.turn,
            personal=True,
        )


def _stands_apart(other: Item, run: Sequence[Item], leans: bool) -> bool:
    """A request or a value in a rule's sentence has a life of its own, and must not be frozen with the rule."""
    if any(other is item for item in run):
        return False
    return other.kind == "rule" or (
        other.clause.matters > 0.6 and (other.kind in ("want", "drop") or bool(other.values and not leans))
    )


def _ended_by(ledger: Ledger, rule: Item) -> int | None:
    """The item that withdrew a rule, or the newer rule that took its place."""
    if rule.settled_by is None and len(rule.values) == 1 and (new := stand_in(ledger, ledger.values[rule.values[0]])):
        return new.item if ledger.items[new.item].kind == "rule" else None
    return rule.settled_by


def _fact(
    ledger: Ledger, item: Item, kind: FactKind, key: str, text: str, status: str = "", value: Value | None = None
) -> Fact:
    ended = item.settled_by if item.status in ("withdrawn", "replaced") else None
    if value and value.replaced_by is not None:
        ended = ledger.values[value.replaced_by].item
    want = ledger.topics[item.topic].want
    said = wording(ledger, item, WHOLE) if ended is None else item.clause.text
    if value and not item.clause.terms and key_of(ledger, value) and key not in said:
        said = f"{key}{LABELS[language_of([item.message.text])]['colon']}{said}"
    return Fact(
        key,
        text,
        "user" if item.by_user else "assistant",
        item.message.turn,
        kind,
        said,
        item.message.index,
        item.message.date,
        subject="" if want is None or item.personal else wording(ledger, ledger.items[want], TERSE),
        status=status,
        replaced_at=None if ended is None or kind == "intent" else ledger.items[ended].message.turn,
        personal=item.personal,
    )
