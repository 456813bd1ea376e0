"""Settles offers by the user's answer. Only a plain yes, no or choice counts: "offered" is true either way."""

from collections.abc import Sequence

from turnfold.memory.talk.items import Item, Ledger
from turnfold.recognize import lexicon
from turnfold.text.sentences import is_question

_LIKELY, _SURE = 0.3, 0.5
_OPENING = 60
"""In characters. People answer first, and then go on to other things."""
_LAST_WORDS = 200


def settle(ledger: Ledger, said: Sequence[Item], before: Sequence[Item]) -> None:
    offers = [item for item in before if item.kind == "offer"]
    opening = said[0].message.text[:_OPENING]
    if not offers or lexicon.RESERVATION.search(opening):
        return
    answers = [item for item in said if item.clause.text[:8] in opening and _is_plain(item)]
    kinds = {item.kind for item in said if item.clause.matters > _LIKELY}
    kinds |= {"fix" for item in said for span in item.clause.spans if span.corrects > _LIKELY}
    if _are_alternatives(ledger, offers):
        # A yes to "this or that" that names neither settles nothing.
        _mark(ledger, _chosen(ledger, [item for item in answers if _takes(item)], offers), "accepted")
    elif _turns_elsewhere(answers, before):
        return
    elif kinds.isdisjoint(("no", "drop", "fix")) and any(_agrees(item, offers[0]) for item in answers):
        # A yes may be to another day or amount.
        stated = [item.clause for item in said if item.kind != "rule"]
        _mark(ledger, [o for o in _put_last(offers) if not any(map(o.clause.differs_from, stated))], "accepted")
    elif "yes" not in kinds and not any(item.values for item in said) and any(map(_refuses, answers)):
        # "No, at eight" corrects one detail and leaves the others standing.
        _mark(ledger, _put_last(offers), "declined")


def _is_plain(answer: Item) -> bool:
    """Asking about an offer, or putting it off, is neither taking it nor turning it down."""
    return answer.kind != "ask" and not (answer.clause.asks or lexicon.HEDGE.search(answer.clause.sentence))


def _turns_elsewhere(answers: Sequence[Item], before: Sequence[Item]) -> bool:
    """The answer takes up another part of the reply: "fine, home then", where a branch was offered instead."""
    spoken = {term for item in answers for term in item.clause.all_terms}
    kinds = {item.kind for item in before if not spoken.isdisjoint(item.clause.all_terms)}
    return "fail" in kinds and "offer" not in kinds


def _agrees(answer: Item, offer: Item) -> bool:
    clause = answer.clause
    if answer.kind != "yes" or clause.is_qualified:
        return False
    if lexicon.NOD.fullmatch(clause.text):
        return any(map(is_question, offer.message.text[-_LAST_WORDS:]))
    # 加。 answers 可以加急 with its verb.
    echoes = clause.matters > _SURE and (clause.text in offer.message.text or clause.all_terms & offer.clause.all_terms)
    return bool(echoes or (clause.matters > _LIKELY and lexicon.CONSENT.search(clause.text)))


def _refuses(answer: Item) -> bool:
    clause = answer.clause
    return answer.kind == "no" and clause.matters > _SURE and clause.is_negated and not clause.all_terms


def _takes(answer: Item) -> bool:
    """People also name an option in order to rule it out, or to say something of it."""
    clause = answer.clause
    if answer.kind in ("no", "drop") or clause.is_qualified:
        return False
    says_no_more = len(clause.terms) <= (not answer.values) and lexicon.COPULAS.isdisjoint(clause.keys)
    return says_no_more or bool(lexicon.CONSENT.search(clause.text))


def _put_last(offers: Sequence[Item]) -> Sequence[Item]:
    """A closing question with details of its own is what gets answered, whatever came before it."""
    last = offers[-1]
    sure = [offer for offer in offers if min(offer.clause.matters, offer.clause.kind_chance) > _SURE]
    stands_alone = len(offers) > 1 and not offers[-2].clause.stop.startswith((",", "，"))
    return sure[-1:] if stands_alone and last.values and is_question(last.clause.stop) else sure


def _chosen(ledger: Ledger, answers: Sequence[Item], offers: Sequence[Item]) -> list[Item]:
    """The offer that the user picks by its place or by repeating its value."""
    named = {span.normal for item in answers for span in item.clause.spans}
    if picked := [offer for offer in offers if any(span.normal in named for span in offer.clause.spans)]:
        is_clear = len(picked) == 1 and not lexicon.EITHER.search(picked[0].clause.text)
        return picked if is_clear and (len(offers) > 1 or len(picked[0].values) == 1) else []
    words = " ".join(item.clause.text for item in answers)
    places = [at for at, pattern in enumerate(lexicon.ORDINALS) if pattern.search(words)]
    rivals, is_last = _rivals(ledger, offers), places == [len(lexicon.ORDINALS) - 1]
    if len(places) != 1 or len(rivals) < 2 or (places[0] >= len(rivals) and not is_last):
        return []
    if any(ledger.items[ledger.values[rival].item].clause.matters < _SURE for rival in rivals):
        return []
    value = ledger.values[rivals[-1 if is_last else places[0]]]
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


def _mark(ledger: Ledger, offers: Sequence[Item], status: str) -> None:
    for offer in offers:
        ledger.journal.set(offer, "status", status)
