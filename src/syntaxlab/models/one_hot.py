"""Inputs and weights as Cagnetta & Wyart scale them."""

import torch
from torch import Tensor, nn


def gaussian(*shape: int) -> nn.Parameter:
    """Weights are N(0, 1). The forward pass divides by the square root of the fan-in."""
    return nn.Parameter(torch.randn(shape))


def token_codes(vocabulary: int, whiten: bool) -> Tensor:
    """[v + 1, v]: one-hot rows, whitened if asked, and last the mask, the constant v^(-1/2)."""
    codes = torch.eye(vocabulary)
    if whiten:
        codes = (codes - 1 / vocabulary) / (1 - 1 / vocabulary) ** 0.5
    return torch.cat([codes, torch.full((1, vocabulary), vocabulary**-0.5)])


def with_mask(tokens: Tensor, vocabulary: int, length: int, task: str) -> Tensor:
    """Append the masked token for `last_token`, and fill up to `length` with masks on the left."""
    after = int(task == "last_token")
    return nn.functional.pad(tokens, (length - tokens.shape[1] - after, after), value=vocabulary)
