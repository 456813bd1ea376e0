"""Fills the room: first as many items as fit at their barest, then longer wordings for the best of them."""

from collections.abc import Callable

from turnfold.memory.focus import Focus
from turnfold.memory.talk.items import Ledger
from turnfold.memory.talk.layout import audit, compact, phrase
from turnfold.memory.talk.pricing import Candidate
from turnfold.memory.talk.ranking import rank
from turnfold.memory.talk.wording import BARE, TERSE, WHOLE

_WORTHLESS = 0.02
_WORTH_MORE_WORDS = 0.25
"""Below this an item waits until the better ones read well."""
_COST_POWER = 0.6
"""A long name is no less needed than a short one, so length counts for less than in a plain knapsack."""
_PASSES = 4


def select(ledger: Ledger, room: int, focus: Focus, cost: Callable[[str], int]) -> str:
    ranked = rank(ledger, focus, room)
    candidates = [c for c in ranked if c.worth > _WORTHLESS and c.item.message.index != focus.held]
    is_audit = focus.policy.style == "audit"
    # Someone who is upset is quoted, not digested.
    upset = {c.item.message.index for c in candidates if c.item.kind == "feel" and c.item.clause.matters > 0.5}
    written: dict[tuple[int, int], str] = {}

    def write(candidate: Candidate, length: int) -> str:
        item = candidate.item
        if (item.id, length) not in written:
            is_quoted = item.kind == "feel" or item.may_bind or item.is_doubtful
            words = WHOLE if is_quoted else max(length, TERSE if item.message.index in upset else BARE)
            omitted = (candidate.omitted | candidate.extras, candidate.omitted, set[int]())[length]
            text = audit(ledger, item, focus) if is_audit else phrase(ledger, item, words, omitted, focus)
            written[item.id, length] = text
        return written[item.id, length]

    candidates = [candidate for candidate in candidates if write(candidate, BARE)]
    candidates.sort(key=lambda candidate: -candidate.worth / (cost(write(candidate, BARE)) + 1) ** _COST_POWER)
    needed = [candidate for candidate in candidates if candidate.worth >= _WORTH_MORE_WORDS]
    others = [candidate for candidate in candidates if candidate.worth < _WORTH_MORE_WORDS]
    own_words = [candidate for candidate in needed if candidate.item.by_user]
    rounds = [(needed, BARE), (needed, TERSE), (others, TERSE), (own_words, WHOLE)]

    # Joints and headings are only known once the lines are laid out, so the estimate is corrected a few times.
    best, best_size, allowed = "", 0, room
    for attempt in range(4 * _PASSES):
        phrases: dict[int, str] = {}
        left, is_full = allowed, False
        for members, length in rounds:
            for candidate in members:
                at = candidate.item.id
                if length != BARE and members is not others and at not in phrases:
                    continue
                text = write(candidate, length)
                extra = cost(text) - cost(phrases[at]) if at in phrases else cost(text) + 1
                if extra <= left and text:
                    phrases[at], left = text, left - extra
                else:
                    is_full = True
            if left < 2:
                break
        body = "\n".join(phrases[at] for at in sorted(phrases)) if is_audit else compact(ledger, phrases, focus)
        size = focus.count(body)
        if best_size < size <= room:
            best, best_size = body, size
        if size <= room and (not is_full or room - size < 3 + room // 50 or attempt >= _PASSES - 1):
            break
        allowed = allowed - left + room - size if size > room else allowed + room - size
    return best
