"""One step of a stack or a tape, and its gradient, compiled by Numba.

Both memories are rows of cells, numbered from the cell that is read, which is cell 0. A step writes
one cell, and then mixes five shifted copies of the row: left, right, stay, jump left and jump
right. A tape writes cell 0. A stack writes cell -1 and never jumps, so that a move left is a push.

A row is a flat array, whose middle is cell 0. Only a window of it is computed, and zeros surround
that window. A name that starts with `d_` holds the gradient of the loss with respect to what it
names.
"""

from typing import NamedTuple

import numpy as np

from syntaxlab.numerics.jit import jit_inner
from syntaxlab.numerics.simd.vector import LANES, Vector, fma, load, splat, store

MOVES = 5


class Memory(NamedTuple):
    """The memories of a group of strings."""

    is_stack: bool
    width: int  # of a cell, in floats
    steps: int
    head: int  # the offset of cell 0 in a row
    written: int  # the offset of the cell that a step writes
    rows: (
        np.ndarray
    )  # [strings, 2, floats]: steps move each string's cells from one row to the other


@jit_inner
def window(memory: Memory, steps: int, input_length: int) -> tuple[int, int]:
    """Return the offsets at which a row's window starts and ends, after this many steps.

    A stack's window leaves out the cells that are too deep to reach the top by the last step.
    """
    if memory.is_stack:
        return memory.written, memory.head + min(steps, memory.steps - steps) * memory.width
    reach = (steps + min(max(steps - 1, 0), input_length)) * memory.width
    return memory.head - reach, memory.head + reach + memory.width


@jit_inner
def _splat_moves(moves: np.ndarray) -> tuple[Vector, ...]:
    return splat(moves[0]), splat(moves[1]), splat(moves[2]), splat(moves[3]), splat(moves[4])


@jit_inner
def move(
    memory: Memory, t: int, input_length: int, moves: np.ndarray, old: np.ndarray, new: np.ndarray
) -> None:
    """Set the row `new` to the mixture of the shifts of `old`, with the probabilities `moves`.

    `t` is the number of earlier steps.
    """
    cell, jump = memory.width, min(t, input_length) * memory.width
    left, right, stay, far_left, far_right = _splat_moves(moves)
    start, end = window(memory, t + 1, input_length)
    for at in range(start, end, LANES):
        near = fma(left, load(old, at - cell), right * load(old, at + cell))
        far = fma(far_left, load(old, at - jump), far_right * load(old, at + jump))
        store(new, at, fma(stay, load(old, at), near + far))
    store(new, end, splat(0.0))  # the last vector may have passed the end


@jit_inner
def move_back(
    memory: Memory, t: int, input_length: int, moves: np.ndarray, old: np.ndarray,
    d_new: np.ndarray, d_old: np.ndarray, d_moves: np.ndarray,
) -> None:  # fmt: skip
    """Set `d_old` and `d_moves` from `d_new`, as the backward pass of `move`, and clear `d_new`.

    `old` holds only the window of the row. `d_moves` gets a vector of partial sums for each move.
    """
    cell, jump = memory.width, min(t, input_length) * memory.width
    left, right, stay, far_left, far_right = _splat_moves(moves)
    d_left = d_right = d_stay = d_far_left = d_far_right = splat(0.0)
    start, end = window(memory, t, input_length)
    for at in range(start, end, LANES):
        a, b, c = load(d_new, at + cell), load(d_new, at - cell), load(d_new, at)
        d, e, value = load(d_new, at + jump), load(d_new, at - jump), load(old, at - start)
        near, far = fma(left, a, right * b), fma(far_left, d, far_right * e)
        store(d_old, at, fma(stay, c, near + far))
        d_left, d_right = fma(value, a, d_left), fma(value, b, d_right)
        d_far_left, d_far_right = fma(value, d, d_far_left), fma(value, e, d_far_right)
        d_stay = fma(value, c, d_stay)
    store(d_old, end, splat(0.0))
    for k, sums in enumerate((d_left, d_right, d_stay, d_far_left, d_far_right)):
        store(d_moves, k * LANES, sums)
    start, end = window(memory, t + 1, input_length)
    for at in range(start, end, LANES):
        store(d_new, at, splat(0.0))
