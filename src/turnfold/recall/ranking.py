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


@dataclass(frozen=True, slots=True)
class Ranking:
    """Best first. A chance is the share of the answer that a piece is expected to hold; together they make 1."""

    pieces: Numbers
    chances: NDArray[np.float64]


@cache
def _weights() -> dict[str, dict[str, float]]:
    stored = json.loads(files("turnfold").joinpath("data/recall.json").read_bytes())
    return {model: stored[model] for model in ("words", "words and meaning")}


def rank(index: Index, question: Question, pieces: int, meaning: Floats | None) -> Ranking:
    """Among the first `pieces`. `meaning` is each one's cosine with the question, if there is an embedder."""
    if not pieces or not len((candidates := Candidates(index, question, pieces, meaning)).pieces):
        return Ranking(np.zeros(0, np.intp), np.zeros(0))
    signals, weights = candidates.signals(), _weights()["words" if meaning is None else "words and meaning"]
    scores = np.array([weights[name] for name in signals]) @ np.array(list(signals.values()), np.float64)
    # Rounded, so that the last bits of a sum, which differ between machines, seldom decide the order.
    odds = np.exp((scores - scores.max()).round(3))
    order = np.lexsort((-candidates.pieces, -odds))
    return Ranking(candidates.pieces[order], odds[order] / odds.sum())
