"""The one-way NCA's kernel, behind the interface of `Trellis.plain_loss`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from syntaxlab.models.nca.kernel.algebra import padded
from syntaxlab.models.nca.kernel.sweep import Layers, Strings, both_passes
from syntaxlab.models.nca.kernel.vector import LANES
from syntaxlab.models.nca.noise import Noise


def _whole(tensor: Tensor, axes: int = 1) -> Tensor:
    """With zeros that bring its last `axes` up to pairs of vectors."""
    spare = [-size % (2 * LANES) for size in tensor.shape[::-1][:axes]]
    return pad(tensor, [side for more in spare for side in (0, more)])


def _fold(model: Any) -> list[Tensor]:
    """The `Layers`, by operations that autograd unfolds."""
    ends, neighbours = model.first.weight.T.unflatten(0, (2, 2, -1))
    by_token = (model.embedding.weight @ ends).transpose(0, 1) + model.first.bias / 2
    return [
        _whole(by_token),
        _whole(neighbours, 2).flatten(0, 1),
        _whole(model.second.weight.T, 2),
        _whole(model.second.bias),
        _whole(model.head.weight.T, 2),
        _whole(model.head.bias),
    ]


class _Loss(torch.autograd.Function):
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
    value: Tensor = _Loss.apply(_whole(model.carry()).flatten().numpy(), batch, *_fold(model))
    return value
