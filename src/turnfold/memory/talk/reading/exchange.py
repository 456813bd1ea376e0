"""Binds a message to the one before it: answers to their questions, and a yes or a no to its offers."""

from collections.abc import Sequence

from turnfold.memory.talk.items import Item, Ledger
from turnfold.recognize import lexicon
from turnfold.text.sentences import is_question

_ANSWERS = ("fact", "fix", "yes", "no")
_LIKELY = 0.3
_SHORT_CHOICE = 40
"""In characters: in a longer message "the first" is seldom a choice."""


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
            joined = set(between) <= lexicon.JOINERS and (between or not at)
            if previous and joined and previous.span.type == value.span.type == "text":
                previous.is_option = value.is_option = True
            previous, between, at = value, [], value.span.end
        between += words[at:]


def settle_offers(ledger: Ledger, said: Sequence[Item], before: Sequence[Item], text: str) -> None:
    offers = [item for item in before if item.kind == "offer"]
    if not offers or lexicon.RESERVATION.search(text[:_SHORT_CHOICE]):
        return
    kinds = {item.kind for item in said if item.clause.matters > _LIKELY}
    if chosen := _chosen(ledger, said, offers, text):
        _settle(ledger, chosen, "accepted")
    elif "yes" in kinds and not kinds & {"no", "drop"}:
        # A yes to "this or that" that names neither settles nothing.
        if not _are_alternatives(ledger, offers):
            _settle(ledger, [offer for offer in offers if offer.clause.kind_chance > 0.5], "accepted")
    elif "no" in kinds and not any(item.values for item in said):
        # "No, at eight" corrects one detail and leaves the others standing.
        _settle(ledger, offers, "declined")


def _chosen(ledger: Ledger, said: Sequence[Item], offers: Sequence[Item], text: str) -> list[Item]:
    """The offer that the user picks by its place or by repeating its value."""
    if not _are_alternatives(ledger, offers) or any(item.kind == "no" for item in said):
        return []
    # Asking about an offer is not taking it.
    stated = [item for item in said if item.kind != "ask" and not is_question(item.clause.sentence)]
    if not stated:
        return []
    named = {span.normal for item in stated for span in item.clause.spans}
    if picked := [offer for offer in offers if any(span.normal in named for span in offer.clause.spans)]:
        return picked if len(offers) > 1 or len(picked[0].values) == 1 else []
    places = [at for at, pattern in enumerate(lexicon.ORDINALS) if pattern.search(text[:_SHORT_CHOICE])]
    rivals = _rivals(ledger, offers)
    if len(places) != 1 or not rivals or (places[0] >= len(rivals) and places[0] != len(lexicon.ORDINALS) - 1):
        return []
    value = ledger.values[rivals[min(places[0], len(rivals) - 1) if places[0] < 3 else -1]]
    ledger.journal.set(value, "is_option", False)
    offer = ledger.items[value.item]
    return [] if sum(ledger.values[rival].item == offer.id for rival in rivals) > 1 else [offer]


def _rivals(ledger: Ledger, offers: Sequence[Item]) -> list[int]:
    """The offered values that stand for the alternatives: a list's members, or each offer's first value."""
    listed = [at for offer in offers for at in offer.values if ledger.values[at].is_option]
    firsts = [offer.values[0] for offer in offers if offer.values]
    return listed or [at for at in firsts if ledger.values[at].span.type == ledger.values[firsts[0]].span.type]


def _are_alternatives(ledger: Ledger, offers: Sequence[Item]) -> bool:
    return len(_rivals(ledger, offers)) > 1 or any(lexicon.EITHER.search(offer.clause.text) for offer in offers)


def _settle(ledger: Ledger, offers: Sequence[Item], status: str) -> None:
    for offer in offers:
        ledger.journal.set(offer, "status", status)
