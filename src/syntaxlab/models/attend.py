"""Multi-head self-attention, for every position or, more cheaply, for the last position alone."""

import torch
from torch import Tensor


def attend(mixed: Tensor, heads: int) -> Tensor:
    """Return unmasked self-attention [B, T, d] from joined queries, keys and values [B, T, 3d]."""
    query, key, value = mixed.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    weights = (query @ key.mT * query.shape[-1] ** -0.5).softmax(-1)
    return (weights @ value).transpose(1, 2).flatten(2)


def attend_last(hidden: Tensor, weights: Tensor, heads: int, scale: float = 1.0) -> Tensor:
    """Return the last position [B, 1, d] of `attend(hidden @ weights * scale, heads)`.

    `hidden` is [B, T, d] and `weights` is [d, 3d]. Since there is only one query, the key matrix
    can be applied to that query, and the value matrix to the weighted mean of `hidden`. This saves
    projecting every position.
    """
    of_query, of_key, of_value = weights.chunk(3, dim=1)
    query = (hidden[:, -1] @ of_query).unflatten(1, (heads, -1))
    query = query * (scale**2 * query.shape[-1] ** -0.5)
    probes = torch.einsum("bhk,dhk->bhd", query, of_key.unflatten(1, (heads, -1)))
    means = (probes @ hidden.mT).softmax(-1) @ hidden
    values = torch.einsum("bhd,dhk->bhk", means, of_value.unflatten(1, (heads, -1)))
    return values.flatten(1)[:, None] * scale
