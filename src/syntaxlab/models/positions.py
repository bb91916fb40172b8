"""Position encodings for transformers that work at any length."""

import torch
from torch import Tensor


def _angles(length: int, pairs: int, device: torch.device) -> Tensor:
    """Return the angles [position, pair] of sinusoids with wavelengths from 2π to 10,000 · 2π."""
    rates = 1e4 ** -(torch.arange(pairs, device=device) / max(1, pairs))
    return torch.arange(length, device=device)[:, None] * rates


def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    """Return the sinusoidal encoding [length, width] to add to embeddings (Vaswani et al. 2017)."""
    angles = _angles(length, (width + 1) // 2, device)
    return torch.stack([angles.sin(), angles.cos()], 2).flatten(1)[:, :width]


def rotated(vectors: Tensor) -> Tensor:
    """Apply the rotary position encoding to queries or keys [..., T, k] (Su et al. 2021)."""
    pairs = vectors.shape[-1] // 2
    angles = _angles(vectors.shape[-2], pairs, vectors.device)
    x, y, odd = vectors.split([pairs, pairs, vectors.shape[-1] % 2], -1)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([x * cos - y * sin, x * sin + y * cos, odd], -1)


def alibi(length: int, heads: int, device: torch.device) -> Tensor:
    """Return ALiBi's penalty on attention by distance, [head, query, key] (Press et al. 2022)."""
    places = torch.arange(length, device=device)
    slopes = 2 ** (-8 * torch.arange(1, heads + 1, device=device) / heads)
    return -slopes[:, None, None] * (places[:, None] - places).abs()
