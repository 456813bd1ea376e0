"""How surely a message needs the archive: its wording sets a range, and what the archive holds sets the place in it."""

from collections.abc import Sequence

import numpy as np

from turnfold.recall.index import Index, characters, column, rarity
from turnfold.recall.matches import hits_of, specificity
from turnfold.recall.question import Kind, Question
from turnfold.recall.related import related
from turnfold.records import Passage
from turnfold.text.terms import terms

_RANGES = {Kind.REMARK: (0.0, 0.1), Kind.TASK: (0.2, 0.35), Kind.QUESTION: (0.25, 0.9), Kind.HINT: (0.55, 0.9)}
_LEAST_SHARE = {Kind.REMARK: 0.3, Kind.TASK: 0.15, Kind.QUESTION: 0.15, Kind.HINT: 0.0}
_FULL_SHARE = 0.5
"""One message seldom holds more of a question's words than this, even when it is the answer."""
_RARE = 3
"""A remark wakes only a word that few pieces hold, and that the tail does not."""


def strength_of(question: Question, index: Index, upto: int, *, by_meaning: bool) -> float:
    kind, folded = question.kind, index.pieces_upto(upto)
    if kind == Kind.VAGUE or not folded:
        return 0.0
    if kind == Kind.PAST:
        return float(bool(by_meaning or question.days or question.speakers or _is_known(question, index, folded)))
    before_question = index.pieces_upto(max(len(index.parts_before) - 2, upto))
    uses = {term: index.frequency(term, folded) for term in question.topic}
    weights = {term: specificity(term, count, folded) for term, count in uses.items()}
    in_tail = [term for term, count in uses.items() if index.frequency(term, before_question) > count]
    known = [term for term, count in uses.items() if count]
    if kind == Kind.REMARK:
        known = [term for term in known if uses[term] <= _RARE and term not in in_tail]
    whole = sum(weights.values())
    if sum(map(weights.__getitem__, known)) <= _LEAST_SHARE[kind] * whole:
        return 0.0
    held = _most_in_one_part(index, {term: weights[term] for term in known}, folded)
    if held <= _LEAST_SHARE[kind] * whole:
        return 0.0
    # One everyday word in common is chance, even if it is the whole question.
    sureness = min(1.0, held / whole / _FULL_SHARE) * min(1.0, held / rarity(1, folded)) ** 2
    least, most = _RANGES[kind]
    strength = least + (most - least) * sureness
    # What the tail is speaking of is seldom a question about the past.
    return strength / 3 if sum(map(weights.__getitem__, in_tail)) >= max(held, _FULL_SHARE * whole) else strength


def strength_elsewhere(question: Question, passages: Sequence[Passage]) -> float:
    if question.kind == Kind.VAGUE or not passages:
        return 0.0
    if question.kind == Kind.PAST:
        return 1.0
    topic = set(question.topic)
    share = max(len(topic.intersection(terms(passage.text))) for passage in passages) / max(len(topic), 1)
    return _RANGES[question.kind][1] * share if share >= 0.3 else 0.0


def _is_known(question: Question, index: Index, folded: int) -> bool:
    words = list(question.weights)
    return any(index.frequency(term, folded) for term in words) or any(
        index.frequency(other, folded) for term in words for other in (*characters(term), *dict(related(term)))
    )


def _most_in_one_part(index: Index, weights: dict[str, float], folded: int) -> float:
    hits = hits_of(index, list(weights), folded)
    pairs = np.unique(column(index.part)[hits.piece].astype(np.intp) * len(weights) + hits.row)
    part, row = np.divmod(pairs, len(weights))
    return float(np.bincount(part, np.array(list(weights.values()))[row]).max())
