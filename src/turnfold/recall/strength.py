"""How surely a message needs the archive: its wording sets a range, and what the archive holds sets the place in it."""

import numpy as np

from turnfold.recall.index import Index, characters, column, rarity
from turnfold.recall.matches import hits_of, specificity
from turnfold.recall.question import Kind, Question
from turnfold.recall.related import related
from turnfold.records import Passage
from turnfold.text.terms import terms

_RANGES = {
    Kind.REMARK: (0.0, 0.1),
    Kind.TASK: (0.3, 0.45),
    Kind.QUESTION: (0.25, 0.9),
    Kind.HINT: (0.55, 0.9),
    Kind.PAST: (1.0, 1.0),
}
_LEAST_SHARE = {Kind.REMARK: 0.3, Kind.TASK: 0.15, Kind.QUESTION: 0.15}
_IF_IN_VIEW = {Kind.QUESTION: 0.3, Kind.HINT: 0.5, Kind.PAST: 0.8}
"""What is left of the strength when the tail speaks of the same thing as well as the archive does."""
_FULL_SHARE = 0.5
"""One message seldom holds more of a question's words than this, even when it is the answer."""
_CHANCE = 0.05
"""A match that is both weak and partial, such as 用 for 会员有什么用, counts only if the wording refers back."""
_RARE = 3
"""A remark wakes only a word that few pieces hold, and that the tail does not."""
_JUST_SAID = 2
"""Messages."""


def strength_of(question: Question, index: Index, upto: int, *, by_meaning: bool) -> float:
    """The question is the index's last message."""
    kind, folded = question.kind, index.pieces_upto(upto)
    if kind == Kind.VAGUE or not folded:
        return 0.0
    if kind == Kind.PAST and (question.days or question.speakers):
        return 1.0
    if kind == Kind.PAST and not (by_meaning or _is_known(question, index, folded)):
        return 0.0
    asked = max(len(index.parts_before) - 2, upto)
    end, recent = index.pieces_upto(asked), index.pieces_upto(max(asked - _JUST_SAID, upto))
    uses = {term: index.frequency(term, folded) for term in question.topic}
    known = [term for term, count in uses.items() if count]
    if kind == Kind.REMARK:
        known = [term for term in known if _RARE >= uses[term] == index.frequency(term, end)]
    if not known:
        return float(kind == Kind.PAST)
    weights = {term: specificity(term, count, folded) for term, count in uses.items()}
    whole = sum(weights.values())
    if sum(map(weights.__getitem__, known)) <= _LEAST_SHARE.get(kind, 0) * whole:
        return 0.0
    held, in_tail = _most_in_one_part(index, weights, end, index.parts_before[upto])
    if held <= _LEAST_SHARE.get(kind, 0) * whole:
        return 0.0
    # One everyday word in common is chance, even if it is the whole question.
    sureness = min(1.0, held / whole / _FULL_SHARE) * min(1.0, held / rarity(1, folded)) ** 2
    if kind <= Kind.QUESTION and sureness * held / whole < _CHANCE:
        return 0.0
    least, most = _RANGES[kind]
    strength = least + (most - least) * sureness
    just_said = sum(weights[term] for term in uses if index.frequency(term, end) > index.frequency(term, recent))
    follows_up = question.follows_up or max(in_tail, just_said) >= max(held, _FULL_SHARE * whole)
    return strength * _IF_IN_VIEW.get(kind, 0) if follows_up else strength


def strength_elsewhere(question: Question, passage: Passage) -> float:
    """The same, for a hit from one of the user's other sessions."""
    if question.kind in (Kind.VAGUE, Kind.PAST):
        return float(question.kind == Kind.PAST)
    topic = set(question.topic)
    share = len(topic.intersection(terms(passage.text))) / max(len(topic), 1)
    most = _RANGES[question.kind][1]
    return most * min(1.0, share / _FULL_SHARE) if share > _LEAST_SHARE.get(question.kind, 0) else 0.0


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
    is_first = np.ones(len(part), np.bool_)
    is_first[1:] = (part[1:] != part[:-1]) | (hits.row[1:] != hits.row[:-1])
    held = np.bincount(part, np.array(list(weights.values()))[hits.row] * is_first)
    return float(held[:split].max(initial=0)), float(held[split:].max(initial=0))
