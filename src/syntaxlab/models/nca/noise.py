"""Noise on the cells' logits in training, which is the same for the kernel and the plain rule.

Drawing fresh numbers for every cell and step would cost as much as the step. Each batch therefore
draws one pool of numbers, and each string reads consecutive numbers from its own starting place.
That place moves on at every turn, where a turn is one step of one pair of channels.
"""

from typing import NamedTuple

import torch
from torch import Tensor

PLACES = 1 << 14  # the number of places in the pool at which a string may start to read
STRIDE = 6151  # how far that place moves with each turn


class Noise(NamedTuple):
    """One batch's pool of random numbers, and the place at which each string starts to read it."""

    pool: Tensor
    starts: Tensor  # [B]

    def at(self, turn: int, sides: Tensor, longest: int) -> Tensor:
        """Return the noise [B, 2, longest, longest] of one turn, for grids of these `sides` [B].

        Turns count from 0. Cells take their numbers in order of their distance from the top right
        corner, which is the order in which the kernel stores them.
        """
        places = torch.arange(longest, device=sides.device)
        down, back = places[:, None], (sides[:, None, None] - 1 - places).clamp(min=0)
        ring = torch.maximum(down, back)
        start = (self.starts.to(sides.device) + turn * STRIDE) % PLACES
        cells = start[:, None, None] + 2 * (ring * ring + ring + down - back)
        return self.pool.to(sides.device)[torch.stack([cells, cells + 1], 1)]

    def of_cells(self, strings: Tensor, cells: Tensor, channels: int) -> Tensor:
        """Return the one-way NCA's noise [n, channels] for cell `cells[k]` of string `strings[k]`.

        In that model, each cell of a string counts as one turn.
        """
        runs = (self.starts.to(cells.device)[strings] + cells * STRIDE) % PLACES
        return self.pool.to(cells.device).unfold(0, channels, 1)[runs]


def draw_noise(deviation: float, batch: int, longest: int) -> Noise:
    """Draw uniform noise with mean 0 and this standard deviation, for `batch` strings.

    A string may read up to 2 longest² numbers in one turn. The draw is made on the CPU, so that a
    seed gives the same numbers on every device.
    """
    pool = torch.rand(PLACES + 2 * longest**2 + 16)  # the kernel reads whole vectors
    return Noise((pool - 0.5) * (deviation * 12**0.5), torch.randint(PLACES, (batch,)))
