"""Connects the compiled controller to PyTorch's autograd."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from syntaxlab.models.memory import kernel
from syntaxlab.models.memory.cells import MOVES, Memory
from syntaxlab.models.memory.kernel import GROUP, Group, Layout, Scratch, Weights
from syntaxlab.numerics.simd.arrays import aligned, padded
from syntaxlab.numerics.simd.vector import LANES


def _rounded(size: int) -> int:
    """Round a number of floats up to a multiple of two SIMD vectors."""
    return size + -size % (2 * LANES)


def _empty(*shape: int) -> np.ndarray:
    """Return an uninitialised float32 array that starts on a cache line."""
    array: np.ndarray = aligned(size := math.prod(shape))[:size].reshape(shape)
    return array


def _zeros(*shape: int) -> np.ndarray:
    (array := _empty(*shape)).fill(0)
    return array


def _packed(matrices: Sequence[np.ndarray]) -> Weights:
    return Weights._make(padded(matrix, _rounded(matrix.shape[-1])) for matrix in matrices)


def _in_groups(array: np.ndarray) -> np.ndarray:
    """Return `array` [B, ...] as [groups, GROUP, ...], with zeros to fill the last group."""
    if spare := -len(array) % GROUP:
        array = np.concatenate([array, np.zeros((spare, *array.shape[1:]), array.dtype)])
    return array.reshape(-1, GROUP, *array.shape[1:])


def _layout(width: int, cell_width: int, actions: int, steps: int) -> Layout:
    strides = map(_rounded, (width, width + cell_width, actions + cell_width))
    count = np.arange(max((steps + 2) * GROUP, width + cell_width + actions))
    return Layout(width, actions, 0 * count, count, *(stride * count for stride in strides))


def _memory(is_stack: bool, width: int, steps: int, longest_jump: int) -> Memory:
    """Return a blank memory, with room for a jump beyond its widest window."""
    head = _rounded((steps + 2 * longest_jump + 2) * width + LANES)
    rows = _zeros(GROUP, 2, 2 * head)
    return Memory(is_stack, width, steps, head, head - width * is_stack, rows)


class _Controller(torch.autograd.Function):
    """An autograd function that runs the compiled forward and backward passes."""

    @staticmethod
    def forward(
        ctx: Any, tokens: np.ndarray, input_lengths: np.ndarray, is_stack: bool, *weights: Tensor
    ) -> Tensor:
        ctx.save_for_backward(*weights)
        drives, recurrent, control, bias = (w.detach().numpy() for w in weights)
        (count, steps), width = tokens.shape, len(recurrent)
        cell_width = recurrent.shape[1] - width
        at = ctx.layout = _layout(width, cell_width, len(control) - cell_width, steps)
        memory = ctx.memory = _memory(is_stack, cell_width, steps, int(input_lengths.max()))
        packed, rows = _packed([drives, recurrent.T, control.T, bias]), steps * GROUP
        offsets = _in_groups(tokens * at.hidden[1]).swapaxes(1, 2).reshape(-1, rows)
        groups = len(offsets)
        seen, controls = _empty(groups, at.seen[rows + GROUP]), _empty(groups, at.controls[rows])
        seen[:, : at.seen[GROUP]] = 0
        tables = offsets, _in_groups(input_lengths), seen, controls, _zeros(groups, rows, MOVES)
        ctx.groups = list(map(Group, *map(np.ascontiguousarray, tables)))
        for group in ctx.groups:
            kernel.forward(packed, at, memory, group)
        hidden = seen.reshape(groups, steps + 1, GROUP, -1)[:, 1:, :, :width]
        return torch.from_numpy(hidden.swapaxes(1, 2).copy().reshape(-1, steps, width)[:count])

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_hidden: Tensor) -> tuple[Tensor | None, ...]:
        at, memory, rows = ctx.layout, ctx.memory, ctx.memory.steps * GROUP
        drives, recurrent, control, bias = weights = [w.detach().numpy() for w in ctx.saved_tensors]
        by_input = drives, recurrent.T, control.T, bias
        transposed, d_w = _packed(weights), _packed([np.zeros_like(w) for w in by_input])
        sizes = at.seen[GROUP], at.controls[rows], MOVES * LANES
        scratch = Scratch(_empty(rows, memory.rows.shape[2]), *map(_zeros, sizes))
        for group, d_out in zip(ctx.groups, _in_groups(d_hidden.numpy()), strict=True):
            d_rows = padded(d_out.swapaxes(0, 1), at.hidden[1])
            kernel.backward(transposed, d_w, at, memory, group, d_rows, scratch)
        d_drives, d_recurrent, d_control, d_bias = (
            torch.from_numpy(flat.reshape(*w.shape[:-1], -1)[..., : w.shape[-1]])
            for flat, w in zip(d_w, by_input, strict=True)
        )
        return None, None, None, d_drives, d_recurrent.T, d_control.T, d_bias


def hidden_states(
    weights: Sequence[Tensor], tokens: Tensor, input_lengths: Tensor | None, is_stack: bool
) -> Tensor:
    """Return the hidden states [B, T, d] that `Controller.forward` gives, by compiled code.

    `weights` holds U x + b for each token, W, and the control layer's weight and bias. `tokens`
    [B, T] holds row numbers of the first of these.
    """
    count, steps = tokens.shape
    longest_jumps = np.full(count, 0 if is_stack else steps - 1)
    if input_lengths is not None:
        np.clip(input_lengths.numpy(), 0, longest_jumps, out=longest_jumps)
    hidden: Tensor = _Controller.apply(tokens.numpy(), longest_jumps, is_stack, *weights)
    return hidden
