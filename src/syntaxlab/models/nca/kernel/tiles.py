"""W_2 and its gradients in training, by Winograd's F(2 x 2, 3 x 3): 16 products in place of 36.

Grids in training are small, so the larger tiles of `winograd.py` would be mostly padding. A tile is
named by its top left cell. Transformed tiles lie in 16 planes, each of [tile, channel].
"""

from typing import NamedTuple

import numpy as np

from syntaxlab.models.nca.kernel.algebra import aligned
from syntaxlab.models.nca.kernel.product import multiply, multiply_pairs
from syntaxlab.models.nca.kernel.vector import (
    LANES,
    Vector,
    at_least,
    load,
    splat,
    store,
    where_positive,
)
from syntaxlab.models.nca.kernel.weights import Sizes
from syntaxlab.numerics.jit import jit_inner

CHUNK = 24  # tiles in hand at once, so that the planes stay in cache
_GAP = 16  # floats between planes, to keep them out of each other's cache sets
_G = np.array([[2, 0, 0], [1, 1, 1], [1, -1, 1], [0, 0, 2]], np.float32) / 2
#: [16, 9]: from a filter's taps to its planes.
TO_PLANES = np.kron(_G, _G)
Four = tuple[Vector, Vector, Vector, Vector]


class Planes(NamedTuple):
    """Scratch arrays, and offsets into them."""

    wide: np.ndarray
    narrow: np.ndarray
    wide_rows: np.ndarray
    narrow_rows: np.ndarray
    paired_rows: np.ndarray
    channels: np.ndarray
    channel_pairs: np.ndarray


@jit_inner
def _plane(depth: int) -> int:
    return CHUNK * depth + _GAP


def blank_planes(sizes: Sizes) -> Planes:
    _, d, wide, narrow, _ = sizes
    rows, channels = np.arange(max(CHUNK, d)), np.arange(d)
    planes = (aligned(16 * (CHUNK * depth + _GAP)) for depth in (wide, narrow))
    return Planes._make(
        [*planes, rows * wide, rows * narrow, rows * 2 * narrow, channels, 2 * channels]
    )


@jit_inner
def _differences(a: Vector, b: Vector, c: Vector, d: Vector) -> Four:
    return a - c, b + c, c - b, d - b


@jit_inner
def _four(source: np.ndarray, at: int, step: int) -> Four:
    a, b = load(source, at), load(source, at + step)
    return a, b, load(source, at + 2 * step), load(source, at + 3 * step)


@jit_inner
def _put(out: np.ndarray, at: int, step: int, values: Four) -> None:
    for k in range(4):
        store(out, at + k * step, values[k])


@jit_inner
def _spread(grid: np.ndarray, tiles: np.ndarray, stride: int, depth: int, out: np.ndarray) -> None:
    """The input transform of the 4 x 4 cells around each tile."""
    line, plane = stride * depth, _plane(depth)
    for t in range(len(tiles)):
        for n in range(0, depth, LANES):
            at, to = (tiles[t] - stride - 1) * depth + n, t * depth + n
            b = _differences(*_four(grid, at + line, depth))
            c = _differences(*_four(grid, at + 2 * line, depth))
            a = _differences(*_four(grid, at, depth))
            d = _differences(*_four(grid, at + 3 * line, depth))
            for k in range(4):
                _put(out, to + k * plane, 4 * plane, _differences(a[k], b[k], c[k], d[k]))


@jit_inner
def _sums(a: Vector, b: Vector, c: Vector, d: Vector) -> tuple[Vector, Vector]:
    return a + b + c, b - c + d


@jit_inner
def _gather(planes: np.ndarray, at: int, plane: int) -> Four:
    """The output transform: a tile's cells, in reading order."""
    a = _sums(*_four(planes, at, 4 * plane))
    b = _sums(*_four(planes, at + plane, 4 * plane))
    c = _sums(*_four(planes, at + 2 * plane, 4 * plane))
    d = _sums(*_four(planes, at + 3 * plane, 4 * plane))
    return _sums(a[0], b[0], c[0], d[0]) + _sums(a[1], b[1], c[1], d[1])


@jit_inner
def _shares(a: Vector, b: Vector) -> Four:
    return a, a + b, a - b, b


@jit_inner
def _scatter(grid: np.ndarray, tiles: np.ndarray, stride: int, depth: int, out: np.ndarray) -> None:
    """The transpose of `_gather`, for each tile."""
    line, plane = stride * depth, _plane(depth)
    for t in range(len(tiles)):
        for n in range(0, depth, LANES):
            at, to = tiles[t] * depth + n, t * depth + n
            upper = _shares(load(grid, at), load(grid, at + depth))
            lower = _shares(load(grid, at + line), load(grid, at + line + depth))
            for k in range(4):
                _put(out, to + k * plane, 4 * plane, _shares(upper[k], lower[k]))


@jit_inner
def forward(
    planes: Planes, sizes: Sizes, tiles: np.ndarray, stride: int,
    filters: np.ndarray, bias: np.ndarray, hidden: np.ndarray, features: np.ndarray,
) -> None:  # fmt: skip
    """features = relu(W_2 * hidden + bias), on a chunk of tiles."""
    _, d, wide, narrow, _ = sizes
    _spread(hidden, tiles, stride, wide, planes.wide)
    for k in range(16):
        multiply_pairs(
            (planes.narrow[k * _plane(narrow) :], planes.narrow_rows), None,
            (planes.wide[k * _plane(wide) :], planes.wide_rows[: len(tiles)]), planes.channel_pairs,
            (filters[k * 2 * d * narrow :], planes.paired_rows), narrow, None,
        )  # fmt: skip
    for t in range(len(tiles)):
        for n in range(0, narrow, LANES):
            values = _gather(planes.narrow, t * narrow + n, _plane(narrow))
            for k in range(4):
                at = (tiles[t] + k // 2 * stride + k % 2) * narrow + n
                store(features, at, at_least(values[k] + load(bias, n), splat(0.0)))


@jit_inner
def backward(
    planes: Planes, sizes: Sizes, tiles: np.ndarray, stride: int,
    mirrored: np.ndarray, d_mirrored: np.ndarray, hidden: np.ndarray,
    d_features: np.ndarray, d_hidden: np.ndarray, d_drive: np.ndarray,
) -> None:  # fmt: skip
    """Set `d_hidden`, through the ReLU, and add to `d_drive` and `d_mirrored`.

    Going back is a convolution too, with `mirrored` [16, d, wide]: W_2 transposed, taps reversed.
    """
    _, d, wide, narrow, _ = sizes
    _spread(d_features, tiles, stride, narrow, planes.narrow)
    _scatter(hidden, tiles, stride, wide, planes.wide)
    rows = planes.narrow_rows[: len(tiles)]
    for k in range(16):
        of_features = planes.narrow[k * _plane(narrow) :]
        of_hidden = planes.wide[k * _plane(wide) :], planes.wide_rows
        total = d_mirrored[k * d * wide :], planes.wide_rows
        multiply(total, total, (of_features, planes.channels), rows, of_hidden, wide, None)
        filters = mirrored[k * d * wide :], planes.wide_rows
        multiply(of_hidden, None, (of_features, rows), planes.channels, filters, wide, None)
    for t in range(len(tiles)):
        for n in range(0, wide, LANES):
            values = _gather(planes.wide, t * wide + n, _plane(wide))
            for k in range(4):
                at = (tiles[t] + k // 2 * stride + k % 2) * wide + n
                delta = where_positive(load(hidden, at), values[k], splat(0.0))
                store(d_hidden, at, delta)
                store(d_drive, at, load(d_drive, at) + delta)
