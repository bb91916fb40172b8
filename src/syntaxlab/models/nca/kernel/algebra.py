"""The NCA's output layer and the offsets of its convolutions, for training and inference."""

import numpy as np

from syntaxlab.numerics.jit import jit, jit_inner
from syntaxlab.numerics.simd.vector import (
    LANES,
    fma,
    load,
    pair_sums,
    splat,
    store,
)

#: A matrix as a flat array and the offset of each row.
Rows = tuple[np.ndarray, np.ndarray]


@jit_inner
def project(out: np.ndarray, left: Rows, columns: np.ndarray, weights: np.ndarray) -> None:
    """Compute the dot products of each row of the matrix `left` with two weight vectors.

    The two results for row m go into out[2m] and out[2m + 1]. A row is read as SIMD vectors of
    `LANES` floats, at the offsets in `columns`, and `weights` is [2, len(columns), LANES]. `out`
    also holds partial sums, so it needs room for (number of rows + 2) * LANES floats.
    """
    data, rows = left
    second = len(columns) * LANES
    last = len(rows) - 1
    for m in range(0, len(rows), 3):  # three rows share each load of the weights
        a, b, c = rows[m], rows[min(m + 1, last)], rows[min(m + 2, last)]
        a0 = a1 = b0 = b1 = c0 = c1 = splat(0.0)
        for k in range(len(columns)):
            w0, w1 = load(weights, k * LANES), load(weights, second + k * LANES)
            at = columns[k]
            x, y, z = load(data, a + at), load(data, b + at), load(data, c + at)
            a0, b0, c0 = fma(x, w0, a0), fma(y, w0, b0), fma(z, w0, c0)
            a1, b1, c1 = fma(x, w1, a1), fma(y, w1, b1), fma(z, w1, c1)
        store(out, m * LANES, pair_sums(a0, a1))
        store(out, (m + 1) * LANES, pair_sums(b0, b1))
        store(out, (m + 2) * LANES, pair_sums(c0, c1))
    size = len(rows) * LANES
    while size > 2 * len(rows):
        size //= 2
        for at in range(0, size, LANES):
            store(out, at, pair_sums(load(out, 2 * at), load(out, 2 * at + LANES)))


@jit
def taps(stride: int, depth: int, channels: int, step: int) -> np.ndarray:
    """Return the offsets at which a 3 x 3 convolution reads its inputs, relative to a cell.

    The grid is a flat array, with `stride` cells in a row and `depth` floats in a cell. The nine
    cells read come row by row. For each, there is an offset to every `step`th one of its first
    `channels` floats.
    """
    offsets = np.empty(9 * (channels // step), np.int64)
    for k in range(len(offsets)):
        tap, channel = divmod(k, channels // step)
        offsets[k] = ((tap // 3 - 1) * stride + tap % 3 - 1) * depth + channel * step
    return offsets


@jit
def state_taps(stride: int, pairs: int) -> np.ndarray:
    """Return the flat offsets [channels * 9] from a cell to each channel of its 3 x 3 neighbours.

    The grid is stored as [pairs, stride, stride, 2], with its channels in `pairs` groups of two.
    """
    offsets = np.empty((2 * pairs, 9), np.int64)
    for channel in range(2 * pairs):
        offsets[channel] = taps(stride, 2, 1, 1) + channel // 2 * 2 * stride * stride + channel % 2
    return offsets.ravel()
