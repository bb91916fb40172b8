"""Connects the NCA's kernel to PyTorch, with the interfaces of `rule.loss` and `grid.Grid`."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from syntaxlab.models.nca.kernel import winograd
from syntaxlab.models.nca.kernel.algebra import state_taps, taps
from syntaxlab.models.nca.kernel.inference import MARGIN, Field, Workspace, advance
from syntaxlab.models.nca.kernel.training import Batch, differentiate
from syntaxlab.models.nca.kernel.weights import Parameters, Sizes, Weights, fold, sizes_of
from syntaxlab.models.nca.kernel.winograd import BLOCK, HALO
from syntaxlab.models.nca.noise import Noise
from syntaxlab.models.nca.rule import Rule
from syntaxlab.numerics.simd.arrays import aligned
from syntaxlab.numerics.simd.vector import LANES

#: With shortcuts on, a cell keeps its value of two steps ago unless it moves by more than this.
TOLERANCE = 1e-6
#: Where a row or column lies in the grid, which decides which of a filter's taps fall inside.
_FIRST, _INNER, _LAST, _OUTSIDE = range(4)


def _as_numpy(tensors: Iterable[Tensor]) -> Parameters:
    return Parameters._make(tensor.detach().numpy() for tensor in tensors)


class _Loss(torch.autograd.Function):
    """An autograd function whose forward pass computes both the loss and its gradient."""

    @staticmethod
    def forward(ctx: Any, batch: Batch, *parameters: Tensor) -> Tensor:
        value, ctx.gradient = differentiate(_as_numpy(parameters), batch)
        return parameters[0].new_tensor(value)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        scale = gradients[0].item()
        return None, *(torch.from_numpy(scale * part) for part in ctx.gradient)


def _check_tokens(tokens: np.ndarray, known: int) -> None:
    """Raise `IndexError` for a token outside [0, known), since compiled code checks no bounds."""
    if tokens.min() < 0 or tokens.max() >= known:
        raise IndexError(f"token numbers must lie in [0, {known})")


def loss(
    rule: Rule,
    tokens: Tensor,
    lengths: Tensor,
    steps: Tensor,
    labels: Tensor,
    padded: bool = False,
    noise: Noise | None = None,
    floor: float = 0.0,
) -> Tensor:
    """Return a cellular automaton's mean binary cross-entropy on a batch, by compiled CPU code.

    String b is classified after `steps[b]` updates by `rule`. If `padded`, every string is padded
    to the batch's length, and the automaton also runs on the padding. Any `noise` is added to the
    cells' logits. A string whose loss is below `floor` counts as `floor`. Examples with the same
    tokens, label, steps and noise are computed only once.
    """
    pool, starts = noise or (torch.empty(0), torch.zeros_like(lengths))
    parts = lengths, steps, labels.long(), starts, tokens
    rows = np.column_stack([part.numpy() for part in parts])
    _check_tokens(rows[:, 4:], rule.embedding.num_embeddings)
    if rows[:, :2].min() < 1 or rows[:, 0].max() > tokens.shape[1]:
        raise ValueError("lengths and steps must be positive, and lengths must fit the batch")
    keys = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, distinct, counts = np.unique(keys, return_index=True, return_counts=True)
    columns = rows[distinct, :4].T.copy()
    shares = counts / len(rows)
    shared = padded, pool.numpy(), float(floor)
    batch = Batch._make([rows[distinct, 4:].copy(), *columns, shares, *shared])
    value: Tensor = _Loss.apply(batch, *rule.parameters())
    return value


class Prepared(NamedTuple):
    """A cellular automaton's weights laid out for compiled inference, with scratch arrays."""

    weights: Weights
    sizes: Sizes
    work: Workspace
    winograd: winograd.Winograd
    shortcuts: bool


def _square_cells(side: int, stride: int, skip: int) -> np.ndarray:
    """Return the numbers [side, side] of a square's cells, in a grid that is `stride` wide.

    The square's top left cell is (skip, skip).
    """
    positions = np.arange(side) + skip
    return positions[:, None] * stride + positions


def prepare_rule(rule: Rule, shortcuts: bool) -> Prepared:
    """Lay out a cellular automaton's weights for compiled inference, and allocate scratch arrays.

    `shortcuts` allows faster, slightly inexact arithmetic, and skipping cells that have converged.
    """
    parameters = _as_numpy(rule.parameters())
    weights, sizes = fold(parameters), sizes_of(parameters)
    _, d, wide, narrow, pairs = sizes
    work = Workspace(
        hidden=aligned(HALO * HALO * wide),
        features=aligned(BLOCK * BLOCK * narrow),
        logits=aligned((BLOCK * BLOCK + 2) * LANES),
        halo_cells=_square_cells(HALO, HALO, 0).T.ravel() * wide,
        drive_cells=(np.zeros(HALO * HALO, np.int64), np.zeros(HALO * HALO, np.int64)),
        block_cells=_square_cells(BLOCK, HALO, 1).ravel() * wide,
        feature_cells=np.arange(BLOCK * BLOCK) * narrow,
        origin=np.zeros(BLOCK * BLOCK, np.int64),
        wide_taps=taps(HALO, wide, 2 * d, 2),
        head_vectors=np.arange(0, narrow, LANES),
        wide_rows=np.arange(18 * pairs) * wide,
        narrow_rows=np.arange(9 * d) * 2 * narrow,
    )
    return Prepared(weights, sizes, work, winograd.prepare(weights, sizes), shortcuts)


def _drive(prepared: Prepared, tokens: np.ndarray, positions: int) -> np.ndarray:
    """Precompute what the tokens contribute to a cellular automaton's first convolution.

    The contribution to cell (i, j) is the same at every step, and is the sum of a term for row i
    and a term for column j. The result holds these terms, flattened from the shape [2, 4,
    positions, hidden channels]. Axis 0 selects row terms or column terms, and axis 2 the row or
    column. A row's term has four variants on axis 1, for a cell whose column is the first, an inner
    one, the last, or outside the grid. A column's term varies likewise with the cell's row. Terms
    outside the grid are hugely negative, so that the ReLU turns them into zero padding.
    """
    length, wide = len(tokens), prepared.sizes.wide
    table = prepared.weights.by_token.reshape(-1, 2, 3, 3, wide)
    padded = np.zeros((length + 2, 2, 3, 3, wide), np.float32)
    padded[1:-1] = table[tokens]
    padded[:, 1] = padded[:, 1].swapaxes(1, 2).copy()  # a column's own tap comes first too
    by_tap = sum(padded[k : k + length, :, k] for k in range(3))  # [L, 2, the other's tap, wide]
    open_taps = np.array([[0, 1, length > 1], [1, 1, 1], [1, 1, 0]], np.float32)
    flat = aligned(8 * positions * wide)
    flat[:] = -1e30
    drive = flat[: 8 * positions * wide].reshape(2, 4, positions, wide)
    drive[:, :_OUTSIDE, 1 : length + 1] = (open_taps @ by_tap).transpose(1, 2, 0, 3)
    return flat


class KernelGrid:
    """A cellular automaton's cells for one string, computed by fast compiled CPU code."""

    def __init__(self, prepared: Prepared, tokens: np.ndarray) -> None:
        _check_tokens(tokens, prepared.sizes.tokens)
        self.prepared, self.length = prepared, len(tokens)
        blocks = -(-self.length // BLOCK)
        side = blocks * BLOCK
        stride = side + 2 * MARGIN
        edges = np.full(side + 2, _OUTSIDE)
        edges[1 : self.length], edges[self.length], edges[1] = _INNER, _LAST, _FIRST
        pairs = prepared.sizes.pairs
        self.field = Field(
            length=self.length,
            stride=stride,
            drive=_drive(prepared, tokens, side + 2),
            edges=edges,
            inside=(np.arange(side) < self.length).repeat(2).astype(np.float32),
            halo_cells=_square_cells(HALO, stride, 1).T.ravel() * 2,
            state_taps=state_taps(stride, pairs),
            changes=np.zeros((blocks, blocks), np.float32),
        )
        self.states = tuple(np.zeros((2, pairs * stride * stride * 2), np.float32))
        self.awake = tuple(np.zeros((2, blocks + 2, blocks + 2), bool))
        self.write(np.zeros(2 * pairs))

    def _cells(self, buffer: int) -> np.ndarray:
        """Return a view of the cells' present state (`buffer` 0) or their previous one (1).

        The channels are stored in pairs, so the shape is [L, L, channels / 2, 2] for L tokens.
        """
        inside, stride = slice(MARGIN, MARGIN + self.length), self.field.stride
        planes = self.states[buffer].reshape(-1, stride, stride, 2)
        return planes.transpose(1, 2, 0, 3)[inside, inside]

    def read(self) -> np.ndarray:
        return self._cells(0).copy().reshape(self.length, self.length, -1)

    def write(self, state: np.ndarray) -> None:
        self._cells(0)[:] = state.reshape(*state.shape[:-1], -1, 2)
        self._cells(1)[:] = -1  # no state equals this, so the next step wakes every block again
        self.awake[0].fill(True)

    def readout(self) -> float:
        """Update the cells once by the automaton's rule, and return the largest change in a value.

        If `side` is given, cells outside the `side` x `side` square at the top right may be
        skipped. The result may then be smaller than the largest change in a full step.
        """
        return float(self._cells(0)[0, -1, 0, 0])

    def step(self, side: int | None = None) -> float:
        """Update the cells once by the automaton's rule, and return the largest change.

        With `side`, only the `side` x `side` square at the top right is sure to be updated, and the
        result is a lower bound on the largest change.
        """
        *shared, shortcuts = self.prepared
        tolerance = TOLERANCE if shortcuts else 0.0
        options = shortcuts, tolerance, min(side or self.length, self.length)
        change: float = advance(*shared, self.field, self.states, self.awake, *options)
        self.states, self.awake = self.states[::-1], self.awake[::-1]
        return change
