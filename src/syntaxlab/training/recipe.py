"""Training settings, and the optimisers and schedules that they name."""

import math
from dataclasses import dataclass

import torch
from torch import nn

from syntaxlab.training.muon import Muon

MUON_RATIO = 0.15  # Adam's rate beside Muon's, for the parameters that Muon does not suit


@dataclass(frozen=True)
class Recipe:
    """`docs/config.md` explains each setting."""

    steps: int = 2000
    batch: int = 64
    optimizer: str = "adam"
    lr: float = 1e-3
    weight_decay: float = 0.0
    warmup: int = 0
    decay: bool = False
    clip: float | None = 1.0
    average: float = 0.0
    select: str = "last"
    patience: int | None = None
    snapshots: tuple[int, ...] = ()
    in_order: bool = True  # examples are fresh, and read once
    weight_seed: int = 0

    def rate_factor(self, step: int) -> float:
        """For the update that follows `step` finished ones."""
        factor = min(1.0, (step + 1) / self.warmup) if self.warmup else 1.0
        return factor * (0.5 + 0.5 * math.cos(math.pi * step / self.steps) if self.decay else 1.0)

    def checks(self) -> set[int]:
        """The steps at which validation loss is measured: each a quarter further than the last."""
        steps, step = {self.steps}, 8
        while step < self.steps:
            steps.add(step)
            step = math.ceil(step * 1.25)
        return steps


def optimizers(model: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """A model may offer `sgd_scale`, and `layer_matrices()` for Muon."""
    parameters, decay = list(model.parameters()), recipe.weight_decay
    if recipe.optimizer == "sgd":
        rate = recipe.lr * getattr(model, "sgd_scale", 1.0)
        return [torch.optim.SGD(parameters, rate, momentum=0.9, weight_decay=decay, fused=True)]
    if recipe.optimizer == "adam":
        return [torch.optim.AdamW(parameters, recipe.lr, weight_decay=decay, fused=True)]
    matrices = getattr(model, "layer_matrices", lambda: [p for p in parameters if p.ndim > 1])()
    rest = [p for p in parameters if all(p is not matrix for matrix in matrices)]
    built: list[torch.optim.Optimizer] = []
    if matrices:
        built.append(Muon(matrices, recipe.lr, decay))
    if rest:
        built.append(torch.optim.AdamW(rest, recipe.lr * MUON_RATIO, weight_decay=0, fused=True))
    return built
