"""Matrix products of tensors whose last axis is the batch, compiled for a CPU."""

from typing import Any

import torch
from torch import Tensor

from syntaxlab.models.matmul import strided

SMALLEST_COMPILED_BATCH = 16  # the kernel needs a whole SIMD vector of examples


def _strided(tensor: Tensor) -> tuple[Any, ...]:
    """Return the tensor's memory as a flat array, and the strides of its first three axes."""
    return strided(tensor)[:4]


def _with_adjacent_examples(tensor: Tensor) -> Tensor:
    return tensor if tensor.stride(3) == 1 else tensor.contiguous()


def _multiply_into(out: Tensor, left: Tensor, right: Tensor) -> Tensor:
    from syntaxlab.models.attend.kernel import multiply  # a GPU needs no Numba

    multiply(_strided(out), _strided(left), _strided(right), tuple(out.shape), left.shape[2])
    return out


class _CompiledProduct(torch.autograd.Function):
    """The kernel as an autograd function. Its gradients are products of the same kind."""

    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor) -> Tensor:
        ctx.save_for_backward(left, right)
        return _multiply_into(left.new_empty(*left.shape[:2], *right.shape[2:]), left, right)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor, Tensor]:
        (left, right), d_out = ctx.saved_tensors, _with_adjacent_examples(d_out)
        return (
            _multiply_into(torch.empty_like(left), d_out, right.transpose(1, 2)),
            _multiply_into(torch.empty_like(right), left.transpose(1, 2), d_out),
        )


def product(left: Tensor, right: Tensor) -> Tensor:
    """Return the matrix products [H, I, J, B] of `left` [H, I, C, B] and `right` [H, C, J, B]."""
    if left.is_cpu and left.dtype == torch.float32 and left.shape[3] >= SMALLEST_COMPILED_BATCH:
        out: Tensor = _CompiledProduct.apply(*map(_with_adjacent_examples, (left, right)))
        return out
    return torch.einsum("hicb,hcjb->hijb", left, right)
