"""The training loss and its gradient: both passes fused, one string at a time, in cache.

Only cells in the readout's light cone are computed. A step sees two cells each way, so with r steps
to go the cone is the (2r + 1)-square at the top right. Cells are listed by their distance from that
corner, which makes every such square a prefix of the list.
"""

import functools
from typing import NamedTuple

import numpy as np

from syntaxlab.compiled import compiled, inner
from syntaxlab.models.nca.kernel.algebra import (
    aligned,
    clear,
    project,
    sigmoid,
    taps,
)
from syntaxlab.models.nca.kernel.product import LINEAR, RELU, multiply, multiply_pairs
from syntaxlab.models.nca.kernel.vector import LANES, fma, load, splat, store, where_positive
from syntaxlab.models.nca.kernel.weights import Sizes, Weights, split


class Layout(NamedTuple):
    """Offsets into a grid of one length, which has a border of zeros one cell thick."""

    length: int
    area: int  # cells, with the border
    state: np.ndarray  # each cell, at 2 floats a cell
    wide: np.ndarray  # each cell, at `Sizes.wide` floats a cell
    narrow: np.ndarray
    origin: np.ndarray  # zeros, for a row that all cells share
    state_taps: np.ndarray
    wide_taps: np.ndarray
    narrow_taps: np.ndarray
    wide_vectors: np.ndarray  # the whole vectors of a cell's neighbours
    head_vectors: np.ndarray
    wide_rows: np.ndarray  # rows of weight matrices
    narrow_rows: np.ndarray


class Tape(NamedTuple):
    """Activations at every step, and the gradients of the step in hand."""

    state: np.ndarray
    hidden: np.ndarray
    features: np.ndarray
    drive: np.ndarray  # the tokens' share of `hidden`
    d_hidden: np.ndarray
    d_features: np.ndarray
    d_drive: np.ndarray
    d_second: np.ndarray  # summed over the batch, in the mirrored layout
    pairs: np.ndarray  # two numbers a cell: logits going forward, their gradients going back


class Batch(NamedTuple):
    tokens: np.ndarray
    lengths: np.ndarray
    steps: np.ndarray
    labels: np.ndarray
    shares: np.ndarray  # each string's weight in the loss


@functools.lru_cache(maxsize=1)
def blank_tape(sizes: Sizes, length: int, steps: int) -> Tape:
    """Room for any rollout up to this size. It is kept, as fresh memory costs page faults."""
    _, d, wide, narrow = sizes
    area = (length + 2) ** 2
    per_cell = (steps + 1) * 2, steps * wide, steps * narrow, wide, wide, narrow, wide, LANES
    *grids, pairs = (aligned(area * floats) for floats in per_cell)
    return Tape._make([*grids, aligned(9 * d * wide), pairs])


@compiled
def _layout(length: int, sizes: Sizes) -> Layout:
    stride = length + 2
    cells = np.empty(length * length, np.int64)
    for ring in range(length):
        for k in range(2 * ring + 1):
            row, back = min(k, ring), min(2 * ring - k, ring)
            cells[ring * ring + k] = (row + 1) * stride + length - back
    neighbours = taps(stride, 2, 1, 1)
    return Layout(
        length,
        stride * stride,
        cells * 2,
        cells * sizes.wide,
        cells * sizes.narrow,
        cells * 0,
        np.concatenate((neighbours, neighbours + 1)),
        taps(stride, sizes.wide, 2 * sizes.width, 2),
        taps(stride, sizes.narrow, sizes.width, 1),
        taps(stride, sizes.wide, sizes.wide, LANES),
        np.arange(0, sizes.narrow, LANES),
        np.arange(18 * sizes.width) * sizes.wide,
        np.arange(9 * sizes.width) * 2 * sizes.narrow,
    )


@inner
def _cone(at: Layout, side: int) -> int:
    return min(side, at.length) * min(side, at.length)


@inner
def _exchange(
    tokens: np.ndarray, table: np.ndarray, grid: np.ndarray, wide: int, back: bool
) -> None:
    """Add each cell's entries of the token table to it; or, going `back`, the cell to them."""
    length = len(tokens)
    for i in range(length):
        for j in range(length):
            for n in range(0, wide, LANES):
                cell = ((i + 1) * (length + 2) + j + 1) * wide + n
                value = load(grid, cell) if back else splat(0.0)
                for row in range(max(i - 1, 0), min(i + 2, length)):
                    for column in range(max(j - 1, 0), min(j + 2, length)):
                        tap = 3 * (row - i + 1) + column - j + 1
                        a = (tokens[row] * 18 + tap) * wide + n
                        b = (tokens[column] * 18 + 9 + tap) * wide + n
                        if back:
                            store(table, a, load(table, a) + value)
                            store(table, b, load(table, b) + value)
                        else:
                            value = value + (load(table, a) + load(table, b))
                store(grid, cell, value)


@inner
def _forward(w: Weights, sizes: Sizes, at: Layout, tape: Tape, step: int, to_go: int) -> float:
    """One step. Returns the readout's logit."""
    state, after = tape.state[step * at.area * 2 :], tape.state[(step + 1) * at.area * 2 :]
    hidden = tape.hidden[step * at.area * sizes.wide :]
    features = tape.features[step * at.area * sizes.narrow :]
    outer, cone = _cone(at, 2 * to_go + 2), _cone(at, 2 * to_go + 1)
    multiply(
        (hidden, at.wide), (tape.drive, at.wide), (state, at.state[:outer]), at.state_taps,
        (w.first, at.wide_rows), sizes.wide, RELU,
    )  # fmt: skip
    multiply_pairs(
        (features, at.narrow), (w.bias, at.origin), (hidden, at.wide[:cone]), at.wide_taps,
        (w.second, at.narrow_rows), sizes.narrow, RELU,
    )  # fmt: skip
    project(tape.pairs, (features, at.narrow[:cone]), at.head_vectors, w.head)
    logit: float = tape.pairs[0] + w.head_bias[0]
    for n in range(0, 2 * cone, LANES):
        store(tape.pairs, n, sigmoid(load(tape.pairs, n) + load(w.head_bias, 0)))
    for m in range(cone):
        after[at.state[m]], after[at.state[m] + 1] = tape.pairs[2 * m], tape.pairs[2 * m + 1]
    return logit


@inner
def _back_through_head(
    w: Weights, grad: Weights, narrow: int, cells: np.ndarray, tape: Tape, features: np.ndarray
) -> None:
    for n in range(0, narrow, LANES):
        w0, w1 = load(w.head, n), load(w.head, narrow + n)
        d0, d1, d_bias = load(grad.head, n), load(grad.head, narrow + n), load(grad.bias, n)
        for m in range(len(cells)):
            g0, g1 = splat(tape.pairs[2 * m]), splat(tape.pairs[2 * m + 1])
            value = load(features, cells[m] + n)
            delta = where_positive(value, fma(g0, w0, g1 * w1), splat(0.0))
            store(tape.d_features, cells[m] + n, delta)
            d0, d1, d_bias = fma(g0, value, d0), fma(g1, value, d1), d_bias + delta
        store(grad.head, n, d0)
        store(grad.head, narrow + n, d1)
        store(grad.bias, n, d_bias)
    b0, b1 = grad.head_bias[0], grad.head_bias[1]
    for m in range(len(cells)):
        b0, b1 = b0 + tape.pairs[2 * m], b1 + tape.pairs[2 * m + 1]
    grad.head_bias[0], grad.head_bias[1] = b0, b1


@inner
def _backward(
    back: Weights, grad: Weights, sizes: Sizes, at: Layout, tape: Tape, step: int, to_go: int
) -> None:
    """From the gradient of this step's logits, in `tape.pairs`, to that of the step before."""
    state = tape.state[step * at.area * 2 :]
    hidden = tape.hidden[step * at.area * sizes.wide :]
    features = tape.features[step * at.area * sizes.narrow :]
    outer, cone = _cone(at, 2 * to_go + 2), _cone(at, 2 * to_go + 1)
    _back_through_head(back, grad, sizes.narrow, at.narrow[:cone], tape, features)
    d_second = tape.d_second, at.wide_rows
    multiply(
        d_second, d_second, (tape.d_features, at.narrow_taps), at.narrow[:outer],
        (hidden, at.wide), sizes.wide, LINEAR,
    )  # fmt: skip
    multiply(  # cell 0 of `d_hidden` is on the border, so it is a row of zeros
        (tape.d_hidden, at.wide), (tape.d_hidden, at.origin), (tape.d_features, at.narrow[:outer]),
        at.narrow_taps, (back.second, at.wide_rows), sizes.wide, LINEAR,
    )  # fmt: skip
    for cell in at.wide[:outer]:
        for n in range(cell, cell + sizes.wide, LANES):
            delta = where_positive(load(hidden, n), load(tape.d_hidden, n), splat(0.0))
            store(tape.d_hidden, n, delta)
            store(tape.d_drive, n, load(tape.d_drive, n) + delta)
    if step == 0:  # the first state is zero, and depends on nothing
        return
    d_first = grad.first, at.wide_rows
    multiply(
        d_first, d_first, (state, at.state_taps), at.state[:outer],
        (tape.d_hidden, at.wide), sizes.wide, LINEAR,
    )  # fmt: skip
    source = _cone(at, 2 * to_go + 3)
    project(tape.pairs, (tape.d_hidden, at.wide[:source]), at.wide_vectors, back.first)
    for m in range(source):
        for channel in range(2):
            h = state[at.state[m] + channel]
            tape.pairs[2 * m + channel] *= h * (np.float32(1) - h)


@inner
def _prepare(at: Layout, sizes: Sizes, tape: Tape, steps: int) -> None:
    clear(tape.state, 0, (steps + 1) * at.area * 2)
    clear(tape.d_hidden, 0, at.area * sizes.wide)
    clear(tape.d_drive, 0, at.area * sizes.wide)
    clear(tape.d_features, 0, at.area * sizes.narrow)
    stride = at.length + 2
    for first in range(0, steps * at.area, at.area):  # the border of `hidden`, at every step
        clear(tape.hidden, first * sizes.wide, stride * sizes.wide)
        for row in range(1, stride):
            clear(tape.hidden, (first + row * stride - 1) * sizes.wide, 2 * sizes.wide)
        clear(tape.hidden, (first + at.area - stride) * sizes.wide, stride * sizes.wide)


@compiled
def _mirror_order(sizes: Sizes) -> np.ndarray:
    """Where W_2 keeps each entry of its mirror image [9 taps reversed, d, wide]; -1 for padding."""
    _, d, wide, narrow = sizes
    order = np.full(9 * d * wide, -1, np.int32)
    for tap in range(9):
        for out in range(d):
            for c in range(2 * d):
                place = (((8 - tap) * d + c // 2) * narrow + out) * 2 + c % 2
                order[(tap * d + out) * wide + c] = place
    return order


@compiled
def _mirrored(w: Weights, wide: int, order: np.ndarray) -> Weights:
    """The convolutions that carry gradients back: taps reversed, and W_2 transposed."""
    first, second = aligned(18 * wide), aligned(len(order))
    for row in range(18):
        for c in range(wide):
            first[row * wide + c] = w.first[(row // 9 * 9 + 8 - row % 9) * wide + c]
    for k in range(len(order)):
        second[k] = w.second[order[k]] if order[k] >= 0 else 0
    return Weights(w.by_token, first, second, w.bias, w.head, w.head_bias)


@compiled
def differentiate(
    flat: np.ndarray, sizes: Sizes, tape: Tape, batch: Batch, gradient: np.ndarray
) -> float:
    """The batch's weighted cross-entropy. Its gradient is added to `gradient`."""
    w, grad = split(flat, sizes), split(gradient, sizes)
    order = _mirror_order(sizes)
    back = _mirrored(w, sizes.wide, order)
    clear(tape.d_second, 0, len(order))
    at, loss = _layout(batch.lengths[0], sizes), 0.0
    for b in range(len(batch.lengths)):
        if batch.lengths[b] != at.length:
            at = _layout(batch.lengths[b], sizes)
        string, steps, logit = batch.tokens[b, : at.length], batch.steps[b], 0.0
        _prepare(at, sizes, tape, steps)
        _exchange(string, w.by_token, tape.drive, sizes.wide, np.bool_(False))
        for step in range(steps):
            logit = _forward(w, sizes, at, tape, step, steps - 1 - step)
        sign = 1 - 2 * batch.labels[b]
        loss += batch.shares[b] * np.logaddexp(0.0, sign * logit)
        tape.pairs[0], tape.pairs[1] = batch.shares[b] * sign / (1 + np.exp(-sign * logit)), 0.0
        for to_go in range(steps):
            _backward(back, grad, sizes, at, tape, steps - 1 - to_go, to_go)
        _exchange(string, grad.by_token, tape.d_drive, sizes.wide, np.bool_(True))
    for k in range(len(order)):
        if order[k] >= 0:
            grad.second[order[k]] += tape.d_second[k]
    return loss
