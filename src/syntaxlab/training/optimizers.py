"""The optimisers and schedules that a recipe names."""

import math

import torch
from torch import nn

from syntaxlab.spec.recipe import Recipe
from syntaxlab.training.muon import Muon

MUON_RATIO = 0.15  # Adam's rate beside Muon's, for the parameters that Muon does not suit


def rate_factor(recipe: Recipe, step: int) -> float:
    """For the update that follows `step` finished ones."""
    factor = min(1.0, (step + 1) / recipe.warmup) if recipe.warmup else 1.0
    angle = math.pi * step / recipe.steps * (step / recipe.steps or 1) ** (recipe.decay_power - 1)
    return factor * (0.5 + 0.5 * math.cos(angle) if recipe.decay else 1.0)


def checks(recipe: Recipe) -> set[int]:
    """The steps at which validation loss is measured: each a quarter further than the last."""
    steps, step = {recipe.steps}, 8
    while step < recipe.steps:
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
