"""Weighs the signals. training/recall/train.py learns the weights."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from turnfold.recall.index import Index
from turnfold.recall.matches import Numbers
from turnfold.recall.question import Question
from turnfold.recall.signals import Candidates
from turnfold.text.arrays import Floats

SOME_OVERLAP = 0.05
"""With less, a piece ranks only for the kind of sentence that it is."""
_OWN = {"terms": 1.0, "related terms": 0.5, "meaning": 0.7}
_AROUND = frozenset(
    {"rest of part", "piece before", "piece after", "previous part", "two parts before", "next part"}
    | {"link in part", "named time", "named speaker"}
)
_MOST_FROM_AROUND = 0.1


@dataclass(frozen=True, slots=True)
class Ranking:
    """Best first. A chance is the share of the answer that a piece is expected to hold; together they make 1."""

    pieces: Numbers
    chances: NDArray[np.float64]
    overlaps: NDArray[np.float64]
    """How much of the question each piece holds, or stands beside. Unlike a chance, it is low when nothing fits."""

    def at_least(self, chance: float, overlap: float) -> "Ranking":
        """Those with this much overlap, and among them this share of the chances."""
        kept = self.overlaps >= overlap
        kept &= self.chances >= chance * self.chances[kept].sum()
        return Ranking(self.pieces[kept], self.chances[kept], self.overlaps[kept])


@cache
def _weights() -> dict[str, dict[str, float]]:
    stored = json.loads(files("turnfold").joinpath("data/recall.json").read_bytes())
    return {model: stored[model] for model in ("words", "words and meaning")}


def rank(index: Index, question: Question, pieces: int, meaning: Floats | None) -> Ranking:
    """Among the first `pieces`. `meaning` is each one's cosine with the question, if there is an embedder."""
    if not pieces or not len((candidates := Candidates(index, question, pieces, meaning)).pieces):
        return Ranking(np.zeros(0, np.intp), np.zeros(0), np.zeros(0))
    signals, weights = candidates.signals(), _weights()["words" if meaning is None else "words and meaning"]
    table = np.array(list(signals.values()), np.float64)
    scores = np.array([weights[name] for name in signals]) @ table
    # Rounded, so that the last bits of a sum, which differ between machines, seldom decide the order.
    odds = np.exp((scores - scores.max()).round(3))
    order = np.lexsort((-candidates.pieces, -odds))
    own, around = np.array([(_OWN.get(name, 0.0), name in _AROUND) for name in signals]).T @ table
    overlaps = own + np.minimum(0.2 * around, _MOST_FROM_AROUND)
    return Ranking(candidates.pieces[order], odds[order] / odds.sum(), overlaps[order].round(3))


def blended(rankings: list[Ranking], shares: list[float]) -> Ranking:
    """One ranking for several questions, so that the easiest does not take all the room."""
    if len(rankings) == 1:
        return rankings[0]
    pieces, place = np.unique(np.concatenate([each.pieces for each in rankings]), return_inverse=True)
    weighted = [each.chances * share / sum(shares) for each, share in zip(rankings, shares, strict=True)]
    chances, overlaps = np.zeros((2, len(pieces)))
    np.add.at(chances, place, np.concatenate(weighted))
    np.maximum.at(overlaps, place, np.concatenate([each.overlaps for each in rankings]))
    order = np.lexsort((-pieces, -chances))
    return Ranking(pieces[order], chances[order], overlaps[order])
