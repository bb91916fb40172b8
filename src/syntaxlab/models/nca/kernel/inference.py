"""One step of the NCA at inference, in blocks of cells, skipping the blocks that have converged.

States alternate between two buffers, so the one being written holds the state of two steps ago. If
a block's surroundings are what they were two steps ago, that buffer already holds its next state.
This covers both fixed points and cycles of period two.
"""

from typing import NamedTuple

import numpy as np

from syntaxlab.models.nca.kernel.algebra import project
from syntaxlab.models.nca.kernel.weights import Sizes, Weights
from syntaxlab.models.nca.kernel.winograd import BLOCK, HALO, Winograd, convolve
from syntaxlab.numerics.jit import jit, jit_inner
from syntaxlab.numerics.simd.arrays import sigmoid
from syntaxlab.numerics.simd.product import multiply, multiply_pairs
from syntaxlab.numerics.simd.vector import (
    LANES,
    at_least,
    load,
    magnitude,
    positive_lanes,
    splat,
    store,
    where_positive,
)

MARGIN = 2  # how far one step sees in each direction, and so the thickness of the grid's border


class Workspace(NamedTuple):
    """Scratch arrays for updating one square block of an automaton's cells, and offsets into them.

    In the field names, "halo" means the block together with a border of one cell.
    """

    hidden: np.ndarray  # [HALO, HALO, wide]
    features: np.ndarray  # [BLOCK, BLOCK, narrow]
    logits: np.ndarray
    halo_cells: np.ndarray  # in `hidden`, a column at a time
    drive_cells: tuple[np.ndarray, np.ndarray]  # in `drive`: their rows' and columns' terms
    block_cells: np.ndarray  # in `hidden`
    feature_cells: np.ndarray
    origin: np.ndarray
    wide_taps: np.ndarray
    head_vectors: np.ndarray
    wide_rows: np.ndarray
    narrow_rows: np.ndarray


class Field(NamedTuple):
    """The data that compiled code needs to run a cellular automaton on one string.

    It holds the tokens' contribution to the first layer, the grid's geometry, and the largest
    change in each square block of cells at that block's latest update. Arrays that are indexed by
    row or column start at -1, just outside the grid, so that every block has a border.
    """

    length: int
    stride: int  # cells in a row of a state buffer
    drive: np.ndarray  # [row or column, the other coordinate's edge class, position, wide]
    edges: np.ndarray  # [position]: first, inner, last or outside
    inside: np.ndarray  # [column, 2]: 1 within the grid, 0 beyond it
    halo_cells: np.ndarray  # in a state buffer, from a block's corner
    state_taps: np.ndarray
    changes: np.ndarray  # [blocks, blocks]: the largest change at each block's last step


@jit_inner
def _first_layer(
    w: Weights, wide: int, work: Workspace, field: Field, state: np.ndarray,
    top: int, left: int, follows: bool,
) -> None:  # fmt: skip
    """Compute the first convolution and ReLU for one square block of cells, into `work.hidden`.

    The block starts at (`top`, `left`), and a border of one cell is computed with it. A cell has
    `wide` hidden channels. `follows` says that the block to the left was the last one computed, so
    that the two columns they share can be copied.
    """
    positions, first = len(field.edges), 2 if follows else 0
    for i in range(HALO):
        for n in range(i * HALO * wide, (i * HALO + first) * wide, LANES):
            store(work.hidden, n, load(work.hidden, n + BLOCK * wide))
    of_rows, of_columns = work.drive_cells
    for j in range(first, HALO):
        for i in range(HALO):
            of_rows[j * HALO + i] = (field.edges[left + j] * positions + top + i) * wide
            of_columns[j * HALO + i] = ((4 + field.edges[top + i]) * positions + left + j) * wide
    fresh = slice(first * HALO, HALO * HALO)
    multiply(
        (work.hidden, work.halo_cells[fresh]),
        ((field.drive, of_rows[fresh]), (field.drive, of_columns[fresh])),
        (state[(top * field.stride + left) * 2 :], field.halo_cells[fresh]), field.state_taps,
        (w.first, work.wide_rows), wide, 0.0,
    )  # fmt: skip


@jit_inner
def _write_changes(
    logits: np.ndarray,
    bias: np.ndarray,
    field: Field,
    state: np.ndarray,
    after: np.ndarray,
    corner: tuple[int, int],
    tolerance: float,
) -> tuple[int, int, float]:
    """Write the next state of a square block of cells into `after`, for one pair of channels.

    The next state is sigmoid(`logits` + `bias`), and `corner` is the block's top left cell. On
    entry, `after` holds the state that came before the present `state`. A value in `after` is
    overwritten only if the new one differs from it by more than `tolerance`.

    Return three things: a bit mask of the rows in which a value was overwritten, a similar mask of
    the columns with one bit for each of the two channels, and the largest difference between the
    next state and `state`.
    """
    top, left = corner
    rows, columns, change = 0, 0, splat(0.0)
    for i in range(min(BLOCK, field.length - top)):
        for n in range(0, 2 * BLOCK, LANES):
            at = ((top + i + MARGIN) * field.stride + left + MARGIN) * 2 + n
            value = sigmoid(load(logits, 2 * BLOCK * i + n) + load(bias, 0))
            value, old = value * load(field.inside, 2 * left + n), load(after, at)
            excess = magnitude(value - old) - splat(tolerance)
            store(after, at, where_positive(excess, value, old))
            change = at_least(magnitude(value - load(state, at)), change)
            moved = positive_lanes(excess)
            rows, columns = rows | (moved != 0) << i, columns | moved << n
    store(logits, 0, change)
    largest = logits[0]
    for lane in range(LANES):
        largest = max(largest, logits[lane])
    return rows, columns, largest


@jit_inner
def _last_layer(
    w: Weights, sizes: Sizes, work: Workspace, field: Field,
    states: tuple[np.ndarray, np.ndarray], corner: tuple[int, int], tolerance: float,
) -> tuple[int, int]:  # fmt: skip
    """Apply the output layer to a square block of cells, and write their state into `states[1]`.

    `corner` is the block's top left cell. On entry, `states[1]` holds the state from two steps
    before the new one. Return two bit masks, which mark the block's rows and its columns in which a
    new value differs from that old one by more than `tolerance`.
    """
    rows, columns, largest = 0, 0, 0.0
    for pair in range(sizes.pairs):
        head, plane = w.head[2 * pair * sizes.narrow :], pair * field.stride**2 * 2
        project(work.logits, (work.features, work.feature_cells), work.head_vectors, head)
        bias, state, after = w.head_bias[pair * LANES :], states[0][plane:], states[1][plane:]
        in_rows, in_columns, change = _write_changes(
            work.logits, bias, field, state, after, corner, tolerance
        )
        rows, columns, largest = rows | in_rows, columns | in_columns, max(change, largest)
    field.changes[corner[0] // BLOCK, corner[1] // BLOCK] = largest
    return rows, columns


@jit_inner
def _blocks_to_wake(moved: int, block: int, bits: int) -> range:
    """Return which blocks of cells, along one axis, to recompute after a change in block `block`.

    `moved` is a bit mask of that block's changed rows or columns, with `bits` bits for each. The
    result includes the block itself, and each neighbour that is near enough to a change to be
    affected. Block k is returned as k + 1, since the caller's table of blocks has a border.
    """
    before = moved & ((1 << MARGIN * bits) - 1) != 0
    beyond = moved >> (BLOCK - MARGIN) * bits != 0
    return range(block + 1 - before, block + 2 + beyond)


@jit
def advance(
    w: Weights,
    sizes: Sizes,
    work: Workspace,
    winograd: Winograd,
    field: Field,
    states: tuple[np.ndarray, np.ndarray],
    awake: tuple[np.ndarray, np.ndarray],
    shortcuts: bool,
    tolerance: float,
    side: int,
) -> float:
    """Step a cellular automaton from `states[0]` into `states[1]`, and return the largest change.

    Cells are computed in square blocks. A block is computed if `awake[0]` marks it and it overlaps
    the `side` x `side` square at the top right. `awake[1]` receives the marks for the next step.
    Only blocks wholly inside the square count towards the largest change.

    With `shortcuts`, the faster Winograd convolution is used, and a block is marked for the next
    step only if a cell in or near it differs by more than `tolerance` from two steps before.
    """
    awake[1].fill(not shortcuts)
    largest, edge = 0.0, field.length - side
    for down in range((side + BLOCK - 1) // BLOCK):
        for across in range(edge // BLOCK, len(field.changes)):
            top, left = down * BLOCK, across * BLOCK
            if awake[0][down + 1, across + 1]:
                follows = across > edge // BLOCK and awake[0][down + 1, across]
                _first_layer(w, sizes.wide, work, field, states[0], top, left, follows)
                if shortcuts:
                    convolve(winograd, sizes, work.hidden, w.bias, work.features)
                else:
                    multiply_pairs(
                        (work.features, work.feature_cells), (w.bias, work.origin),
                        (work.hidden, work.block_cells), work.wide_taps,
                        (w.second, work.narrow_rows), sizes.narrow, 0.0,
                    )  # fmt: skip
                rows, columns = _last_layer(w, sizes, work, field, states, (top, left), tolerance)
                if rows:
                    for i in _blocks_to_wake(rows, down, 1):
                        for j in _blocks_to_wake(columns, across, 2):
                            awake[1][i, j] = True
            if left >= edge and min(top + BLOCK, field.length) <= side:
                largest = max(largest, field.changes[down, across])
    return largest
