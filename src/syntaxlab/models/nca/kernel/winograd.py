"""The NCA's second 3 x 3 convolution by Winograd's F(4 x 4, 3 x 3), on one block of cells.

It takes a quarter of the multiplications of a direct convolution. The transforms are those of
Lavin & Gray, "Fast Algorithms for Convolutional Neural Networks".
"""

from typing import NamedTuple

import numpy as np

from syntaxlab.models.nca.kernel.weights import Sizes, Weights
from syntaxlab.numerics.jit import jit_inner
from syntaxlab.numerics.simd.arrays import aligned, padded
from syntaxlab.numerics.simd.product import multiply_pairs
from syntaxlab.numerics.simd.vector import LANES, Vector, at_least, fma, load, splat, store

BLOCK = 16  # cells on a side
HALO = BLOCK + 2
_ACROSS = BLOCK // 4  # tiles on a side
_TILES = _ACROSS * _ACROSS
_G = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24


class Winograd(NamedTuple):
    """The working data for computing the NCA's second 3 x 3 convolution by Winograd's algorithm.

    It holds the transformed filters, and the scratch arrays and offsets for one 16 x 16 block of
    cells.
    """

    filters: np.ndarray  # [36, d, narrow, 2]
    inputs: np.ndarray  # [tiles, 36, wide]
    outputs: np.ndarray  # [tiles, 36, narrow]
    halfway: np.ndarray  # transformed along one axis only
    input_rows: np.ndarray
    output_rows: np.ndarray
    filter_rows: np.ndarray
    channels: np.ndarray


def prepare(w: Weights, sizes: Sizes) -> Winograd:
    """Set up Winograd's fast algorithm for the NCA's second 3 x 3 convolution.

    Return that layer's filters from `w`, transformed, with the scratch arrays that `convolve`
    needs.
    """
    _, d, wide, narrow, _ = sizes
    transformed = np.einsum("ai,bj,ijk->abk", _G, _G, w.second.reshape(3, 3, -1))
    tiles, channels = np.arange(_TILES), np.arange(0, 2 * d, 2)
    return Winograd(
        padded(transformed),
        aligned(_TILES * 36 * wide),
        aligned(_TILES * 36 * narrow),
        aligned(6 * HALO * wide),
        tiles * 36 * wide,
        tiles * 36 * narrow,
        channels * narrow,
        channels,
    )


@jit_inner
def _input_transform(
    source: np.ndarray, at: int, step: int, out: np.ndarray, to: int, gap: int
) -> None:
    """Apply the input transform of Winograd's fast convolution along one axis.

    It reads six SIMD vectors from `source`, starting at index `at` and `step` floats apart. It
    writes six to `out`, starting at index `to` and `gap` floats apart.
    """
    x0, x1, x2 = load(source, at), load(source, at + step), load(source, at + 2 * step)
    x3, x4 = load(source, at + 3 * step), load(source, at + 4 * step)
    x5 = load(source, at + 5 * step)
    p, q = fma(splat(-4.0), x2, x4), fma(splat(-4.0), x1, x3)
    r, s = x4 - x2, x3 - x1
    store(out, to, fma(splat(4.0), x0 - x2, r))
    store(out, to + gap, p + q)
    store(out, to + 2 * gap, p - q)
    store(out, to + 3 * gap, fma(splat(2.0), s, r))
    store(out, to + 4 * gap, fma(splat(-2.0), s, r))
    store(out, to + 5 * gap, fma(splat(-4.0), s, x5 - x3))


@jit_inner
def _output_transform(
    source: np.ndarray, at: int, step: int
) -> tuple[Vector, Vector, Vector, Vector]:
    """Apply the output transform of Winograd's fast convolution along one axis.

    It reads six SIMD vectors from `source`, starting at index `at` and `step` floats apart, and
    returns four.
    """
    x1, x2 = load(source, at + step), load(source, at + 2 * step)
    x3, x4 = load(source, at + 3 * step), load(source, at + 4 * step)
    p, q, r, s = x1 + x2, x1 - x2, x3 + x4, x3 - x4
    return (
        load(source, at) + p + r,
        fma(splat(2.0), s, q),
        fma(splat(4.0), r, p),
        fma(splat(8.0), s, q) + load(source, at + 5 * step),
    )


@jit_inner
def convolve(
    plan: Winograd, sizes: Sizes, hidden: np.ndarray, bias: np.ndarray, features: np.ndarray
) -> None:
    """Apply the NCA's second 3 x 3 convolution, bias and ReLU to one 16 x 16 block of cells.

    `plan` holds the filters, transformed for Winograd's algorithm. The input `hidden` includes a
    border of one cell, so it is [18, 18, sizes.wide]. The output is written to `features`, which is
    [16, 16, sizes.narrow].
    """
    wide, narrow, line = sizes.wide, sizes.narrow, HALO * sizes.wide
    for down in range(_ACROSS):
        for n in range(0, line, LANES):
            _input_transform(hidden, 4 * down * line + n, line, plan.halfway, n, line)
        for across in range(_ACROSS):
            for row in range(6):
                to = ((down * _ACROSS + across) * 36 + row * 6) * wide
                for n in range(0, wide, LANES):
                    at = row * line + 4 * across * wide + n
                    _input_transform(plan.halfway, at, wide, plan.inputs, to + n, wide)
    for k in range(36):
        multiply_pairs(
            (plan.outputs[k * narrow :], plan.output_rows), None,
            (plan.inputs[k * wide :], plan.input_rows), plan.channels,
            (plan.filters[k * 2 * sizes.width * narrow :], plan.filter_rows), narrow, None,
        )  # fmt: skip
    for tile in range(_TILES):
        corner = 4 * (tile // _ACROSS * BLOCK + tile % _ACROSS)
        for n in range(0, narrow, LANES):
            for column in range(6):
                values = _output_transform(
                    plan.outputs, (tile * 36 + column) * narrow + n, 6 * narrow
                )
                for row in range(4):
                    store(plan.halfway, (row * 6 + column) * LANES, values[row])
            for row in range(4):
                values = _output_transform(plan.halfway, row * 6 * LANES, LANES)
                for column in range(4):
                    value = at_least(values[column] + load(bias, n), splat(0.0))
                    store(features, (corner + row * BLOCK + column) * narrow + n, value)
