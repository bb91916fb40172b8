"""The memory in which a training rollout keeps its activations, and the order of its cells.

Only the cells that can still affect the readout are computed: its light cone. A step sees two cells
in each direction, so with r steps to go the cone is the square of side 2r + 1 at the top right.
Cells are listed by their distance from that corner, which makes every such square a prefix of the
list. Tiles of 2 x 2 cells are listed in the same way.
"""

import functools
from typing import NamedTuple

import numpy as np

from syntaxlab.models.nca.kernel.algebra import state_taps, taps
from syntaxlab.models.nca.kernel.tiles import Planes, blank_planes
from syntaxlab.models.nca.kernel.weights import Sizes
from syntaxlab.numerics.jit import jit, jit_inner
from syntaxlab.numerics.simd.arrays import aligned, clear, padded
from syntaxlab.numerics.simd.vector import LANES

BORDER = 3  # cells beyond the length: one above and to the right, two below and to the left


class Layout(NamedTuple):
    """Where a cellular automaton's cells lie in its flat arrays, for a string of one length.

    It holds the offsets of single cells, of 2 x 2 tiles of cells, and of a cell's neighbours.
    """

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
    """A cellular automaton's activations at every step on one string, kept for backpropagation.

    It also holds the gradients of the step that is being backpropagated.
    """

    state: np.ndarray  # [step, pair, cell, 2]
    hidden: np.ndarray
    features: np.ndarray
    drive: np.ndarray  # the tokens' share of `hidden`
    d_hidden: np.ndarray
    d_features: np.ndarray
    d_drive: np.ndarray
    logits: np.ndarray  # [pair, room]: two logits for each cell, or later their gradients
    planes: Planes


@functools.lru_cache(maxsize=1)
def blank_tape(sizes: Sizes, length: int, steps: int) -> Tape:
    """Allocate room for an automaton's activations, for up to `length` tokens and `steps` steps.

    The latest result is cached and reused, because fresh memory costs page faults.
    """
    area, wide, narrow = (length + BORDER) ** 2, sizes.wide, sizes.narrow
    state = (steps + 1) * 2 * sizes.pairs
    per_cell = state, steps * wide, steps * narrow, wide, wide, narrow, wide
    logits = padded(np.zeros((sizes.pairs, (area + 1) * LANES))).reshape(sizes.pairs, -1)
    return Tape._make([*(aligned(area * size) for size in per_cell), logits, blank_planes(sizes)])


@jit
def _from_corner(side: int, stride: int) -> np.ndarray:
    """Return the flat offsets from a square's top right cell to all its cells, nearest first.

    The square is `side` cells wide, and lies in a grid with `stride` cells in a row.
    """
    offsets = np.empty(side * side, np.int64)
    for ring in range(side):
        for k in range(2 * ring + 1):
            offsets[ring * ring + k] = min(k, ring) * stride - min(2 * ring - k, ring)
    return offsets


@jit
def layout(length: int, sizes: Sizes) -> Layout:
    """Compute where an automaton's cells lie in its flat arrays, for a string of this length."""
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
    """Return the number of cells in the top right square of this `side`, clipped to the grid."""
    return min(side, at.length) ** 2


@jit_inner
def tiles_within(at: Layout, side: int) -> int:
    """Return the number of 2 x 2 tiles that cover the top right square of this `side`."""
    return ((min(side, at.length) + 1) // 2) ** 2


@jit_inner
def rewind(at: Layout, sizes: Sizes, tape: Tape, steps: int) -> None:
    """Reset the activation buffers in `tape` for a run of `steps` steps on a new string.

    Only the parts that are read before they are written are zeroed.
    """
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
