"""Noise on the state in training, drawn so that the kernel and the plain rule see the same.

Fresh numbers for every cell and step would cost as much as the step. So a batch draws one pool, and
each string reads a run of it, from a place of its own, at each turn: one step of two channels.
"""

from typing import NamedTuple

import torch
from torch import Tensor

PLACES, STRIDE = 1 << 14, 6151  # where a run may begin, and how far that moves with each turn


class Noise(NamedTuple):
    pool: Tensor
    starts: Tensor  # [B]

    def at(self, turn: int, sides: Tensor, longest: int) -> Tensor:
        """[B, 2, longest, longest], for grids of these `sides` [B]. The first turn is 0.

        A run lists cells by their distance from the top right, as the kernel does.
        """
        places = torch.arange(longest, device=sides.device)
        down, back = places[:, None], (sides[:, None, None] - 1 - places).clamp(min=0)
        ring = torch.maximum(down, back)
        start = (self.starts.to(sides.device) + turn * STRIDE) % PLACES
        cells = start[:, None, None] + 2 * (ring * ring + ring + down - back)
        return self.pool.to(sides.device)[torch.stack([cells, cells + 1], 1)]

    def of_cells(self, strings: Tensor, cells: Tensor, channels: int) -> Tensor:
        """[n, channels], for the one-way NCA. There each of a string's cells is a turn."""
        runs = (self.starts.to(cells.device)[strings] + cells * STRIDE) % PLACES
        return self.pool.to(cells.device).unfold(0, channels, 1)[runs]


def draw_noise(deviation: float, batch: int, longest: int) -> Noise:
    """Uniform. The draw is on the CPU, so devices agree. A run has up to 2 longest² numbers."""
    pool = torch.rand(PLACES + 2 * longest**2 + 16)  # the kernel reads whole vectors
    return Noise((pool - 0.5) * (deviation * 12**0.5), torch.randint(PLACES, (batch,)))
