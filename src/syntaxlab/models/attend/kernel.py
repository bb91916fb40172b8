"""The compiled matrix product of tensors whose last axis is the batch."""

import numpy as np

from syntaxlab.numerics.jit import jit
from syntaxlab.numerics.simd.vector import LANES, fma, load, splat, store

#: A tensor of four axes, as a flat array and the strides of its first three axes, in floats.
Strided = tuple[np.ndarray, int, int, int]


@jit
def multiply(
    out: Strided, left: Strided, right: Strided, shape: tuple[int, int, int, int], inner: int
) -> None:
    """Set out[h, i, j, b] to the sum over c < `inner` of left[h, i, c, b] * right[h, c, j, b].

    `shape` is the shape of `out`, and its batch must fill at least one SIMD vector. Two rows and
    two columns are computed at a time. Where the rows, the columns or the batch do not divide
    evenly, the last ones are computed twice.
    """
    heads, rows, columns, batch = shape
    (z, z_head, z_row, z_column), (x, x_head, x_row, x_inner) = out, left
    y, y_head, y_inner, y_column = right
    for h in range(heads):
        for i0 in range(0, rows, 2):
            for j0 in range(0, columns, 2):
                i1, j1 = min(i0 + 1, rows - 1), min(j0 + 1, columns - 1)
                for start in range(0, batch, LANES):
                    b = min(start, batch - LANES)
                    z00 = z01 = z10 = z11 = splat(0.0)
                    for c in range(inner):
                        at = h * x_head + c * x_inner + b
                        x0, x1 = load(x, at + i0 * x_row), load(x, at + i1 * x_row)
                        at = h * y_head + c * y_inner + b
                        y0, y1 = load(y, at + j0 * y_column), load(y, at + j1 * y_column)
                        z00, z01 = fma(x0, y0, z00), fma(x0, y1, z01)
                        z10, z11 = fma(x1, y0, z10), fma(x1, y1, z11)
                    at = h * z_head + b
                    store(z, at + i0 * z_row + j0 * z_column, z00)
                    store(z, at + i0 * z_row + j1 * z_column, z01)
                    store(z, at + i1 * z_row + j0 * z_column, z10)
                    store(z, at + i1 * z_row + j1 * z_column, z11)
