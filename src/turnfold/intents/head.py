"""The part that is learned: kernel ridge regression from frozen features to labels, and the thresholds.

It has a closed form, and so does each example's score under a model trained without that example. The thresholds are
set on those left-out scores, so no data is held back and no test set is needed.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnfold.extras import require
from turnfold.semantic.graph import PRODUCT_STEPS, Graph, quantize

with require("semantic"):
    from scipy.linalg import lapack

_SHARPNESS = 2.0
_RIDGE = 0.05
_MAX_ERROR = 0.005
# A few examples cannot show that a small margin is safe, and a few wrong labels must not silence the model.
_MARGIN_RANGE = (0.4, 0.8)
_UNFAMILIAR_SHARE = 0.01
# Where labels overlap, a clear lead means little. Each near example that was itself misjudged takes this much off it.
_NEIGHBOURS, _DOUBT = 10, 0.2


@dataclass(frozen=True)
class Head:
    """The ONNX model and its thresholds, with each example's outcome when it was left out."""

    onnx: bytes
    min_margin: float
    min_similarity: float
    guesses: NDArray[np.intp]
    confident: NDArray[np.bool_]


def bytes_per_example(width: int, labels: int) -> int:
    return width + 8 + 2 * labels


def fit(features: NDArray[np.float32], labels: NDArray[np.intp]) -> Head:
    whole, scales = quantize(features, 1, PRODUCT_STEPS)
    stored = (whole * scales).astype(np.float32)
    similarities = stored @ stored.T
    own = similarities.diagonal().copy()
    np.fill_diagonal(similarities, -1)
    nearest, count = similarities.max(axis=1), min(_NEIGHBOURS, len(labels) - 1)
    neighbours = np.array([np.argpartition(row, -count)[-count:].copy() for row in similarities])
    np.fill_diagonal(similarities, own)
    weights, left_out = _solve(similarities, labels)

    second, best = np.sort(left_out.clip(0, 1), axis=1)[:, -2:].T
    guesses = left_out.argmax(axis=1)
    # With few examples a label, the neighbours are not near, and a misjudged one shows only how few there are.
    is_dense = np.bincount(labels).mean() >= 2 * _NEIGHBOURS
    doubts = np.float32(_DOUBT * is_dense) * (guesses != labels)
    margins = best - second - doubts[neighbours].sum(axis=1)
    min_margin = safe_margin(margins, guesses != labels)
    min_similarity = float(np.quantile(nearest, _UNFAMILIAR_SHARE))
    confident = (margins >= min_margin) & (nearest >= min_similarity)
    return Head(_write(stored, weights, doubts, count), min_margin, min_similarity, guesses, confident)


def safe_margin(margins: NDArray[np.float32], wrong: NDArray[np.bool_]) -> float:
    """The least lead over the runner-up at which errors stay in bounds, with two standard deviations to spare."""
    order = np.argsort(-margins, kind="stable")
    errors = np.cumsum(wrong[order])
    safe = errors + 2 * np.sqrt(errors) <= _MAX_ERROR * np.arange(1, len(order) + 1)
    return float(np.clip(margins[order][safe].min(initial=1), *_MARGIN_RANGE))


def _solve(matrix: NDArray[np.float32], labels: NDArray[np.intp]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The weights, and the left-out scores. It works in place: `matrix` can be a gigabyte."""
    counts = np.bincount(labels)
    targets = np.eye(len(counts), dtype=np.float32)[labels]
    matrix -= 1
    matrix *= _SHARPNESS
    np.exp(matrix, out=matrix)
    # An example of a rare label is fitted more closely, or common labels would drown it.
    matrix[np.diag_indices_from(matrix)] += _RIDGE * np.sqrt(counts / counts.mean())[labels]
    factor, _ = lapack.spotrf(matrix.T, lower=True, overwrite_a=True)
    inverse, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
    weights = inverse.T @ (inverse @ targets)
    return weights, targets - weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]


def _write(stored: NDArray[np.float32], weights: NDArray[np.float32], doubts: NDArray[np.float32], count: int) -> bytes:
    graph = Graph()
    similarities = graph.product("features", stored.T)
    kernel = graph.op("Exp", graph.op("Mul", graph.op("Sub", similarities, 1.0), _SHARPNESS))
    scores = graph.op("MatMul", kernel, graph.floats(weights.astype(np.float16)))
    graph.export("scores", graph.op("Clip", scores, 0.0, 1.0))
    graph.export("similarity", graph.op("ReduceMax", similarities, [1], keepdims=0))
    _, neighbours = graph.ops("TopK", 2, similarities, [count])
    graph.export("doubt", graph.op("ReduceSum", graph.op("Gather", doubts, neighbours), [1], keepdims=0))
    return graph.serialize(
        {"features": (np.float32, [1, stored.shape[1]])},
        {"scores": (np.float32, [1, weights.shape[1]]), "similarity": (np.float32, [1]), "doubt": (np.float32, [1])},
    )
