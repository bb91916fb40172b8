"""Connects the one-way NCA's kernel to PyTorch, with the interface of `Trellis.plain_loss`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from syntaxlab.models.nca.kernel.sweep import Layers, Strings, both_passes
from syntaxlab.models.nca.noise import Noise
from syntaxlab.numerics.simd.arrays import padded
from syntaxlab.numerics.simd.vector import LANES


def _pad_to_vectors(tensor: Tensor, axes: int = 1) -> Tensor:
    """Return the tensor with its last `axes` axes zero-padded to a multiple of two SIMD vectors."""
    spare = [-size % (2 * LANES) for size in tensor.shape[::-1][:axes]]
    return pad(tensor, [side for more in spare for side in (0, more)])


def _fold(model: Any) -> list[Tensor]:
    """Return the model's weights padded and rearranged for compiled code, in the order of `Layers`.

    The rearrangement is differentiable, so autograd converts gradients of the returned tensors into
    gradients of the model's parameters.
    """
    ends, neighbours = model.first.weight.T.unflatten(0, (2, 2, -1))
    by_token = (model.embedding.weight @ ends).transpose(0, 1) + model.first.bias / 2
    return [
        _pad_to_vectors(by_token),
        _pad_to_vectors(neighbours, 2).flatten(0, 1),
        _pad_to_vectors(model.second.weight.T, 2),
        _pad_to_vectors(model.second.bias),
        _pad_to_vectors(model.head.weight.T, 2),
        _pad_to_vectors(model.head.bias),
    ]


class _Loss(torch.autograd.Function):
    """An autograd function whose forward pass computes both the loss and its gradient."""

    @staticmethod
    def forward(ctx: Any, carry: np.ndarray, batch: Strings, *layers: Tensor) -> Tensor:
        arrays = [layer.detach().numpy() for layer in layers]
        forth, back = Layers._make(map(padded, arrays)), Layers._make(padded(a.T) for a in arrays)
        grad = Layers._make(padded(np.zeros_like(array)) for array in arrays)
        ctx.gradient = [flat.reshape(a.shape) for flat, a in zip(grad, arrays, strict=True)]
        return layers[0].new_tensor(both_passes(forth, back, grad, carry, batch))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *(gradients[0] * torch.from_numpy(part) for part in ctx.gradient)


def loss(model: Any, tokens: Tensor, lengths: Tensor, labels: Tensor, noise: Noise) -> Tensor:
    """Return a one-way cellular automaton's mean binary cross-entropy, by compiled CPU code.

    `model` is a `Trellis`, and its `plain_loss` computes the same value in PyTorch. `noise` is
    added to the cells' logits.
    """
    if tokens.min() < 0 or tokens.max() > model.padding or lengths.max() > tokens.shape[1]:
        raise IndexError(f"tokens must lie in [0, {model.padding}], and lengths fit the batch")
    parts = (
        tokens,
        lengths.clamp(min=1),
        labels.long(),
        noise.starts,
        pad(noise.pool, (0, 2 * LANES)),
    )
    batch = Strings._make([*(part.contiguous().numpy() for part in parts), float(model.floor)])
    value: Tensor = _Loss.apply(
        _pad_to_vectors(model.carry()).flatten().numpy(), batch, *_fold(model)
    )
    return value
