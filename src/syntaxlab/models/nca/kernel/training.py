"""The NCA's training loss and its gradient.

The forward and backward passes run on one string at a time, so that its activations stay in the
CPU's cache.
"""

from typing import NamedTuple

import numpy as np

from syntaxlab.models.nca.kernel import tiles
from syntaxlab.models.nca.kernel.algebra import project
from syntaxlab.models.nca.kernel.tape import (
    BORDER,
    Layout,
    Tape,
    blank_tape,
    cells_within,
    layout,
    rewind,
    tiles_within,
)
from syntaxlab.models.nca.kernel.weights import Parameters, Sizes, Weights, fold, sizes_of, unfold
from syntaxlab.models.nca.noise import PLACES, STRIDE
from syntaxlab.numerics.jit import jit, jit_inner
from syntaxlab.numerics.simd.arrays import clear, padded, sigmoid
from syntaxlab.numerics.simd.product import multiply
from syntaxlab.numerics.simd.vector import LANES, fma, load, splat, store, where_positive


class Batch(NamedTuple):
    """The distinct examples of a cellular automaton's training batch, as arrays.

    Each example has its own number of update steps, its own noise, and a weight in the loss.
    """

    tokens: np.ndarray
    lengths: np.ndarray
    steps: np.ndarray
    labels: np.ndarray
    starts: np.ndarray  # where each string starts to read `noise`
    shares: np.ndarray  # each string's weight in the loss
    padded: bool  # every grid has the batch's size, so a readout may lie left of the corner
    noise: np.ndarray  # the pool of random numbers, which is empty if there is no noise
    floor: float  # a lower loss is raised to this, so its string needs no backward pass


@jit_inner
def _token_terms(
    tokens: np.ndarray, table: np.ndarray, grid: np.ndarray, wide: int, back: bool
) -> None:
    """Write into `grid` what the tokens contribute to a cellular automaton's first convolution.

    `table` holds a vector of `wide` floats for each token and position in the 3 x 3 filter, once as
    a row's token and once as a column's. Each cell gets the sum of the vectors for the tokens in
    its neighbourhood. With `back`, do the backward pass instead: `grid` and `table` hold gradients,
    and each cell's gradient is added to the entries of `table` that the cell would have summed.
    """
    length = len(tokens)
    for i in range(length):
        for j in range(length):
            for n in range(0, wide, LANES):
                cell = ((i + 1) * (length + BORDER) + j + 2) * wide + n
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


@jit_inner
def _forward(
    w: Weights,
    sizes: Sizes,
    at: Layout,
    tape: Tape,
    step: int,
    side: int,
    readout: int,
    pool: np.ndarray,
    start: int,
) -> float:
    """Compute step number `step` of a cellular automaton, and store its activations in `tape`.

    Only the `side` x `side` cells at the top right are computed. Noise from the array `pool`, at a
    place set by `start` and `step`, is added to their logits. Return the output cell's logit
    without that noise. `readout` is this logit's index among the computed logits.
    """
    state = tape.state[step * sizes.pairs * at.area * 2 :]
    hidden = tape.hidden[step * at.area * sizes.wide :]
    features = tape.features[step * at.area * sizes.narrow :]
    outer, cone = cells_within(at, side + 1), cells_within(at, side)
    multiply(
        (hidden, at.wide), (tape.drive, at.wide), (state, at.state[:outer]), at.state_taps,
        (w.first, at.first_rows), sizes.wide, 0.0,
    )  # fmt: skip
    wanted = at.tiles[: tiles_within(at, side)]
    for first in range(0, len(wanted), tiles.CHUNK):
        chunk = wanted[first : first + tiles.CHUNK]
        tiles.forward(tape.planes, sizes, chunk, at.stride, w.second, w.bias, hidden, features)
    logit = 0.0
    for pair in range(sizes.pairs):
        logits, bias = tape.logits[pair], load(w.head_bias, pair * LANES)
        head, after = w.head[2 * pair * sizes.narrow :], state[(sizes.pairs + pair) * at.area * 2 :]
        noise = pool[(start + (step * sizes.pairs + pair) * STRIDE) % PLACES :]
        project(logits, (features, at.narrow[:cone]), at.head_vectors, head)
        if pair == 0:
            logit = logits[readout] + w.head_bias[0]
        for n in range(0, 2 * cone, LANES):
            values = load(logits, n) + bias
            store(logits, n, sigmoid(values + load(noise, n) if len(noise) else values))
        for m in range(cone):
            after[at.state[m]], after[at.state[m] + 1] = logits[2 * m], logits[2 * m + 1]
    return logit


@jit_inner
def _back_through_head(
    w: Weights, grad: Weights, narrow: int, cells: np.ndarray, tape: Tape, features: np.ndarray,
    pair: int,
) -> None:  # fmt: skip
    """Backpropagate through the automaton's output layer and the ReLU before it, for two channels.

    The state channels are 2 * `pair` and 2 * `pair` + 1. The gradient before the ReLU overwrites
    `tape.d_features` if `pair` is 0, and is otherwise added to it. The gradients of the output
    layer and of the second convolution's bias are added to `grad`.
    """
    d_logits, d_head_bias = tape.logits[pair], grad.head_bias[pair * LANES :]
    head, d_head = w.head[2 * pair * narrow :], grad.head[2 * pair * narrow :]
    for n in range(0, narrow, LANES):
        w0, w1 = load(head, n), load(head, narrow + n)
        d0, d1, d_bias = load(d_head, n), load(d_head, narrow + n), load(grad.bias, n)
        for m in range(len(cells)):
            g0, g1, to = splat(d_logits[2 * m]), splat(d_logits[2 * m + 1]), cells[m] + n
            value = load(features, to)
            delta = where_positive(value, fma(g0, w0, g1 * w1), splat(0.0))
            store(tape.d_features, to, delta + load(tape.d_features, to) if pair else delta)
            d0, d1, d_bias = fma(g0, value, d0), fma(g1, value, d1), d_bias + delta
        store(d_head, n, d0)
        store(d_head, narrow + n, d1)
        store(grad.bias, n, d_bias)
    b0, b1 = d_head_bias[0], d_head_bias[1]
    for m in range(len(cells)):
        b0, b1 = b0 + d_logits[2 * m], b1 + d_logits[2 * m + 1]
    d_head_bias[0], d_head_bias[1] = b0, b1


@jit_inner
def _backward(
    back: Weights, grad: Weights, sizes: Sizes, at: Layout, tape: Tape, step: int, side: int
) -> None:
    """Backpropagate through one step of the automaton, and add the weights' gradients to `grad`.

    The step computed the top right `side` x `side` cells. `tape.logits` holds the gradient of this
    step's logits on entry, and of the previous step's on return. `back` holds the flipped filters.
    """
    state = tape.state[step * sizes.pairs * at.area * 2 :]
    hidden = tape.hidden[step * at.area * sizes.wide :]
    features = tape.features[step * at.area * sizes.narrow :]
    outer, cone = cells_within(at, side + 1), cells_within(at, side)
    for pair in range(sizes.pairs):
        _back_through_head(back, grad, sizes.narrow, at.narrow[:cone], tape, features, pair)
    wanted = at.tiles[: tiles_within(at, side + 1)]
    for first in range(0, len(wanted), tiles.CHUNK):
        tiles.backward(
            tape.planes, sizes, wanted[first : first + tiles.CHUNK], at.stride,
            back.second, grad.second, hidden, tape.d_features, tape.d_hidden, tape.d_drive,
        )  # fmt: skip
    if step == 0:  # the first state is zero, and depends on nothing
        return
    d_first = grad.first, at.first_rows
    multiply(
        d_first, d_first, (state, at.state_taps), at.state[:outer],
        (tape.d_hidden, at.wide), sizes.wide, None,
    )  # fmt: skip
    source = cells_within(at, side + 2)
    for pair in range(sizes.pairs):
        d_logits, weights = tape.logits[pair], back.first[18 * pair * sizes.wide :]
        project(d_logits, (tape.d_hidden, at.wide[:source]), at.wide_vectors, weights)
        for m in range(source):
            for channel in range(2):
                h = state[pair * at.area * 2 + at.state[m] + channel]
                d_logits[2 * m + channel] *= h * (np.float32(1) - h)


@jit
def _both_passes(
    w: Weights, back: Weights, grad: Weights, sizes: Sizes, tape: Tape, batch: Batch
) -> float:
    """Run a cellular automaton forwards and backwards on `batch`, and return its loss.

    The loss is the sum of the strings' binary cross-entropies, weighted by `batch.shares`. Its
    gradient is added to `grad`. `w` holds the weights, `back` the same weights with the filters
    flipped for the backward pass, and `tape` is scratch space for the activations.
    """
    at, loss = layout(batch.lengths[0], sizes), 0.0
    for b in range(len(batch.lengths)):
        if (length := batch.tokens.shape[1] if batch.padded else batch.lengths[b]) != at.length:
            at = layout(length, sizes)
        readout = 2 * (length - batch.lengths[b]) ** 2  # in `tape.logits`
        last = length - batch.lengths[b] + 1 | 1  # the last square's side. Tiles need it odd.
        string, steps, logit = batch.tokens[b, : at.length], batch.steps[b], 0.0
        rewind(at, sizes, tape, steps)
        _token_terms(string, w.by_token, tape.drive, sizes.wide, np.bool_(False))
        for step in range(steps):
            side = last + 2 * (steps - 1 - step)
            logit = _forward(w, sizes, at, tape, step, side, readout, batch.noise, batch.starts[b])
        sign = 1 - 2 * batch.labels[b]
        string_loss = np.logaddexp(0.0, sign * logit)
        loss += batch.shares[b] * np.maximum(string_loss, batch.floor)
        if string_loss < batch.floor:
            continue
        for pair in range(sizes.pairs):
            clear(tape.logits[pair], 0, 2 * last * last)
        tape.logits[0, readout] = batch.shares[b] * sign / (1 + np.exp(-sign * logit))
        for to_go in range(steps):
            _backward(back, grad, sizes, at, tape, steps - 1 - to_go, last + 2 * to_go)
        _token_terms(string, grad.by_token, tape.d_drive, sizes.wide, np.bool_(True))
    return loss


def _mirrored(p: Parameters, w: Weights) -> Weights:
    """Return a cellular automaton's loss on `batch`, and the gradient for its parameters `p`.

    The loss is the sum of the strings' binary cross-entropies, weighted by `batch.shares`.
    """
    _, d, wide, *_ = sizes_of(p)
    second = p.second.reshape(2 * d * d, 9)[:, ::-1].T
    return w._replace(
        first=padded(w.first.reshape(-1, 9, wide)[:, ::-1], wide),
        second=padded((tiles.TO_PLANES @ second).reshape(16, d, 2 * d), wide),
    )


def differentiate(p: Parameters, batch: Batch) -> tuple[float, Parameters]:
    """Return the automaton's weighted cross-entropy, and its gradient for the parameters `p`."""
    sizes, w = sizes_of(p), fold(p)
    length, steps = batch.tokens.shape[1], 1 << int(batch.steps.max()).bit_length()
    tape = blank_tape(sizes, length + length % 2, steps)  # rounded up, so that it is reused
    forth = w._replace(second=padded(tiles.TO_PLANES @ w.second.reshape(9, -1)))
    back = _mirrored(p, w)
    grad = Weights._make(padded(np.zeros_like(part)) for part in back)
    loss = _both_passes(forth, back, grad, sizes, tape, batch)
    second = tiles.TO_PLANES.T[::-1] @ grad.second.reshape(16, -1)
    return loss, unfold(p, grad._replace(second=second))
