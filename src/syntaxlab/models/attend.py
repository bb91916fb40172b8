"""Multi-head attention for every position, or more cheaply for the last alone."""

import torch
from torch import Tensor


def attend(mixed: Tensor, heads: int) -> Tensor:
    """From queries, keys and values side by side, [B, T, 3d], to [B, T, d]."""
    query, key, value = mixed.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    weights = (query @ key.mT * query.shape[-1] ** -0.5).softmax(-1)
    return (weights @ value).transpose(1, 2).flatten(2)


def attend_last(hidden: Tensor, weights: Tensor, heads: int, scale: float = 1.0) -> Tensor:
    """What `attend(hidden @ weights * scale)` gives at the last position, [B, 1, d].

    With one query, the key matrix can be applied to it, and the value matrix to the weighted mean
    of `hidden`. No position is then projected on its own.
    """
    of_query, of_key, of_value = weights.chunk(3, dim=1)
    query = (hidden[:, -1] @ of_query).unflatten(1, (heads, -1))
    query = query * (scale**2 * query.shape[-1] ** -0.5)
    probes = torch.einsum("bhk,dhk->bhd", query, of_key.unflatten(1, (heads, -1)))
    means = (probes @ hidden.mT).softmax(-1) @ hidden
    values = torch.einsum("bhd,dhk->bhk", means, of_value.unflatten(1, (heads, -1)))
    return values.flatten(1)[:, None] * scale
