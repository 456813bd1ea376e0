"""The entity table: which items the recent turns name, and what "it" or 这个价格 points to."""

from collections.abc import Iterator, Sequence

from turnfold.memory.talk.items import Item, Ledger, Value
from turnfold.messages import Message
from turnfold.recognize import lexicon
from turnfold.text.terms import terms

_RECENT_TURNS = 3
_REACH = 40
"""A pronoun points to one of this many latest values."""
_SHORTEST_NAME = 2
_READ = 1000


def in_play(ledger: Ledger, recent: Sequence[Message], limit: int | None) -> list[int]:
    """The items that hold the latest state of the entities named in the last three turns, and of any referent."""
    if not recent:
        return []
    oldest = recent[-1].turn - _RECENT_TURNS
    found = [value.item for value in referents(ledger, recent[-1])]
    for value in reversed(ledger.values[-_REACH:]):
        item = ledger.items[value.item]
        if item.message.turn > oldest and _is_entity(value) and item.clause.matters > 0.5:
            found += _mentions(ledger, value.span.normal)
    return list(dict.fromkeys(found))[:limit]


def named_by(ledger: Ledger, message: Message) -> list[int]:
    """The earlier items that this message refers to, by a pronoun or by an entity's name."""
    own = [value for value in ledger.values[-_REACH:] if ledger.items[value.item].message is message]
    named = [at for value in own if _is_entity(value) for at in _mentions(ledger, value.span.normal)]
    found = [value.item for value in referents(ledger, message)] + named
    return [at for at in dict.fromkeys(found) if ledger.items[at].message is not message]


def referents(ledger: Ledger, message: Message) -> list[Value]:
    if message.role != "user" or not (reference := lexicon.REFERENCE.search(message.text[:_READ])):
        return []
    noun = next(filter(None, reference.groups()), "")
    earlier = [
        value
        for value in reversed(ledger.values[-_REACH:])
        if value.replaced_by is None and ledger.items[value.item].message is not message
    ]
    if noun:
        wanted, kind = set(terms(noun)), lexicon.TYPE_NOUNS.get(noun.lower())
        for value in earlier:
            item = ledger.items[value.item]
            if value.span.type == kind or wanted & (ledger.terms_of(item) | item.clause.value_terms):
                return [value]
    return [value for value in earlier if _is_entity(value)][:1]


def _mentions(ledger: Ledger, name: str) -> Iterator[int]:
    """Where an entity was introduced, and where it was last said to be something."""
    items: list[Item] = [ledger.items[ledger.values[at].item] for at in ledger.values_by_normal[name][-6:]]
    yield from (item.id for item in (items[0], *items[-2:]) if item.kind != "ask" and item.status != "declined")


def _is_entity(value: Value) -> bool:
    span = value.span
    is_name = span.type in ("text", "id", "order") and len(span.normal) >= _SHORTEST_NAME
    return is_name and value.replaced_by is None and not value.is_option
