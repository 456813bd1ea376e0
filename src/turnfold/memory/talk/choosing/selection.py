"""Fills the room. Each step adds an item at its barest, or words one more fully: whichever gives most for a token."""

from collections.abc import Callable, Sequence
from functools import cache
from heapq import heapify, heappop, heappush

from turnfold.memory.focus import Focus
from turnfold.memory.talk.choosing.pricing import Candidate
from turnfold.memory.talk.choosing.ranking import rank
from turnfold.memory.talk.items import Item, Ledger
from turnfold.memory.talk.writing.cutting import BARE, CORE, TERSE, WHOLE, has_core
from turnfold.memory.talk.writing.layout import audit, compact, phrase

_WORTHLESS = {True: 0.02, False: 0.08}
"""For a user's item and for the assistant's. Room is better left to the tail than filled with a reply's padding."""
_CONVEYS = {CORE: 0.7, BARE: 0.88, TERSE: 1.0, WHOLE: 1.04}
"""The share of an item's worth that a reader gets from each wording."""
_CLEAR, _WORTH_CUTTING = 0.6, 0.2
_IF_LABELLED = 0.15
_COST_POWER = 0.7
"""A long name is no less needed than a short one, so length counts for less than in a plain knapsack."""
_MOST_MISFITS = 20
"""Past this, whatever still fits is there only for being short."""
_PASSES = 3

Wordings = Callable[[int, int], tuple[str, int]]
"""The text and the cost of the candidate at a place, at a length."""


def select(ledger: Ledger, room: int, focus: Focus, cost: Callable[[str], int]) -> str:
    ranked = rank(ledger, focus, room)
    candidates = [c for c in ranked if c.worth > _WORTHLESS[c.item.by_user] and not _is_in_view(c.item, focus)]
    is_audit = focus.policy.style == "audit"
    # Someone who is upset is quoted, not digested.
    upset = {c.item.message.index for c in candidates if c.item.kind == "feel" and c.item.clause.matters > 0.5}
    shortest = [WHOLE if is_audit else _shortest(c, c.item.message.index in upset) for c in candidates]

    @cache
    def written(place: int, length: int) -> tuple[str, int]:
        candidate = candidates[place]
        omitted = candidate.omitted if length <= BARE else ()
        text = (
            audit(ledger, candidate.item, focus) if is_audit else phrase(ledger, candidate.item, length, omitted, focus)
        )
        return text, cost(text) + 1

    # Joints and headings are only known once the lines are laid out, so the estimate is corrected a few times.
    best, best_size, allowed = "", 0, room
    for attempt in range(5 * _PASSES):
        phrases, left, is_full = _filled(candidates, shortest, written, allowed)
        body = "\n".join(phrases[at] for at in sorted(phrases)) if is_audit else compact(ledger, phrases, focus)
        size = focus.count(body)
        if best_size < size <= room:
            best, best_size = body, size
        if size <= room and (not is_full or room - size < 3 + room // 50 or attempt >= _PASSES - 1):
            break
        allowed = allowed - left + room - size if size > room else allowed + room - size
    return best


def _is_in_view(item: Item, focus: Focus) -> bool:
    """In the request that is held, or in the sentence of a rule."""
    return item.message.index == focus.held or (item.by_user and item.clause.sentence.rstrip("。.") in focus.said)


def _shortest(candidate: Candidate, is_upset: bool) -> int:
    """Where the tagger or the ranker is unsure of a clause, cutting it down would leave noise."""
    item = candidate.item
    if item.kind == "feel" or item.is_doubtful:
        return WHOLE
    if is_upset or item.may_bind or item.clause.matters < _CLEAR or candidate.worth < _WORTH_CUTTING:
        return TERSE
    return CORE if has_core(item) else BARE


def _conveyed(item: Item, length: int) -> float:
    """Values that have their labels lose less without the words around them."""
    is_labelled = all(span.attribute or span.type == "text" for span in item.clause.spans) and item.values
    return 1 - (1 - _CONVEYS[length]) * (_IF_LABELLED if is_labelled else 1)


def _filled(
    candidates: Sequence[Candidate], shortest: Sequence[int], written: Wordings, room: int
) -> tuple[dict[int, str], int, bool]:
    """The text of each chosen item, the room that is left, and whether anything found none."""

    def step(place: int, length: int, conveyed: float, spent: int) -> tuple[float, int, int, int]:
        extra = written(place, length)[1] - spent
        gain = candidates[place].worth * (_conveyed(candidates[place].item, length) - conveyed)
        return -gain / max(extra, 0.1) ** _COST_POWER, place, length, extra

    steps = [step(place, length, 0, 0) for place, length in enumerate(shortest) if written(place, length)[0]]
    heapify(steps)
    phrases: dict[int, str] = {}
    misfits = 0
    while steps and misfits < _MOST_MISFITS:
        _, place, length, extra = heappop(steps)
        if extra > room:
            misfits += 1
            continue
        item, (text, spent) = candidates[place].item, written(place, length)
        phrases[item.id], room = text, room - extra
        if length < (WHOLE if item.by_user else TERSE):
            heappush(steps, step(place, length + 1, _conveyed(item, length), spent))
    return phrases, room, misfits > 0
