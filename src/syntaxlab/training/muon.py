"""Muon (Jordan et al. 2024): Nesterov momentum, with each matrix's update made nearly orthogonal.

PyTorch's own Muon is not used because it takes no convolutions, and because it works in bfloat16,
which is many times slower on a CPU that has no instructions for it.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from syntaxlab.models.matmul import matmul
from syntaxlab.spec.recipe import Recipe

MOMENTUM = 0.95
ADAM_RATIO = 0.15  # Adam's learning rate as a share of Muon's, for the parameters that Muon leaves
_QUINTIC = 3.4445, -4.7750, 2.0315  # five rounds of it take singular values in (0, 1] to about 1


def orthogonalised(matrix: Tensor) -> Tensor:
    """Return the matrix with its singular values moved near 1, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = matmul(matrix, matrix.T)
        higher = matmul(gram, gram).mul_(quintic).add_(gram, alpha=cubic)
        matrix = matmul(higher, matrix).add_(matrix, alpha=linear)
    return matrix


class Muon(torch.optim.Optimizer):
    """The Muon optimiser. It treats a convolution as a matrix with a row per output channel.

    `scales` maps some of the weights to factors by which their updates are multiplied. Each weight
    in `stacks` holds several matrices along its first axis, which are orthogonalised separately.
    """

    def __init__(
        self,
        weights: Iterable[Tensor],
        lr: float,
        weight_decay: float,
        scales: Mapping[Tensor, float] | None = None,
        stacks: Iterable[Tensor] = (),
    ) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})
        self.scales, self.stacks = scales or {}, set(stacks)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    self._update(weight, weight.grad.flatten(1), group["lr"], group["weight_decay"])

    def _update(self, weight: Tensor, gradient: Tensor, rate: float, decay: float) -> None:
        """Apply one Muon update to `weight`, in place.

        Weight decay of strength `decay` is applied first. Then the weight takes a descent step, at
        the learning rate `rate`, along the orthogonalised momentum of its gradient.
        """
        state = self.state[weight]
        if not state:
            state["momentum_buffer"] = torch.zeros_like(gradient)
        momentum = state["momentum_buffer"].lerp_(gradient, 1 - MOMENTUM)
        shape = weight.shape if weight in self.stacks else (1, *gradient.shape)
        matrices = gradient.lerp(momentum, MOMENTUM).reshape(shape)
        direction = torch.stack([orthogonalised(matrix) for matrix in matrices])
        tallness = max(1, shape[1] / shape[2])
        weight.mul_(1 - rate * decay)
        size = rate * tallness**0.5 * self.scales.get(weight, 1.0)
        weight.sub_(direction.reshape(weight.shape), alpha=size)


def optimizers(model: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Return Muon for the model's matrices, and Adam for its other parameters.

    The matrices are those of `model.layer_matrices()`, or else all parameters of two or more axes.
    A model may enlarge the updates of some of them, by the factors in `model.muon_scales()`. It
    may name in `model.muon_stacks()` those that hold a separate matrix for each position.
    """
    parameters = list(model.parameters())
    matrices = getattr(model, "layer_matrices", lambda: [p for p in parameters if p.ndim > 1])()
    rest = [p for p in parameters if all(p is not matrix for matrix in matrices)]
    built: list[torch.optim.Optimizer] = []
    if matrices:
        scales: dict[Tensor, float] = getattr(model, "muon_scales", dict)()
        stacks: list[Tensor] = getattr(model, "muon_stacks", list)()
        built.append(Muon(matrices, recipe.lr, recipe.weight_decay, scales, stacks))
    if rest:
        built.append(torch.optim.AdamW(rest, recipe.lr * ADAM_RATIO, weight_decay=0, fused=True))
    return built
