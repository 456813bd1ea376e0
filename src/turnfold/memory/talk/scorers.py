"""The two small networks that score rows of features. training/tagger/scorers.py learns them."""

from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np

from turnfold.recognize.tagger import Floats

Scorer = Literal["linker", "ranker"]


@cache
def _weights(scorer: Scorer) -> dict[str, Floats]:
    with files("turnfold").joinpath(f"data/{scorer}.npz").open("rb") as file:
        return dict(np.load(file))


def odds(scorer: Scorer, features: Floats) -> Floats:
    net = _weights(scorer)
    hidden = np.maximum(features @ net["hidden"] + net["hidden_bias"], 0)
    scores: Floats = np.exp(np.minimum(hidden @ net["out"] + net["out_bias"], 30))
    return scores
