"""The two small networks that score rows of features. training/tagger/scorers.py learns them."""

from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np

from turnfold.text.arrays import Floats, product

Scorer = Literal["linker", "ranker"]


@cache
def _weights(scorer: Scorer) -> dict[str, Floats]:
    with files("turnfold").joinpath(f"data/{scorer}.npz").open("rb") as file:
        return dict(np.load(file))


def odds(scorer: Scorer, features: Floats) -> Floats:
    net = _weights(scorer)
    hidden = np.maximum(product(features, net["hidden"]) + net["hidden_bias"], 0)
    scores: Floats = np.exp(np.minimum((hidden * net["out"]).sum(axis=1) + net["out_bias"], 30))
    return scores
