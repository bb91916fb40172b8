"""One-hot inputs and initial weights, scaled as in Cagnetta & Wyart 2024."""

import math

import torch
from torch import Tensor, nn


def gaussian(*shape: int) -> nn.Parameter:
    """Return a parameter of this shape with entries drawn from N(0, 1).

    It is not scaled here: the models divide by a function of the fan-in in their forward pass.
    """
    return nn.Parameter(torch.randn(shape))


def token_codes(vocabulary: int, whiten: bool) -> Tensor:
    """Return the one-hot input vectors [v + 1, v] of v = `vocabulary` tokens and a mask token.

    With `whiten`, each token's vector is shifted and scaled to mean 0 and norm 1. The last row is
    the mask token's, and all its entries are 1 / sqrt(v).
    """
    codes = torch.eye(vocabulary)
    if whiten:
        codes = (codes - 1 / vocabulary) / (1 - 1 / vocabulary) ** 0.5
    return torch.cat([codes, torch.full((1, vocabulary), vocabulary**-0.5)])


def input_layer_scale(codes: Tensor) -> float:
    """Return the factor by which Muon enlarges its updates of a layer that reads these `codes`.

    A token's code has norm 1, whereas v inputs of ordinary size would have norm sqrt(v). Without
    this factor, an update would move that layer's output sqrt(v) times less than another layer's.
    """
    return math.sqrt(codes.shape[1])


def with_mask(tokens: Tensor, vocabulary: int, length: int, mask_last: bool) -> Tensor:
    """Return `tokens` [B, T] padded on the left with mask tokens, as [B, length].

    With `mask_last`, the last position is also a mask, which stands for the token to predict.
    """
    after = int(mask_last)
    return nn.functional.pad(tokens, (length - tokens.shape[1] - after, after), value=vocabulary)
