"""The forward and backward passes of `Controller`, compiled by Numba.

Strings run `GROUP` at a time, from their first step to their last, so that their activations stay
in the CPU's cache. The forward pass keeps no history of the memory. The backward pass rebuilds that
history for one group, from the stored moves and written values.

Matrices are flat arrays, whose rows are padded with zeros to a multiple of two SIMD vectors. In a
group's tables, step t of string k has the row t * GROUP + k.
"""

import math
from typing import NamedTuple

import numpy as np

from syntaxlab.models.memory.cells import Memory, move, move_back, window
from syntaxlab.numerics.jit import jit, jit_inner
from syntaxlab.numerics.simd.arrays import clear, sigmoid
from syntaxlab.numerics.simd.product import multiply
from syntaxlab.numerics.simd.vector import LANES, fma, load, splat, store

GROUP = 4  # the number of rows in the smallest tile of `multiply`


class Weights(NamedTuple):
    """A controller's weights, or their gradients. Each matrix has a row for each of its inputs."""

    drives: np.ndarray  # U x + b for each token
    recurrent: np.ndarray
    control: np.ndarray
    control_bias: np.ndarray


class Layout(NamedTuple):
    """The sizes of a controller, and tables of offsets in which entry k is k times a stride."""

    width: int
    actions: int
    same: np.ndarray  # a stride of 0
    floats: np.ndarray  # a stride of 1
    hidden: np.ndarray
    seen: np.ndarray
    controls: np.ndarray


class Group(NamedTuple):
    """A group of strings, with the tables that the forward pass fills."""

    drives: np.ndarray  # the offset of each token's row in `Weights.drives`
    input_lengths: np.ndarray
    seen: np.ndarray  # what each step starts from: the hidden state, and then the cell that is read
    controls: np.ndarray  # a place for each action's logit, and then the value to write
    moves: np.ndarray  # [rows, MOVES]: the probabilities of the actions


class Scratch(NamedTuple):
    """The working space of the backward pass."""

    history: np.ndarray  # [rows, floats]: the memory's window at each step, once it is written
    d_seen: np.ndarray
    d_controls: np.ndarray
    d_moves: np.ndarray


@jit_inner
def _tanh(data: np.ndarray, start: int, size: int) -> None:
    for at in range(start, start + size, LANES):
        twice = load(data, at) * splat(2.0)
        store(data, at, fma(sigmoid(twice), splat(2.0), splat(-1.0)))


@jit_inner
def _softmax(logits: np.ndarray, out: np.ndarray) -> None:
    largest, total = logits[0], np.float32(0)
    for logit in logits:
        largest = max(largest, logit)
    for k in range(len(logits)):
        out[k] = math.exp(logits[k] - largest)
        total += out[k]
    for k in range(len(logits)):
        out[k] /= total


@jit_inner
def _copy(source: np.ndarray, start: int, target: np.ndarray, at: int, size: int) -> None:
    """Copy `size` floats from `source[start:]` to `target[at:]`."""
    whole = size - size % LANES
    for k in range(0, whole, LANES):
        store(target, at + k, load(source, start + k))
    for k in range(whole, size):
        target[at + k] = source[start + k]


@jit_inner
def _erase(memory: Memory) -> None:
    for k in range(GROUP):
        for side in range(2):
            clear(memory.rows[k, side], 0, memory.rows.shape[2])


@jit_inner
def _write_and_move(group: Group, at: Layout, memory: Memory, t: int, k: int) -> None:
    """Take step `t` on the memory of string `k`."""
    row, old, new = t * GROUP + k, memory.rows[k, t % 2], memory.rows[k, 1 - t % 2]
    _copy(group.controls, at.controls[row] + at.actions, old, memory.written, memory.width)
    move(memory, t, group.input_lengths[k], group.moves[row], old, new)


@jit
def forward(w: Weights, at: Layout, memory: Memory, group: Group) -> None:
    """Run the controller on a group of strings, fill its tables, and leave the memory blank."""
    inputs, units = at.floats[: at.width + memory.width], at.floats[: at.width]
    recurrent, control = (w.recurrent, at.hidden), (w.control, at.controls)
    bias = w.control_bias, at.same
    for t in range(memory.steps):
        now, then = slice(t * GROUP, (t + 1) * GROUP), slice((t + 1) * GROUP, (t + 2) * GROUP)
        seen, hidden = (group.seen, at.seen[now]), (group.seen, at.seen[then])
        multiply(hidden, (w.drives, group.drives[now]), seen, inputs, recurrent, at.hidden[1], None)
        for start in at.seen[then]:
            _tanh(group.seen, start, at.width)
        controls = group.controls, at.controls[now]
        multiply(controls, bias, hidden, units, control, at.controls[1], None)
        for row in range(now.start, now.stop):
            start = at.controls[row]
            _softmax(group.controls[start : start + at.actions], group.moves[row])
            _tanh(group.controls, start, at.actions + memory.width)
        for k in range(GROUP):
            _write_and_move(group, at, memory, t, k)
            read = at.seen[then.start + k] + at.width
            _copy(memory.rows[k, 1 - t % 2], memory.head, group.seen, read, memory.width)
    _erase(memory)


@jit_inner
def _replay(at: Layout, memory: Memory, group: Group, history: np.ndarray) -> None:
    """Fill `history` by repeating the steps on each string's memory, and leave the memory blank."""
    for k in range(GROUP):
        for t in range(memory.steps):
            _write_and_move(group, at, memory, t, k)
            start, end = window(memory, t, group.input_lengths[k])
            _copy(memory.rows[k, t % 2], start, history[t * GROUP + k], 0, end + LANES - start)
    _erase(memory)


@jit_inner
def _memory_back(
    at: Layout, memory: Memory, group: Group, scratch: Scratch, t: int, k: int
) -> None:
    """Pass the gradient back through step `t` of string `k`'s memory, to that step's controls.

    The memory's two rows hold gradients here.
    """
    row, d_old, d_new = t * GROUP + k, memory.rows[k, t % 2], memory.rows[k, 1 - t % 2]
    moves, old = group.moves[row], scratch.history[row]
    d_read = scratch.d_seen[at.seen[k] + at.width :]
    d_controls = scratch.d_controls[at.controls[row] :]
    for i in range(memory.width):
        d_new[memory.head + i] += d_read[i]
    move_back(memory, t, group.input_lengths[k], moves, old, d_new, d_old, scratch.d_moves)
    mean = np.float32(0)
    for action in range(at.actions):
        total = np.float32(0)
        for lane in range(LANES):
            total += scratch.d_moves[action * LANES + lane]
        d_controls[action] = total
        mean += moves[action] * total
    for action in range(at.actions):
        d_controls[action] = moves[action] * (d_controls[action] - mean)
    for i in range(memory.width):
        value = group.controls[at.controls[row] + at.actions + i]
        d_controls[at.actions + i] = d_old[memory.written + i] * (np.float32(1) - value * value)
        d_old[memory.written + i] = 0  # the write replaced what the cell held


@jit
def backward(
    transposed: Weights, d_w: Weights, at: Layout, memory: Memory, group: Group,
    d_hidden: np.ndarray, scratch: Scratch,
) -> None:  # fmt: skip
    """Add one group's gradient to `d_w`, by backpropagation through time.

    `d_hidden` holds the gradient of the outputs, and is overwritten by that of the inputs of tanh.
    """
    _replay(at, memory, group, scratch.history)
    units, controls = at.floats[: at.width], at.floats[: at.actions + memory.width]
    recurrent, control = (transposed.recurrent, at.seen), (transposed.control, at.hidden)
    d_seen = scratch.d_seen, at.seen[:GROUP]
    clear(scratch.d_seen, 0, at.seen[GROUP])
    for t in range(memory.steps - 1, -1, -1):
        for k in range(GROUP):
            _memory_back(at, memory, group, scratch, t, k)
        now = slice(t * GROUP, (t + 1) * GROUP)
        d_now, d_controls = (d_hidden, at.hidden[now]), (scratch.d_controls, at.controls[now])
        multiply(d_now, (d_now, d_seen), d_controls, controls, control, at.hidden[1], None)
        for row in range(now.start, now.stop):
            for i in range(0, at.width, LANES):
                value, drive = load(group.seen, at.seen[row + GROUP] + i), group.drives[row] + i
                d_drive = load(d_hidden, at.hidden[row] + i) * (splat(1.0) - value * value)
                store(d_hidden, at.hidden[row] + i, d_drive)
                store(d_w.drives, drive, load(d_w.drives, drive) + d_drive)
            for i in range(0, len(controls), LANES):
                d_bias = load(scratch.d_controls, at.controls[row] + i)
                store(d_w.control_bias, i, load(d_w.control_bias, i) + d_bias)
        multiply(d_seen, None, d_now, units, recurrent, at.seen[1], None)

    # Each matrix's gradient is one product, which sums over all steps of the group's strings.
    rows, inputs = memory.steps * GROUP, at.floats[: at.width + memory.width]
    total, d_out = (d_w.recurrent, at.hidden), (d_hidden, at.hidden)
    multiply(total, total, (group.seen, inputs), at.seen[:rows], d_out, at.hidden[1], None)
    total, d_out = (d_w.control, at.controls), (scratch.d_controls, at.controls)
    after = at.seen[GROUP : GROUP + rows]
    multiply(total, total, (group.seen, units), after, d_out, at.controls[1], None)
