"""Decides whether the log supports a model's sentence. In doubt it does not: memory loses nothing by that."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple

from turnfold.recall.related import commonness, related
from turnfold.summarize.claims import ASSISTANT, NO, ORDER, REQUEST, USER, YES, Claim, claims_of, is_exact
from turnfold.text.sentences import is_question, sentences
from turnfold.text.terms import is_han

_NEARBY = 3
"""In messages: a clause may join what was said this far apart."""
_SUPPORTED_A_NEW_WORD = 3
_ORDINARY = 4.0
"""On the Zipf scale. A rarer word that nobody said is new content, not new wording."""


class Line(NamedTuple):
    """What the user or the assistant said in one message. Tools' text is never evidence."""

    message: int
    turn: int
    date: str
    speaker: str
    text: str


@dataclass(frozen=True, slots=True)
class _Said:
    claim: Claim
    line: int
    speaker: str
    holds: frozenset[str]
    """Its units, and the characters of its Chinese words, which two wordings cut differently."""
    is_question: bool
    is_wish: bool


class Evidence:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._said = [list(_said_in(lines, at)) for at in range(len(lines))]
        self._holds = _union(said for line in self._said for said in line)

    def source_of(self, sentence: str, *, is_request: bool = False) -> Line | None:
        """The line that the sentence mainly rests on, if the log bears out each of its clauses."""
        anchors: list[_Said] = []
        speaker, is_order = "", False
        for claim in claims_of(sentence):
            if USER.search(claim.text) or ASSISTANT.search(claim.text):
                speaker, is_request = "user" if USER.search(claim.text) else "assistant", is_request and not anchors
            is_order = is_order or bool(ORDER.search(claim.text))
            asks = speaker != "assistant" and bool(REQUEST.search(claim.text) or _is_imperative(claim))
            is_request = asks or (is_request and not (anchors and claim.is_done))
            if not claim.units:
                if claim.is_negative:
                    return None
                continue
            anchor = self._anchor(claim, "user" if is_request or is_order else speaker, is_request, anchors)
            if anchor is None or not self._bears_out(claim, anchor, is_request, is_order):
                return None
            # "The flat has 68 m², and the rent is 7,000" may not take its rent from another flat.
            beside = self._said[anchors[-1].line] if anchors and anchors[-1].line != anchor.line else []
            if any(_takes_a_place(n, claim, said.claim, numbers=True) for n in _numbers(claim) for said in beside):
                return None
            anchors.append(anchor)
        return self._lines[max(anchors, key=lambda said: len(said.holds)).line] if anchors else None

    def _anchor(self, claim: Claim, speaker: str, is_request: bool, before: Sequence[_Said]) -> _Said | None:
        """The clause that says most of the same, in a fitting mood; of equals, the newest."""
        best, best_rank = None, (0.0, False, False)
        reports = claim.is_done and not claim.is_negative and not is_request
        deeds = {unit for unit in claim.units if unit[0] == "~"}
        for said in (said for line in self._said for said in line):
            # "The user booked a table" is borne out by the assistant's report.
            if speaker and said.speaker != speaker and not (speaker == "user" and claim.is_done and not is_request):
                continue
            if not is_request and said.is_question and not claim.is_pending and not REQUEST.search(claim.text):
                continue
            if reports and (said.is_wish or said.claim.is_pending or (deeds and deeds.isdisjoint(said.holds))):
                continue
            shared = sum(1.5 if unit[0] == "#" else 1 for unit in set(claim.units) if _has(said.holds, unit))
            rank = (
                shared,
                bool(before) and before[-1].line == said.line,
                claim.is_pending or not said.claim.is_pending,
            )
            if shared and rank >= best_rank:
                best, best_rank = said, rank
        return best

    def _bears_out(self, claim: Claim, anchor: _Said, is_request: bool, is_order: bool) -> bool:
        if claim.is_negative != anchor.claim.is_negative:
            return False
        nearby = [
            said for line in self._said[max(anchor.line - _NEARBY, 0) : anchor.line + _NEARBY + 1] for said in line
        ]
        if is_order:
            nearby = [said for said in nearby if said.line == anchor.line]
            if not any(said.is_wish or said.claim.is_negative for said in nearby):
                return False
        holds = _union(nearby)
        missing = {unit for unit in claim.units if not _has(holds, unit)}
        allowed = 0 if is_order else (len(set(claim.units)) - len(missing)) // _SUPPORTED_A_NEW_WORD
        if len(missing) > allowed or not all(self._is_rewording(unit, claim, anchor) for unit in missing):
            return False
        own = [said for said in nearby if said.line == anchor.line]
        if is_request and not _is_asked_for(claim, anchor, nearby):
            return False
        if claim.is_done and not is_request and not anchor.claim.is_done and not _covers(own, claim, "~"):
            return False
        return _keeps_polarity(claim, nearby) and _keeps_numbers_bound(claim, anchor, nearby)

    def _is_rewording(self, unit: str, claim: Claim, anchor: _Said) -> bool:
        """A word that nobody said nearby may not take the place of a like one, as "blue" would of "red"."""
        if is_exact(unit) or unit in claim.names:
            return False
        sources = [said.claim for said in self._said[anchor.line] if not said.holds.isdisjoint(claim.units)]
        dropped = {other for source in sources for other in source.units} - set(claim.units)
        if any(other in dropped for other, _ in related(unit)) or any(_takes_a_place(unit, claim, s) for s in sources):
            return False
        return _has(self._holds, unit) or commonness(unit) >= _ORDINARY


def _said_in(lines: Sequence[Line], at: int) -> Iterator[_Said]:
    """A line's clauses. One that opens with a yes or a no also says, or denies, what it was just asked."""
    line = lines[at]
    if at and lines[at - 1].speaker != line.speaker and (NO.search(line.text) or YES.search(line.text)):
        before, denies = lines[at - 1].text, not YES.search(line.text)
        asked = [before[start:end] for start, end in sentences(before) if is_question(before[start:end])]
        for claim in claims_of(asked[-1]) if asked else ():
            negated = frozenset(claim.units if denies else ())
            answer = replace(claim, is_negative=denies, negated=negated, is_done=False)
            is_wish = line.speaker == "user" or bool(REQUEST.search(asked[-1])) or claim.is_pending
            yield _Said(answer, at, line.speaker, _spelled(claim), False, is_wish)
    for start, end in sentences(line.text):
        sentence = line.text[start:end]
        claims = claims_of(sentence)
        is_wish = line.speaker == "user" and bool(
            REQUEST.search(sentence) or ORDER.search(sentence) or any(map(_is_imperative, claims))
        )
        for claim in claims:
            asks = is_question(sentence) and (claim is claims[-1] or sentence.isascii())
            yield _Said(claim, at, line.speaker, _spelled(claim), asks, is_wish)


def _is_imperative(claim: Claim) -> bool:
    opening = claim.text.split()[0].lower()
    if not opening.isascii() or opening.endswith(("ed", "ing", "s")):
        return False
    first = claims_of(opening)
    return len(claim.units) > 1 and bool(first) and any(unit[0] == "~" for unit in first[0].units) and not claim.is_done


def _is_asked_for(claim: Claim, anchor: _Said, nearby: Sequence[_Said]) -> bool:
    """What is to be done stands in the user's own words, or in the question that they answered."""
    theirs = [s for s in nearby if s.speaker == "user" or (s.line == anchor.line - 1 and s.is_question)]
    holds = _union(theirs)
    return _covers(theirs, claim, "~") and 2 * sum(_has(holds, unit) for unit in claim.units) > len(claim.units)


def _covers(said: Iterable[_Said], claim: Claim, mark: str) -> bool:
    return {unit for unit in claim.units if unit[0] == mark} <= _union(said)


def _keeps_polarity(claim: Claim, nearby: Sequence[_Said]) -> bool:
    """What was only ever denied is not affirmed, and what the claim denies was denied."""
    stated = [said for said in nearby if not said.is_question]
    denied = {unit for said in stated for unit in said.claim.negated}
    affirmed = {unit for said in stated for unit in said.claim.units if unit not in said.claim.negated}
    if not claim.is_negative:
        return (denied - affirmed).isdisjoint(claim.units)
    negative = _union(said for said in nearby if said.claim.is_negative)
    return not claim.negated & affirmed or any(_has(negative, unit) for unit in claim.negated)


def _keeps_numbers_bound(claim: Claim, anchor: _Said, nearby: Sequence[_Said]) -> bool:
    """A number from nearby may not stand where the log has another."""
    if not Counter(_numbers(claim)) <= reduce(or_, (Counter(_numbers(said.claim)) for said in nearby)):
        return False
    for at, number in enumerate(claim.units):
        if number[0] != "#":
            continue
        homes = [said for said in nearby if number in said.holds]
        if number not in anchor.holds and set(_numbers(anchor.claim)) - set(claim.units):
            return False
        if any(_takes_a_place(number, claim, said.claim, numbers=True) for said in (anchor, *homes)):
            return False
        for word in (unit for unit in claim.units[max(at - 1, 0) : at + 2] if unit[0] != "#"):
            has_another = any(word in _beside_numbers(said.claim) for said in nearby)
            if has_another and not any(_has(said.holds, word) for said in homes):
                return False
    return True


def _takes_a_place(unit: str, claim: Claim, source: Claim, *, numbers: bool = False) -> bool:
    """Whether the source has something else between the same neighbours."""

    def places(units: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, str]]]:
        padded = ("", *units, "")
        return ((padded[at], (padded[at - 1], padded[at + 1])) for at in range(1, len(units) + 1))

    ours = {around for each, around in places(claim.units) if each == unit}
    ours -= {around for each, around in places(source.units) if each == unit}
    return any(around in ours and (each[0] == "#") == numbers for each, around in places(source.units))


def _beside_numbers(claim: Claim) -> set[str]:
    return {unit for pair in pairwise(claim.units) if any(unit[0] == "#" for unit in pair) for unit in pair}


def _numbers(claim: Claim) -> list[str]:
    return [unit for unit in claim.units if unit[0] == "#"]


def _spelled(claim: Claim) -> frozenset[str]:
    return frozenset(claim.units).union(*(unit for unit in claim.units if is_han(unit)))


def _union(said: Iterable[_Said]) -> frozenset[str]:
    return frozenset[str]().union(*(each.holds for each in said))


def _has(holds: frozenset[str], unit: str) -> bool:
    return unit in holds or (is_han(unit) and holds.issuperset(unit))
