"""Matrix products that stay on the calling thread."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_THREADED_FROM = 1 << 19
"""OpenBLAS wakes its threads for this many multiplications. On a busy or throttled machine that costs milliseconds."""


def product(rows: Floats, weights: Floats) -> Floats:
    tile = max((_THREADED_FROM - 1) // weights.size // 8 * 8, 1)
    if len(rows) <= tile:
        return rows @ weights
    whole = len(rows) - len(rows) % tile
    result = np.empty((len(rows), weights.shape[1]), np.float32)
    np.matmul(
        rows[:whole].reshape(-1, tile, rows.shape[1]), weights, out=result[:whole].reshape(-1, tile, weights.shape[1])
    )
    np.matmul(rows[whole:], weights, out=result[whole:])
    return result
