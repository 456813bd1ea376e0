"""Binds a message to the one before it: answers to their questions, and the members of a list to each other."""

from collections.abc import Sequence

from turnfold.memory.talk.items import Item, Ledger
from turnfold.recognize import lexicon

_ANSWERS = ("fact", "fix", "yes", "no")
_LIKELY = 0.3


def bind_answers(ledger: Ledger, said: Sequence[Item], before: Sequence[Item]) -> None:
    questions = [item for item in before if item.kind == "ask" and item.clause.matters > _LIKELY]
    for item in said:
        # An answer that names its own attribute needs no guess, and its question is then taken.
        own = set(item.clause.attributes)
        if own and (asked := next((q for q in questions if own & set(q.clause.attributes)), None)):
            item.question = asked.id
    questions = [question for question in questions if all(item.question != question.id for item in said)]
    # People answer first, and then go on to other things.
    opening = said[: len(questions) + 1] if said[0].by_user else said
    answers = [item for item in opening if item.kind in _ANSWERS and not item.clause.attributes]
    with_values = [item for item in answers if item.values]
    if len(questions) > 1 and len(questions) != len(with_values):
        return
    for question, answer in zip(questions, with_values or answers, strict=False):
        answer.question = question.id
        if answer.values and len(question.clause.attributes) == 1:
            ledger.values[answer.values[0]].key = question.clause.attributes[0]
        elif len(answer.values) == len(question.clause.attributes):
            for value, attribute in zip(ledger.values_of(answer), question.clause.attributes, strict=True):
                value.key = attribute


def mark_options(ledger: Ledger, said: Sequence[Item]) -> None:
    """Find the lists in what the assistant said: values of one type with only a joiner between them."""
    previous, between = None, list[str]()
    for item in said:
        words, at = item.clause.words, 0
        previous = previous if item.clause.follows else None
        for value in ledger.values_of(item):
            between += [word.strip().lower() for word in words[at : value.span.start]]
            joined = set(between) <= lexicon.JOINERS and (between or not at or (previous and previous.is_option))
            if previous and joined and previous.span.type == value.span.type == "text":
                previous.is_option = value.is_option = True
            previous, between, at = value, [], value.span.end
        between += words[at:]
