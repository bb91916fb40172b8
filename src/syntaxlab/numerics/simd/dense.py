"""The product of two ordinary matrices of any shapes and strides, by the routine in `product`."""

import numpy as np

from syntaxlab.numerics.jit import jit, jit_inner
from syntaxlab.numerics.simd.product import multiply
from syntaxlab.numerics.simd.vector import LANES, load, store

PANEL = 2 * LANES  # the columns that `multiply` computes at a time
DEPTH = 128  # the terms that are added at a time, so that a panel stays in the fastest cache

#: A matrix, as a flat array and the strides of its rows and its columns, in floats.
Strided = tuple[np.ndarray, int, int]


@jit_inner
def _copy_panel(panel: np.ndarray, matrix: Strided, top: int, rows: int, left: int) -> None:
    """Copy `rows` rows and `PANEL` columns of the matrix, from (`top`, `left`), into `panel`."""
    data, row, column = matrix
    corner = top * row + left * column
    if column == 1:
        for k in range(rows):
            store(panel, k * PANEL, load(data, corner + k * row))
            store(panel, k * PANEL + LANES, load(data, corner + k * row + LANES))
    else:
        for j in range(PANEL):
            for k in range(rows):  # unsigned indices spare Numba its test for negative ones
                panel[np.uintp(k * PANEL + j)] = data[np.uintp(corner + k * row + j * column)]


@jit
def dense_product(out: np.ndarray, left: Strided, right: Strided, inner: int) -> None:
    """Set `out` [m, n] to the product of `left` [m, inner] and `right` [inner, n].

    `out` must be contiguous and at least `PANEL` columns wide. Where its columns do not divide
    evenly into panels, the last ones are computed twice.
    """
    (rows, width), (data, row, column) = out.shape, left
    left_rows, left_columns = (data, np.arange(rows) * row), np.arange(inner) * column
    flat, out_rows = out.reshape(-1), np.arange(rows) * width
    panel = np.empty(DEPTH * PANEL, np.float32), np.arange(DEPTH) * PANEL
    for start in range(0, width, PANEL):
        n = min(start, width - PANEL)
        sums = flat[n:], out_rows
        for first in range(0, inner, DEPTH):
            columns = left_columns[first : first + DEPTH]
            _copy_panel(panel[0], right, first, len(columns), n)
            if first:
                multiply(sums, sums, left_rows, columns, panel, PANEL, None)
            else:
                multiply(sums, None, left_rows, columns, panel, PANEL, None)
