"""W_2 and its gradients in training, by Winograd's F(2 x 2, 3 x 3): 16 products in place of 36.

Grids in training are small, so the larger tiles of `winograd.py` would be mostly padding. A tile is
named by its top left cell. Transformed tiles lie in 16 planes, each of [tile, channel].
"""

from typing import NamedTuple

import numpy as np

from syntaxlab.models.nca.kernel.weights import Sizes
from syntaxlab.numerics.jit import jit_inner
from syntaxlab.numerics.simd.arrays import aligned
from syntaxlab.numerics.simd.product import multiply, multiply_pairs
from syntaxlab.numerics.simd.vector import (
    LANES,
    Vector,
    at_least,
    load,
    splat,
    store,
    where_positive,
)

CHUNK = 24  # tiles are processed this many at a time, so that the planes stay in cache
_GAP = 16  # floats between planes, to keep them out of each other's cache sets
_G = np.array([[2, 0, 0], [1, 1, 1], [1, -1, 1], [0, 0, 2]], np.float32) / 2
#: The filter transform, [16, 9]. It maps a filter's nine taps to its 16 planes.
TO_PLANES = np.kron(_G, _G)
Four = tuple[Vector, Vector, Vector, Vector]


class Planes(NamedTuple):
    """Scratch arrays for the Winograd form of the automaton's second convolution, with offsets."""

    wide: np.ndarray
    narrow: np.ndarray
    wide_rows: np.ndarray
    narrow_rows: np.ndarray
    paired_rows: np.ndarray
    channels: np.ndarray
    channel_pairs: np.ndarray


@jit_inner
def _plane_size(depth: int) -> int:
    """Return how many floats apart the 16 arrays of a Winograd convolution's scratch space start.

    Each array is [`CHUNK` tiles, `depth` channels], and is followed by a small gap.
    """
    return CHUNK * depth + _GAP


def blank_planes(sizes: Sizes) -> Planes:
    """Allocate the scratch arrays for a Winograd convolution of `CHUNK` tiles of 2 x 2 cells."""
    _, d, wide, narrow, _ = sizes
    rows, channels = np.arange(max(CHUNK, d)), np.arange(d)
    planes = (aligned(16 * (CHUNK * depth + _GAP)) for depth in (wide, narrow))
    return Planes._make(
        [*planes, rows * wide, rows * narrow, rows * 2 * narrow, channels, 2 * channels]
    )


@jit_inner
def _input_transform(a: Vector, b: Vector, c: Vector, d: Vector) -> Four:
    """Apply Winograd's input transform to four values along one axis."""
    return a - c, b + c, c - b, d - b


@jit_inner
def _load_four(source: np.ndarray, at: int, step: int) -> Four:
    """Load four vectors that lie `step` floats apart, starting at offset `at`."""
    a, b = load(source, at), load(source, at + step)
    return a, b, load(source, at + 2 * step), load(source, at + 3 * step)


@jit_inner
def _store_four(out: np.ndarray, at: int, step: int, values: Four) -> None:
    """Store four vectors `step` floats apart, starting at offset `at`."""
    for k in range(4):
        store(out, at + k * step, values[k])


@jit_inner
def _transform_inputs(
    grid: np.ndarray, tiles: np.ndarray, stride: int, depth: int, out: np.ndarray
) -> None:
    """Apply Winograd's input transform to the 4 x 4 cells around each 2 x 2 tile, into `out`.

    `tiles` holds each tile's top left cell. `grid` has `stride` cells in a row, and `depth` floats
    in a cell. `out` holds 16 arrays [tile, channel], one for each transformed value.
    """
    line, plane = stride * depth, _plane_size(depth)
    for t in range(len(tiles)):
        for n in range(0, depth, LANES):
            at, to = (tiles[t] - stride - 1) * depth + n, t * depth + n
            b = _input_transform(*_load_four(grid, at + line, depth))
            c = _input_transform(*_load_four(grid, at + 2 * line, depth))
            a = _input_transform(*_load_four(grid, at, depth))
            d = _input_transform(*_load_four(grid, at + 3 * line, depth))
            for k in range(4):
                _store_four(
                    out, to + k * plane, 4 * plane, _input_transform(a[k], b[k], c[k], d[k])
                )


@jit_inner
def _output_transform(a: Vector, b: Vector, c: Vector, d: Vector) -> tuple[Vector, Vector]:
    """Apply Winograd's output transform along one axis, which turns four values into two."""
    return a + b + c, b - c + d


@jit_inner
def _tile_outputs(planes: np.ndarray, at: int, plane: int) -> Four:
    """Apply Winograd's output transform, and return a 2 x 2 tile's four cells, row by row.

    The tile's 16 transformed values lie in `planes`, from offset `at`, `plane` floats apart.
    """
    a = _output_transform(*_load_four(planes, at, 4 * plane))
    b = _output_transform(*_load_four(planes, at + plane, 4 * plane))
    c = _output_transform(*_load_four(planes, at + 2 * plane, 4 * plane))
    d = _output_transform(*_load_four(planes, at + 3 * plane, 4 * plane))
    return _output_transform(a[0], b[0], c[0], d[0]) + _output_transform(a[1], b[1], c[1], d[1])


@jit_inner
def _output_transpose(a: Vector, b: Vector) -> Four:
    """Apply the transpose of `_output_transform`, which turns two values into four."""
    return a, a + b, a - b, b


@jit_inner
def _transpose_tile_outputs(
    grid: np.ndarray, tiles: np.ndarray, stride: int, depth: int, out: np.ndarray
) -> None:
    """Apply the transpose of Winograd's output transform to each 2 x 2 tile of `grid`, into `out`.

    `tiles` holds each tile's top left cell. `grid` has `stride` cells in a row, and `depth` floats
    in a cell. `out` holds 16 arrays [tile, channel], one for each transformed value.
    """
    line, plane = stride * depth, _plane_size(depth)
    for t in range(len(tiles)):
        for n in range(0, depth, LANES):
            at, to = tiles[t] * depth + n, t * depth + n
            upper = _output_transpose(load(grid, at), load(grid, at + depth))
            lower = _output_transpose(load(grid, at + line), load(grid, at + line + depth))
            for k in range(4):
                _store_four(out, to + k * plane, 4 * plane, _output_transpose(upper[k], lower[k]))


@jit_inner
def forward(
    planes: Planes, sizes: Sizes, tiles: np.ndarray, stride: int,
    filters: np.ndarray, bias: np.ndarray, hidden: np.ndarray, features: np.ndarray,
) -> None:  # fmt: skip
    """Compute `features` = relu(conv(`hidden`) + `bias`) by Winograd's method, on some 2 x 2 tiles.

    This is the automaton's second 3 x 3 convolution, and `filters` holds its transformed weights.
    `tiles` holds each tile's top left cell, in a grid `stride` cells wide. `planes` is scratch
    space.
    """
    _, d, wide, narrow, _ = sizes
    _transform_inputs(hidden, tiles, stride, wide, planes.wide)
    for k in range(16):
        multiply_pairs(
            (planes.narrow[k * _plane_size(narrow) :], planes.narrow_rows), None,
            (planes.wide[k * _plane_size(wide) :], planes.wide_rows[: len(tiles)]),
            planes.channel_pairs,
            (filters[k * 2 * d * narrow :], planes.paired_rows), narrow, None,
        )  # fmt: skip
    for t in range(len(tiles)):
        for n in range(0, narrow, LANES):
            values = _tile_outputs(planes.narrow, t * narrow + n, _plane_size(narrow))
            for k in range(4):
                at = (tiles[t] + k // 2 * stride + k % 2) * narrow + n
                store(features, at, at_least(values[k] + load(bias, n), splat(0.0)))


@jit_inner
def backward(
    planes: Planes, sizes: Sizes, tiles: np.ndarray, stride: int,
    mirrored: np.ndarray, d_mirrored: np.ndarray, hidden: np.ndarray,
    d_features: np.ndarray, d_hidden: np.ndarray, d_drive: np.ndarray,
) -> None:  # fmt: skip
    """Backpropagate through a cellular automaton's second convolution and the ReLU before it.

    `d_features` is the gradient of the convolution's output, and `hidden` is its input. Only the
    2 x 2 squares of cells listed in `tiles` are computed. The gradient before the ReLU is stored in
    `d_hidden`. It is also added to `d_drive`, which sums that gradient over the automaton's steps.

    `mirrored` is the convolution's filter, transposed, flipped and Winograd-transformed. The
    filter's gradient is added to `d_mirrored`.
    """
    _, d, wide, narrow, _ = sizes
    _transform_inputs(d_features, tiles, stride, narrow, planes.narrow)
    _transpose_tile_outputs(hidden, tiles, stride, wide, planes.wide)
    rows = planes.narrow_rows[: len(tiles)]
    for k in range(16):
        of_features = planes.narrow[k * _plane_size(narrow) :]
        of_hidden = planes.wide[k * _plane_size(wide) :], planes.wide_rows
        total = d_mirrored[k * d * wide :], planes.wide_rows
        multiply(total, total, (of_features, planes.channels), rows, of_hidden, wide, None)
        filters = mirrored[k * d * wide :], planes.wide_rows
        multiply(of_hidden, None, (of_features, rows), planes.channels, filters, wide, None)
    for t in range(len(tiles)):
        for n in range(0, wide, LANES):
            values = _tile_outputs(planes.wide, t * wide + n, _plane_size(wide))
            for k in range(4):
                at = (tiles[t] + k // 2 * stride + k % 2) * wide + n
                delta = where_positive(load(hidden, at), values[k], splat(0.0))
                store(d_hidden, at, delta)
                store(d_drive, at, load(d_drive, at) + delta)
