"""How surely a message needs the archive: its wording sets a range, and what the archive holds sets the place in it."""

from collections.abc import Sequence

import numpy as np

from turnfold.recall.index import Index, characters, column, rarity
from turnfold.recall.matches import hits_of
from turnfold.recall.question import Kind, Question
from turnfold.recall.related import related
from turnfold.records import Passage
from turnfold.text.terms import terms

_RANGES = {Kind.REMARK: (0.0, 0.1), Kind.TASK: (0.0, 0.45), Kind.QUESTION: (0.2, 0.9), Kind.PAST: (1.0, 1.0)}
_RARE = 3
"""A remark wakes only a word that few pieces hold."""


def strength_of(question: Question, index: Index, upto: int, *, by_meaning: bool) -> float:
    folded = index.pieces_upto(upto)
    if question.kind == Kind.VAGUE or not folded:
        return 0.0
    topic = question.topic
    if question.kind == Kind.PAST:
        can_answer = by_meaning or question.days or question.speakers or _is_known(question, index, folded)
        return 1.0 if can_answer else 0.0
    before_question = index.pieces_upto(max(len(index.parts_before) - 2, upto))
    uses = {term: index.frequency(term, folded) for term in topic}
    # What the tail still speaks of needs no recalling.
    dormant = [term for term in topic if 0 < uses[term] == index.frequency(term, before_question)]
    if question.kind == Kind.REMARK:
        dormant = [term for term in dormant if uses[term] <= _RARE]
    if not dormant:
        return 0.0
    weights = {term: rarity(uses[term] or 4, folded) for term in topic}
    share = _most_in_one_part(index, {term: weights[term] for term in dormant}, folded) / sum(weights.values())
    least, most = _RANGES[question.kind]
    return least + (most - least) * min(1.0, share / 0.6) if share > (0.15 if least else 0.3) else 0.0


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
