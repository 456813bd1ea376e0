"""A small convolutional network over words, clauses and messages. training/tagger has its twin and its data.

Every weight and activation is a small whole number, so float32 sums are exact: a message gets the same tags on any
machine and in any batch, which is what lets a cold start give the same bytes as a warm one.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from turnfold.recognize.words import Batch
from turnfold.text.arrays import Floats, product

Kind = Literal["want", "fact", "rule", "fix", "drop", "ask", "offer", "yes", "no", "done", "fail", "will", "feel"]
KINDS: tuple[Kind, ...] = get_args(Kind)
CLAUSE_COLUMNS = (*KINDS, "matters", "needed")
"""That a clause holds each kind; that it matters; that it is still needed at the end."""
SKIP, KEEP, ATTRIBUTE, VALUE, MORE_VALUE = ROLES = range(5)
"""What a word is within its clause. MORE_VALUE continues the value before it."""
WORD_COLUMNS = ("opens", "closes", "needed", "replaces")
"""That a word is the first, or the last, worth noting; that it is needed at the end; that it corrects a value."""

DILATIONS = (1, 2)
CLAUSE_LAYERS = 2
SLOT_SIZE = 24
MESSAGES_SEEN = 2
"""How many messages before its own a clause is read against."""
WEIGHT_UNIT = 64
ACTIVATION_UNIT = 16
ACTIVATION_LIMIT = 255
_LOGIT_UNIT = 1.3 * ACTIVATION_UNIT
"""On held-out domains the network is too sure of itself, by about this factor."""
_STORED_AS_IS = ("rows", "vectors")


class Tags(NamedTuple):
    roles: Floats
    """A line for each role: its chance at each place, given that the clause matters."""
    words: Floats
    """A line for each of WORD_COLUMNS."""
    slots: NDArray[np.int16]
    """For each place, a vector. Summed over a value, it is close to that of a value which it could replace."""
    clauses: Floats
    """For each clause, the chances in CLAUSE_COLUMNS."""
    gists: NDArray[np.uint8]
    """For each message, what the network passes on to the next ones."""


@cache
def weights() -> dict[str, Floats]:
    return load_weights(files("turnfold").joinpath("data/tagger.npz"))


def load_weights(path: Traversable) -> dict[str, Floats]:
    with path.open("rb") as file:
        net = {name: array.astype(np.float32) for name, array in np.load(file).items()}
    for name, array in net.items():
        # Dividing by a power of two keeps the sums exact.
        array /= 1 if name in _STORED_AS_IS or array.ndim == 1 else WEIGHT_UNIT
    projected = np.rint(product(net.pop("vectors"), net.pop("projection")))
    net["rows"] = np.concatenate([net["rows"], projected]).astype(np.int16)
    return net


def tag(batch: Batch, gists_before: Sequence[bytes] = ()) -> Tags:
    """`gists_before` are those of the messages that came before the batch."""
    net, starts = weights(), batch.clause_starts
    is_gap = batch.rows[:, 0] == 0
    (gaps,), (clause_gaps,) = is_gap.nonzero(), is_gap[starts].nonzero()
    summed = net["rows"].take(batch.rows.T, axis=0).sum(axis=0, dtype=np.int16)
    words = _settled(summed * np.float32(ACTIVATION_UNIT / WEIGHT_UNIT), gaps)
    for layer, dilation in enumerate(DILATIONS):
        words = _block(words, f"word{layer}", dilation, gaps)

    clauses = np.maximum.reduceat(words, starts)
    gists = np.maximum.reduceat(clauses, clause_gaps[:-1])
    before = b"".join(gists_before[-MESSAGES_SEEN:]).rjust(MESSAGES_SEEN * gists.shape[1], b"\0")
    run = np.concatenate([np.frombuffer(before, np.uint8).reshape(MESSAGES_SEEN, -1), gists])
    context = _linear(np.concatenate([run[at : at + len(gists)] for at in range(MESSAGES_SEEN + 1)], 1), "context")
    clauses[:-1] += context.repeat(clause_gaps[1:] - clause_gaps[:-1], axis=0)
    clauses = _settled(clauses, clause_gaps)
    for layer in range(CLAUSE_LAYERS):
        clauses = _block(clauses, f"clause{layer}", 1, clause_gaps)

    words[: starts[-1]] += _linear(clauses[:-1], "down").repeat(starts[1:] - starts[:-1], axis=0)
    scores = _linear(_block(_settled(words, gaps), "last", 1, gaps), "words")
    logits = np.ascontiguousarray(scores[:, :-SLOT_SIZE].T)
    odds = _odds(logits)
    roles, others = odds[: len(ROLES)], odds[len(ROLES) :]
    of_clauses = _odds(_linear(clauses, "clauses"))
    slots = scores[:, -SLOT_SIZE:].astype(np.int16)
    return Tags(
        roles / roles.sum(axis=0), others / (1 + others), slots, of_clauses / (1 + of_clauses), gists.astype(np.uint8)
    )


def _odds(logits: Floats) -> Floats:
    odds: Floats = np.exp(np.minimum(np.maximum(logits / _LOGIT_UNIT, -30), 30))
    return odds


def _linear(inputs: Floats, name: str) -> Floats:
    net = weights()
    outputs = product(inputs, net[name])
    outputs += net[f"{name}_bias"]
    return outputs


def _block(inputs: Floats, name: str, dilation: int, gaps: NDArray[np.intp]) -> Floats:
    """A residual convolution. Of each neighbour at `dilation` it may see only a part, which is cheaper and as good."""
    width, seen = inputs.shape[1], len(weights()[name])
    side = (seen - width) // 2
    around = np.empty((len(inputs), seen), np.float32)
    around[:dilation] = around[-dilation:] = 0
    around[dilation:, :side] = inputs[:-dilation, :side]
    around[:, side:-side] = inputs
    around[:-dilation, -side:] = inputs[dilation:, -side:]
    outputs = _linear(around, name)
    np.maximum(outputs, 0, out=outputs)
    outputs += inputs
    return _capped(outputs, gaps)


def _settled(values: Floats, gaps: NDArray[np.intp]) -> Floats:
    return _capped(np.maximum(values, -ACTIVATION_LIMIT, out=values), gaps)


def _capped(values: Floats, gaps: NDArray[np.intp]) -> Floats:
    np.rint(values, out=values)
    np.minimum(values, ACTIVATION_LIMIT, out=values)
    values[gaps] = 0
    return values
