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
    """The noise that is added to an NCA's cells while it trains on one batch.

    All strings share one `pool` of random numbers, and each reads it from its own offset in
    `starts`.
    """

    pool: Tensor
    starts: Tensor  # [B]

    def at(self, turn: int, sides: Tensor, longest: int) -> Tensor:
        """Return the noise [B, 2, longest, longest] for two channels of each NCA grid in a batch.

        Noise is read for one pair of channels at a time, and `turn` numbers these reads: it is the
        update step times the number of pairs, plus the pair's index. `sides` [B] holds each grid's
        side length, and `longest` is the padded side length. Random numbers are assigned to cells
        in order of distance from the top right corner, to match the compiled CPU code.
        """
        places = torch.arange(longest, device=sides.device)
        down, back = places[:, None], (sides[:, None, None] - 1 - places).clamp(min=0)
        ring = torch.maximum(down, back)
        start = (self.starts.to(sides.device) + turn * STRIDE) % PLACES
        cells = start[:, None, None] + 2 * (ring * ring + ring + down - back)
        return self.pool.to(sides.device)[torch.stack([cells, cells + 1], 1)]

    def of_cells(self, strings: Tensor, cells: Tensor, channels: int) -> Tensor:
        """Return training noise [n, channels] for n cells of the one-way NCA (trellis automaton).

        Row k is for cell number `cells[k]` of the batch's string number `strings[k]`.
        """
        runs = (self.starts.to(cells.device)[strings] + cells * STRIDE) % PLACES
        return self.pool.to(cells.device).unfold(0, channels, 1)[runs]


def draw_noise(deviation: float, batch: int, longest: int) -> Noise:
    """Draw the noise to add to an NCA's cells while it trains on a batch of `batch` strings.

    The noise is uniform, with mean 0 and standard deviation `deviation`. There is enough for grids
    of `longest` x `longest` cells. It is drawn on the CPU, so that a seed gives the same numbers on
    every device.
    """
    pool = torch.rand(PLACES + 2 * longest**2 + 16)  # the kernel reads whole vectors
    return Noise((pool - 0.5) * (deviation * 12**0.5), torch.randint(PLACES, (batch,)))
