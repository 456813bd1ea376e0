"""The steps as facts: each action, and the state that its arguments and its result gave."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from turnfold.memory.work.currency import Currency
from turnfold.memory.work.state import Value, values
from turnfold.memory.work.steps import Step
from turnfold.messages import Message
from turnfold.policy import Policy
from turnfold.records import Fact
from turnfold.text.sentences import clip

_MOST_VALUES = 200
_LONGEST_TEXT = 200


def facts(steps: Sequence[Step], policy: Policy) -> list[Fact]:
    currency = Currency(steps)
    found: list[Fact] = []
    for step in steps:
        if policy.uses("state") and step.reading.status == "done":
            found += _state(step, currency)
        if policy.uses("actions"):
            found.append(_action(step))
    return sorted(found, key=lambda fact: fact.message)


def _action(step: Step) -> Fact:
    reading, message = step.reading, step.answer or step.message
    call = f"{step.call.name}({reading.head.text or clip(step.call.arguments, _LONGEST_TEXT)})"
    said = clip(step.result.text, _LONGEST_TEXT) if step.result else ""
    fact = Fact(call, reading.reason or said, step.call.name, message.turn, "action", said, message.index, message.date)
    return replace(fact, status=reading.status)


def _state(step: Step, currency: Currency) -> Iterator[Fact]:
    sources: list[tuple[Message, Iterator[Value]]] = []
    if step.request.changes and not step.request.touches:
        sources.append((step.message, values(step, of_arguments=True)))
    if step.answer and step.reading.is_state:
        sources.append((step.answer, values(step)))
    for message, found in sources:
        for value in islice((value for value in found if value.piece.kind == "value"), _MOST_VALUES):
            newer = (currency.replaced[piece] for piece in (*value.holders, value.piece) if piece in currency.replaced)
            by = next(newer, None) or currency.stale.get(step)
            text = value.piece.text
            fact = Fact(value.key, text, step.call.name, message.turn, "state", text, message.index, message.date)
            yield replace(fact, subject=value.subject, replaced_at=by.message.turn if by else None)
