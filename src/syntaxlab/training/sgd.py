"""The optimiser `sgd`."""

import torch
from torch import nn

from syntaxlab.spec.recipe import Recipe


def optimizers(model: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Return SGD with momentum 0.9. A model's `sgd_scale` multiplies the learning rate."""
    rate, decay = recipe.lr * getattr(model, "sgd_scale", 1.0), recipe.weight_decay
    return [torch.optim.SGD(model.parameters(), rate, momentum=0.9, weight_decay=decay, fused=True)]
