"""The optimiser `adam`."""

import torch
from torch import nn

from syntaxlab.spec.recipe import Recipe


def optimizers(model: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Return Adam, with decoupled weight decay, for all of the model's parameters."""
    decay = recipe.weight_decay
    return [torch.optim.AdamW(model.parameters(), recipe.lr, weight_decay=decay, fused=True)]
