"""How surely a message needs the archive: its wording sets a range, and what the archive holds sets the place in it."""

from collections.abc import Sequence

import numpy as np

from turnfold.recall.index import Index, characters, column, rarity
from turnfold.recall.matches import hits_of, specificity
from turnfold.recall.question import Kind, Question
from turnfold.recall.related import related
from turnfold.records import Passage
from turnfold.text.terms import terms

_RANGES = {Kind.REMARK: (0.0, 0.1), Kind.TASK: (0.3, 0.45), Kind.QUESTION: (0.25, 0.9), Kind.HINT: (0.55, 0.9)}
_LEAST_SHARE = {Kind.REMARK: 0.3, Kind.TASK: 0.15, Kind.QUESTION: 0.15, Kind.HINT: 0.0}
_FULL_SHARE = 0.5
"""One message seldom holds more of a question's words than this, even when it is the answer."""
_RARE = 3
"""A remark wakes only a word that few pieces hold, and that the tail does not."""
_JUST_SAID = 2
"""Messages."""


def strength_of(question: Question, index: Index, upto: int, *, by_meaning: bool) -> float:
    """The question is the index's last message."""
    kind, folded = question.kind, index.pieces_upto(upto)
    if kind == Kind.VAGUE or not folded:
        return 0.0
    if kind == Kind.PAST:
        return float(bool(by_meaning or question.days or question.speakers or _is_known(question, index, folded)))
    asked = max(len(index.parts_before) - 2, upto)
    end, recent = index.pieces_upto(asked), index.pieces_upto(max(asked - _JUST_SAID, upto))
    uses = {term: index.frequency(term, folded) for term in question.topic}
    known = [term for term, count in uses.items() if count]
    if kind == Kind.REMARK:
        known = [term for term in known if _RARE >= uses[term] == index.frequency(term, end)]
    if not known:
        return 0.0
    weights = {term: specificity(term, count, folded) for term, count in uses.items()}
    whole = sum(weights.values())
    if sum(map(weights.__getitem__, known)) <= _LEAST_SHARE[kind] * whole:
        return 0.0
    held, in_tail = _most_in_one_part(index, weights, end, index.parts_before[upto])
    if held <= _LEAST_SHARE[kind] * whole:
        return 0.0
    # One everyday word in common is chance, even if it is the whole question.
    sureness = min(1.0, held / whole / _FULL_SHARE) * min(1.0, held / rarity(1, folded)) ** 2
    least, most = _RANGES[kind]
    strength = least + (most - least) * sureness
    just_said = sum(weights[term] for term in uses if index.frequency(term, end) > index.frequency(term, recent))
    if max(in_tail, just_said) >= max(held, _FULL_SHARE * whole):
        # It follows up on what is still in view.
        return strength / 3 if kind >= Kind.QUESTION else 0.0
    return strength


def strength_elsewhere(question: Question, passages: Sequence[Passage]) -> float:
    """The same, for hits from the user's other sessions."""
    if question.kind == Kind.VAGUE or not passages:
        return 0.0
    if question.kind == Kind.PAST:
        return 1.0
    topic = set(question.topic)
    share = max(len(topic.intersection(terms(passage.text))) for passage in passages) / max(len(topic), 1)
    return _RANGES[question.kind][1] * min(1.0, share / _FULL_SHARE) if share > _LEAST_SHARE[question.kind] else 0.0


def _is_known(question: Question, index: Index, folded: int) -> bool:
    words = list(question.weights)
    return any(index.frequency(term, folded) for term in words) or any(
        index.frequency(other, folded) for term in words for other in (*characters(term), *dict(related(term)))
    )


def _most_in_one_part(index: Index, weights: dict[str, float], pieces: int, split: int) -> tuple[float, float]:
    """The most weight that one part holds: among the parts before `split`, and among the rest."""
    hits = hits_of(index, list(weights), pieces)
    part = column(index.part)[hits.piece]
    # Each term's hits are in order, so a repeat within a part follows its first.
    is_first = (np.diff(part, prepend=-1) != 0) | (np.diff(hits.row, prepend=-1) != 0)
    held = np.bincount(part, np.array(list(weights.values()))[hits.row] * is_first)
    return float(held[:split].max(initial=0)), float(held[split:].max(initial=0))
