"""The one-way NCA's loss and gradient.

The forward and backward passes run on one string at a time, so that its activations stay in the
CPU's cache. Cells are numbered by the length of their span, then by its start. A cell's two
neighbours therefore lie side by side in memory, and form one row of a matrix product.
"""

from typing import NamedTuple

import numpy as np

from syntaxlab.models.nca.kernel.algebra import Rows
from syntaxlab.models.nca.noise import PLACES, STRIDE
from syntaxlab.numerics.jit import jit, jit_inner
from syntaxlab.numerics.simd.arrays import aligned, clear, sigmoid
from syntaxlab.numerics.simd.product import multiply
from syntaxlab.numerics.simd.vector import LANES, fma, load, splat, store, where_positive


class Layers(NamedTuple):
    """The weights of a one-way neural cellular automaton, as flat arrays for compiled code.

    In this automaton, each cell stands for a span of the string and reads only the cells of shorter
    spans. Each weight matrix has a row for each input. Hidden units and channels are padded with
    zeros to a multiple of two SIMD vectors.
    """

    by_token: np.ndarray  # [tokens, 2, units]: a token's term in W_1, at a span's start or end
    first: np.ndarray  # [2 channels, units]
    second: np.ndarray
    second_bias: np.ndarray
    head: np.ndarray
    head_bias: np.ndarray


class Strings(NamedTuple):
    """A training batch of labelled strings, as arrays for a cellular automaton's compiled code.

    It also holds the noise to add to the cells' logits, and a lower limit on each string's loss.
    """

    tokens: np.ndarray
    lengths: np.ndarray
    labels: np.ndarray
    starts: np.ndarray  # where each string starts to read `noise`
    noise: np.ndarray
    floor: float  # a lower loss is raised to this, so its string needs no backward pass


class _Tape(NamedTuple):
    """A cellular automaton's activations on one string, or the gradients with respect to them."""

    hidden: np.ndarray
    features: np.ndarray
    cells: np.ndarray  # 2h - 1, and then two cells of zeros; or the gradient of the logits


class _Offsets(NamedTuple):
    """Tables of offsets into the flat arrays of a cellular automaton's weights and activations.

    In the first five tables, entry k is k times a fixed stride. The strides are 0, 1, the number of
    hidden units, the number of channels, and twice the number of channels. The last three tables
    have an entry for each cell of the string being processed, which locates that cell's inputs.
    """

    same: np.ndarray
    floats: np.ndarray
    units: np.ndarray
    channels: np.ndarray
    pairs: np.ndarray
    neighbours: np.ndarray
    opening: np.ndarray  # the row of `by_token` for the span's first token
    closing: np.ndarray  # the row for its last token


@jit_inner
def _locate_inputs(tokens: np.ndarray, at: _Offsets) -> None:
    """Record in `at` the offsets of the inputs of each cell of a cellular automaton.

    Each cell stands for a span of `tokens`. Its inputs are the span's first and last tokens, and
    the cells of the two subspans that are one token shorter.
    """
    length, cell = len(tokens), 0
    for reach in range(length):
        for i in range(length - reach):
            left = cell - (length - reach + 1) if reach else length * (length + 1) // 2
            at.neighbours[cell] = at.channels[left]
            at.opening[cell] = 2 * tokens[i] * at.units[1]
            at.closing[cell] = (2 * tokens[i + reach] + 1) * at.units[1]
            cell += 1


@jit_inner
def _forward(
    w: Layers, carry: np.ndarray, at: _Offsets, tape: _Tape, length: int, noise: np.ndarray,
    start: int,
) -> float:  # fmt: skip
    """Run a one-way cellular automaton on one string, and return the logit that it is legal.

    There is a cell for each span of the string. Cells are computed from the shortest spans up, and
    their activations are kept in `tape`. `carry` holds the weights of the skip connections between
    cells. `noise`, read from index `start` on, is added to the cells' logits, but the logit
    returned has no noise of its own.
    """
    units, channels, low, logit = at.units[1], at.channels[1], 0, 0.0
    clear(tape.cells, at.channels[length * (length + 1) // 2], 2 * channels)
    for count in range(length, 0, -1):
        these = slice(low, low + count)
        hidden, features = (tape.hidden, at.units[these]), (tape.features, at.units[these])
        ends = (w.by_token, at.opening[these]), (w.by_token, at.closing[these])
        seen = at.floats[: 2 * channels if low else 0]
        multiply(
            hidden, ends, (tape.cells, at.neighbours[these]), seen, (w.first, at.units), units, 0.0
        )
        multiply(
            features, (w.second_bias, at.same), hidden, at.floats[:units], (w.second, at.units),
            units, 0.0,
        )  # fmt: skip
        multiply(
            (tape.cells, at.channels[these]), (w.head_bias, at.same), features, at.floats[:units],
            (w.head, at.channels), channels, None,
        )  # fmt: skip
        logit = tape.cells[at.channels[low]] + carry[0] * tape.cells[at.neighbours[low]]
        for cell in range(low, low + count):
            own, left, run = (
                at.channels[cell],
                at.neighbours[cell],
                (start + cell * STRIDE) % PLACES,
            )
            for n in range(0, channels, LANES):
                value = load(tape.cells, own + n) + load(noise, run + n)
                for side in (n, channels + n):
                    value = fma(load(carry, side), load(tape.cells, left + side), value)
                store(tape.cells, own + n, fma(sigmoid(value), splat(2.0), splat(-1.0)))
        low += count
    return logit


@jit_inner
def _back_through_layer(
    out: np.ndarray, active: np.ndarray, rows: np.ndarray, after: Rows, columns: np.ndarray,
    weights: Rows,
) -> None:  # fmt: skip
    """Backpropagate the gradient `after` through a linear layer and the ReLU before it.

    `weights` is the layer's transposed matrix, and `active` is the ReLU's output. The result goes
    into these `rows` of `out`.
    """
    units = weights[1][1]
    multiply((out, rows), None, after, columns, weights, units, None)
    for n in range(rows[0], rows[-1] + units, LANES):
        store(out, n, where_positive(load(active, n), load(out, n), splat(0.0)))


@jit_inner
def _backward(
    back: Layers, carry: np.ndarray, at: _Offsets, tape: _Tape, d: _Tape, length: int,
    d_pairs: np.ndarray,
) -> None:  # fmt: skip
    """Backpropagate from the automaton's output logit to every cell of one string.

    `back` holds the transposed weights, `carry` the gains of the skip connections, and `tape` the
    activations. `d` holds the output's gradient at the start, and receives the other gradients.
    `d_pairs` is scratch space.
    """
    units, channels, low = at.units[1], at.channels[1], length * (length + 1) // 2
    for count in range(1, length + 1):
        low -= count
        rows, d_logits = at.units[low : low + count], (d.cells, at.channels[low : low + count])
        _back_through_layer(
            d.features, tape.features, rows, d_logits, at.floats[:channels], (back.head, at.units)
        )
        _back_through_layer(
            d.hidden, tape.hidden, rows, (d.features, rows), at.floats[:units],
            (back.second, at.units),
        )  # fmt: skip
        if count == length:
            return
        multiply(
            (d_pairs, at.pairs), None, (d.hidden, rows), at.floats[:units], (back.first, at.pairs),
            2 * channels, None,
        )  # fmt: skip
        for i in range(count):
            own, left = at.channels[low + i], at.neighbours[low + i]
            for n in range(0, 2 * channels, LANES):
                carried, signed = load(d.cells, own + n % channels), load(tape.cells, left + n)
                delta = fma(load(carry, n), carried, load(d_pairs, at.pairs[i] + n))
                slope = splat(0.5) * (splat(1.0) - signed * signed)
                store(d.cells, left + n, fma(delta, slope, load(d.cells, left + n)))


@jit_inner
def _add_rows(total: Rows, values: Rows, width: int) -> None:
    """Add the first `width` floats of each row of `values` to the matching row of `total`."""
    for m in range(len(values[1])):
        to, source = total[1][m], values[1][m]
        for n in range(0, width, LANES):
            store(total[0], to + n, load(total[0], to + n) + load(values[0], source + n))


@jit_inner
def _add_weight_gradients(grad: Layers, at: _Offsets, tape: _Tape, d: _Tape, cells: int) -> None:
    """Add one string's weight gradients to `grad`, summed over its first `cells` cells.

    `tape` holds the cells' activations, and `d` the gradients with respect to them.
    """
    units, channels, rows = at.units[1], at.channels[1], at.units[:cells]
    d_hidden, d_features = (d.hidden, rows), (d.features, rows)
    d_logits = d.cells, at.channels[:cells]
    first, second, head = (
        (grad.first, at.units),
        (grad.second, at.units),
        (grad.head, at.channels),
    )
    seen, each = (tape.cells, at.floats[: 2 * channels]), at.floats[:units]
    multiply(first, first, seen, at.neighbours[:cells], d_hidden, units, None)
    multiply(second, second, (tape.hidden, each), rows, d_features, units, None)
    multiply(head, head, (tape.features, each), rows, d_logits, channels, None)
    _add_rows((grad.by_token, at.opening), d_hidden, units)
    _add_rows((grad.by_token, at.closing), d_hidden, units)
    _add_rows((grad.second_bias, at.same), d_features, units)
    _add_rows((grad.head_bias, at.same), d_logits, channels)


@jit
def both_passes(w: Layers, back: Layers, grad: Layers, carry: np.ndarray, batch: Strings) -> float:
    """Run a one-way cellular automaton forwards and backwards on `batch`, and return its loss.

    The loss is the mean binary cross-entropy, and its gradient is added to `grad`. `w` holds the
    weights, and `back` their transposes. `carry` [2 * channels] holds the weights of the skip
    connections, which pass each channel of a cell's two neighbours to the same channel of the cell.
    """
    units, channels, (size, longest) = len(w.second_bias), len(w.head_bias), batch.tokens.shape
    most = longest * (longest + 1) // 2 + 2
    count = np.arange(max(most, units, 2 * channels))
    at = _Offsets(
        0 * count, count, units * count, channels * count, 2 * channels * count,
        0 * count, 0 * count, 0 * count,
    )  # fmt: skip
    tape = _Tape(aligned(most * units), aligned(most * units), aligned(most * channels))
    d = _Tape(aligned(most * units), aligned(most * units), aligned(most * channels))
    d_pairs, loss = aligned(2 * longest * channels), 0.0
    for b, length in enumerate(batch.lengths):
        cells, sign = length * (length + 1) // 2, 1 - 2 * batch.labels[b]
        _locate_inputs(batch.tokens[b, :length], at)
        logit = _forward(w, carry, at, tape, length, batch.noise, batch.starts[b])
        string_loss = np.logaddexp(0.0, sign * logit)
        loss += np.maximum(string_loss, batch.floor) / size
        if string_loss < batch.floor:
            continue
        clear(d.cells, 0, cells * channels)
        d.cells[at.channels[cells - 1]] = sign / (1 + np.exp(-sign * logit)) / size
        _backward(back, carry, at, tape, d, length, d_pairs)
        _add_weight_gradients(grad, at, tape, d, cells)
    return loss
