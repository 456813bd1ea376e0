"""Where a question's terms occur, as themselves or as related words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnfold.recall.index import Index, characters, rarity
from turnfold.recall.question import Question
from turnfold.recall.related import commonness, related
from turnfold.text.arrays import Floats
from turnfold.text.terms import is_han

Numbers = NDArray[np.intp]

_MOST_TERMS = 16
_MOST_POSTINGS = 4000
"""A word this common says little, so only its newest uses are read."""
_MOST_RELATED_POSTINGS = 3000
_CHARACTER_CLOSENESS = 0.35
_NESTED = 0.6
_IF_ABSENT = 4
_EVERYDAY = 0.3


@dataclass(frozen=True, slots=True)
class Hits:
    """One entry for each occurrence: of which term, in which piece, and how closely (1 for the term itself)."""

    row: Numbers
    piece: Numbers
    closeness: Floats


def specificity(term: str, frequency: int, pieces: int) -> float:
    """How much a term tells: it is rare in this conversation, and not an everyday word that happens to be."""
    return rarity(frequency or _IF_ABSENT, pieces) * min(1.0, 1 - _EVERYDAY * (commonness(term) - 4))


def weighted_terms(index: Index, question: Question, pieces: int) -> dict[str, float]:
    """The question's weightiest terms, in its own order. One that never occurs is left with its related words."""
    weights = {
        term: weight * specificity(term, index.frequency(term, pieces), pieces)
        for term, weight in question.weights.items()
    }
    for whole in [term for term in weights if len(term) > 2 and is_han(term)]:
        # A long Chinese word and the words inside it are one word of the question.
        if inner := [term for term in weights if term != whole and len(term) > 1 and term in whole]:
            weights |= {term: weights[term] * _NESTED for term in (whole, *inner)}
    kept = set(sorted(weights, key=lambda term: (term not in index.postings, -weights[term]))[:_MOST_TERMS])
    return {term: weight for term, weight in weights.items() if term in kept}


def hits_of(index: Index, terms: list[str], pieces: int, *, loosely: bool = False) -> Hits:
    """Among the first `pieces`. `loosely` adds related words, and the characters of Chinese words."""
    runs, rows, closenesses = [], [], []
    for row, term in enumerate(terms):
        frequency = index.frequency(term, pieces)
        if frequency:
            runs.append(index.holding(term)[max(frequency - _MOST_POSTINGS, 0) : frequency])
            rows.append(row)
            closenesses.append(1.0)
        if not loosely:
            continue
        own, left = rarity(frequency or _IF_ABSENT, pieces), _MOST_RELATED_POSTINGS
        for other, closeness in [(one, _CHARACTER_CLOSENESS) for one in characters(term)] + related(term):
            if other in index.postings and other not in terms and 0 < (uses := index.frequency(other, pieces)) <= left:
                left -= uses
                runs.append(index.holding(other)[:uses])
                rows.append(row)
                closenesses.append(closeness * min(1.0, rarity(uses, pieces) / own))
    sizes = np.array([len(run) for run in runs], np.intp)
    found = np.frombuffer(b"".join(runs), np.int32).astype(np.intp)
    return Hits(np.array(rows, np.intp).repeat(sizes), found, np.array(closenesses, np.float32).repeat(sizes))


def table_of(hits: Hits, rows: int, places: Numbers, width: int) -> Floats:
    """The closest match of each term at each place, given the place of each hit."""
    table = np.zeros(rows * width, np.float32)
    np.maximum.at(table, hits.row * width + places, hits.closeness)
    return table.reshape(rows, width)
