"""Where a training rollout keeps its grids, and the order of their cells.

Only cells in the readout's light cone are computed. A step sees two cells each way, so with r steps
to go the cone is the (2r + 1)-square at the top right. Cells are listed by their distance from that
corner, which makes every such square a prefix of the list. So are tiles of 2 x 2 cells.
"""

import functools
from typing import NamedTuple

import numpy as np

from syntaxlab.models.nca.kernel.algebra import aligned, clear, padded, state_taps, taps
from syntaxlab.models.nca.kernel.tiles import Planes, blank_planes
from syntaxlab.models.nca.kernel.vector import LANES
from syntaxlab.models.nca.kernel.weights import Sizes
from syntaxlab.numerics.jit import jit, jit_inner

BORDER = 3  # cells beyond the length: one above and to the right, two below and to the left


class Layout(NamedTuple):
    """Offsets into a grid of one length."""

    length: int
    stride: int  # cells in a row, with the border
    area: int
    tiles: np.ndarray  # each tile's top left cell
    state: np.ndarray  # each cell, at 2 floats a cell
    wide: np.ndarray  # each cell, at `Sizes.wide` floats a cell
    narrow: np.ndarray
    state_taps: np.ndarray
    wide_vectors: np.ndarray  # the whole vectors of a cell's neighbours
    head_vectors: np.ndarray
    first_rows: np.ndarray  # of W_1


class Tape(NamedTuple):
    """Activations at every step, and the gradients of the step in hand."""

    state: np.ndarray  # [step, pair, cell, 2]
    hidden: np.ndarray
    features: np.ndarray
    drive: np.ndarray  # the tokens' share of `hidden`
    d_hidden: np.ndarray
    d_features: np.ndarray
    d_drive: np.ndarray
    logits: np.ndarray  # [pair, room]: two numbers a cell, and going back their gradients
    planes: Planes


@functools.lru_cache(maxsize=1)
def blank_tape(sizes: Sizes, length: int, steps: int) -> Tape:
    """Room for any rollout up to this size. It is kept, as fresh memory costs page faults."""
    area, wide, narrow = (length + BORDER) ** 2, sizes.wide, sizes.narrow
    state = (steps + 1) * 2 * sizes.pairs
    per_cell = state, steps * wide, steps * narrow, wide, wide, narrow, wide
    logits = padded(np.zeros((sizes.pairs, (area + 1) * LANES))).reshape(sizes.pairs, -1)
    return Tape._make([*(aligned(area * size) for size in per_cell), logits, blank_planes(sizes)])


@jit
def _from_corner(side: int, stride: int) -> np.ndarray:
    """Offsets from the top right of a square to all its cells, nearest first."""
    offsets = np.empty(side * side, np.int64)
    for ring in range(side):
        for k in range(2 * ring + 1):
            offsets[ring * ring + k] = min(k, ring) * stride - min(2 * ring - k, ring)
    return offsets


@jit
def layout(length: int, sizes: Sizes) -> Layout:
    stride = length + BORDER
    corner = 2 * stride - 2
    cells = corner + _from_corner(length, stride)
    return Layout(
        length,
        stride,
        stride * stride,
        corner - 1 + 2 * _from_corner((length + 1) // 2, stride),
        cells * 2,
        cells * sizes.wide,
        cells * sizes.narrow,
        state_taps(stride, sizes.pairs),
        taps(stride, sizes.wide, sizes.wide, LANES),
        np.arange(0, sizes.narrow, LANES),
        np.arange(18 * sizes.pairs) * sizes.wide,
    )


@jit_inner
def cells_within(at: Layout, side: int) -> int:
    return min(side, at.length) ** 2


@jit_inner
def tiles_within(at: Layout, side: int) -> int:
    return ((min(side, at.length) + 1) // 2) ** 2


@jit_inner
def rewind(at: Layout, sizes: Sizes, tape: Tape, steps: int) -> None:
    """Zero what a rollout reads before it writes."""
    clear(tape.state, 0, (steps + 1) * sizes.pairs * at.area * 2)
    clear(tape.d_hidden, 0, at.area * sizes.wide)
    clear(tape.d_drive, 0, at.area * sizes.wide)
    clear(tape.d_features, 0, at.area * sizes.narrow)
    line = at.stride * sizes.wide
    for top in range(0, steps * at.stride * line, at.stride * line):  # the border of `hidden`
        clear(tape.hidden, top, line)
        for row in range(1, at.length + 2):
            clear(tape.hidden, top + row * line - sizes.wide, BORDER * sizes.wide)
        clear(tape.hidden, top + (at.length + 1) * line, line)
