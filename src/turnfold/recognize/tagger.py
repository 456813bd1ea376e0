"""A small convolutional network over words and clauses. training/tagger has its twin and its data.

Every weight and activation is a small whole number, so float32 sums are exact: a message gets the same tags on any
machine and in any batch, which is what lets a cold start give the same bytes as a warm one.
"""

from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Literal, NamedTuple, get_args

import numpy as np

from turnfold.recognize.words import Batch
from turnfold.text.arrays import Floats, product

Kind = Literal["want", "fact", "rule", "fix", "drop", "ask", "offer", "yes", "no", "done", "fail", "will", "feel"]
KINDS: tuple[Kind, ...] = get_args(Kind)
CLAUSE_COLUMNS = (*KINDS, "matters", "needed")
"""That a clause holds each kind; that it matters; that it is still needed at the end."""
SKIP, KEEP, ATTRIBUTE, VALUE, MORE_VALUE = range(5)
"""What a word is within its clause. MORE_VALUE continues the value before it."""

DILATIONS = (1, 2, 4)
WEIGHT_UNIT = 64
ACTIVATION_UNIT = 16
ACTIVATION_LIMIT = 255
_LOGIT_UNIT = 1.7 * ACTIVATION_UNIT
"""On held-out domains the network is too sure of itself, by about this factor."""


class Tags(NamedTuple):
    roles: Floats
    """For each place, the chance of each role, given that its clause matters."""
    clauses: Floats
    """For each clause, the chances in CLAUSE_COLUMNS."""


@cache
def weights() -> dict[str, Floats]:
    return load_weights(files("turnfold").joinpath("data/tagger.npz"))


def load_weights(path: Traversable) -> dict[str, Floats]:
    with path.open("rb") as file:
        loaded = {name: array.astype(np.float32) for name, array in np.load(file).items()}
    projected = np.rint(product(loaded["vectors"], loaded.pop("projection")) / WEIGHT_UNIT)
    loaded["rows"] = np.concatenate([loaded["rows"], projected])
    return loaded


def tag(batch: Batch) -> Tags:
    net = weights()
    is_word = (batch.rows[:, :1] > 0).astype(np.float32)
    starts = batch.clause_starts
    words = _settled(net["rows"].take(batch.rows.T, axis=0).sum(axis=0) / (WEIGHT_UNIT / ACTIVATION_UNIT), is_word)
    for layer, dilation in enumerate(DILATIONS):
        words = _block(words, f"word{layer}", dilation, is_word)
    is_clause = is_word[starts]
    clauses = np.maximum.reduceat(words, starts)
    for layer in range(2):
        clauses = _block(clauses, f"clause{layer}", 1, is_clause)
    lengths = np.diff(starts, append=len(words))
    words = _settled(words + np.repeat(_linear(clauses, "down"), lengths, axis=0), is_word)
    words = _block(words, "last", 1, is_word)
    roles = np.exp(np.clip(_linear(words, "roles") / _LOGIT_UNIT, -30, 30))
    chances = 1 / (1 + np.exp(np.clip(_linear(clauses, "clauses") / -_LOGIT_UNIT, -30, 30)))
    return Tags(roles / roles.sum(axis=1, keepdims=True), chances)


def _linear(inputs: Floats, name: str) -> Floats:
    net = weights()
    outputs = product(inputs, net[name])
    outputs *= 1 / WEIGHT_UNIT
    outputs += net[f"{name}_bias"]
    return outputs


def _block(inputs: Floats, name: str, dilation: int, mask: Floats) -> Floats:
    """A residual convolution over each place and its two neighbours at `dilation`."""
    width = inputs.shape[1]
    around = np.zeros((len(inputs), 3 * width), np.float32)
    around[dilation:, :width] = inputs[:-dilation]
    around[:, width:-width] = inputs
    around[:-dilation, -width:] = inputs[dilation:]
    outputs = _linear(around, name)
    np.maximum(outputs, 0, out=outputs)
    outputs += inputs
    return _settled(outputs, mask)


def _settled(values: Floats, mask: Floats) -> Floats:
    np.rint(values, out=values)
    np.minimum(values, ACTIVATION_LIMIT, out=values)
    np.maximum(values, -ACTIVATION_LIMIT, out=values)
    values *= mask
    return values
