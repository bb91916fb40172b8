"""Matrix products, by PyTorch or by syntaxlab's own kernel, whichever is faster on this machine."""

from typing import Any

import torch
from torch import Tensor, nn

from syntaxlab.store.provenance import cpu_name

#: PyTorch's products call MKL, which is slow on AMD processors that have AVX-512. On those, the
#: kernel is faster for products of this many multiply-adds or more. With AVX2 alone, it is slower.
LARGE = 1 << 21
PREFER_KERNEL = "AMD" in cpu_name() and torch.backends.cpu.get_cpu_capability() == "AVX512"
NARROWEST = 32  # the kernel needs two whole SIMD vectors of columns


def strided(tensor: Tensor) -> tuple[Any, ...]:
    """Return the tensor's memory as a flat array, followed by the strides of its axes."""
    last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    return tensor.detach().as_strided((last + 1,), (1,)).numpy(), *tensor.stride()


def _suits_kernel(left: Tensor, right: Tensor) -> bool:
    """Return whether the kernel, which uses one thread, can compute the product and is faster."""
    return (
        PREFER_KERNEL
        and right.shape[1] >= NARROWEST
        and left.numel() * right.shape[1] >= LARGE
        and left.shape[-1] == len(right)
        and left.is_cpu
        and left.dtype == right.dtype == torch.float32
        and torch.get_num_threads() == 1
    )


def _by_kernel(left: Tensor, right: Tensor) -> Tensor:
    from syntaxlab.numerics.simd.dense import dense_product  # a GPU needs no Numba

    out = left.new_empty(*left.shape[:-1], right.shape[1])
    rows = left.reshape(-1, len(right))
    dense_product(out.numpy().reshape(len(rows), -1), strided(rows), strided(right), len(right))
    return out


class _CompiledProduct(torch.autograd.Function):
    """The kernel as an autograd function. Its gradients are products of the same kind."""

    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor) -> Tensor:
        ctx.save_for_backward(left, right)
        return _by_kernel(left, right)

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor | None, Tensor | None]:
        (left, right), (for_left, for_right) = ctx.saved_tensors, ctx.needs_input_grad
        rows, d_rows = left.reshape(-1, len(right)), d_out.reshape(-1, right.shape[1])
        d_left = matmul(d_out, right.T) if for_left else None
        if not for_right:
            return d_left, None
        if right.is_contiguous():
            return d_left, matmul(rows.T, d_rows)
        return d_left, matmul(d_rows.T, rows).T  # laid out as `right` is, which saves a copy


def matmul(left: Tensor, right: Tensor) -> Tensor:
    """Return `left @ right`, for `left` [..., n] and `right` [n, k]."""
    if not _suits_kernel(left, right):
        return left @ right
    if torch.is_grad_enabled():
        out: Tensor = _CompiledProduct.apply(left, right)
        return out
    return _by_kernel(left, right)


class Linear(nn.Linear):
    """PyTorch's linear layer, computed by `matmul`."""

    def forward(self, inputs: Tensor) -> Tensor:
        out = matmul(inputs, self.weight.T)
        return out if self.bias is None else out + self.bias
