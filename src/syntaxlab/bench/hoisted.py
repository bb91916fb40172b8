"""The NCA's rule in optimised PyTorch, as a stronger baseline for the kernel.

The tokens' contribution is hoisted out of the loop over steps, and the projection of the state is
folded into the first convolution. Tensors are channels-last, and strings are not padded.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, conv2d

from syntaxlab.models.nca.grid import PlainGrid
from syntaxlab.models.nca.model import NCA
from syntaxlab.models.nca.rule import CHANNELS, Rule

_LAST = torch.channels_last


def _fold(rule: Rule, tokens: Tensor) -> tuple[Tensor, Tensor]:
    """Precompute the first convolution of an NCA's update rule for `tokens` [batch, length].

    That layer is linear in the tokens and in the cells' state. Return the tokens' contribution,
    which is the same at every update, and the convolution filter to apply to the state.
    """
    pairs, width = rule.pairs(tokens), rule.project.out_channels
    blank = pairs.new_zeros(len(pairs), CHANNELS, *pairs.shape[2:])
    drive = rule.first(torch.cat([pairs, rule.project(blank)], 1).contiguous(memory_format=_LAST))
    of_state, project = rule.first.weight[:, 2 * width :], rule.project.weight[:, :, 0, 0]
    mix = torch.einsum("ocij,ck->okij", of_state, project)
    return drive, mix.contiguous(memory_format=_LAST)


def _step(rule: Rule, drive: Tensor, mix: Tensor, state: Tensor) -> Tensor:
    """Apply an NCA's update rule once, and return logits [batch, channel, length, length].

    Their sigmoid is the cells' next state. `drive` is the tokens' constant contribution to the
    rule's first layer, and `mix` is that layer's convolution filter on the state.
    """
    hidden = conv2d(state.contiguous(memory_format=_LAST), mix, padding=1).add_(drive).relu_()
    return rule.head(rule.second(hidden).relu_())


class Hoisted(NCA):
    """A neural cellular automaton (NCA) in optimised PyTorch, as a baseline for timing training.

    An NCA applies one update rule to its cells many times. The input tokens add the same term to
    the rule's first layer each time, so this version computes that term only once. It also groups
    strings by length to avoid padding, and drops each string from the batch after its last update.
    """

    def loss(self, tokens: Tensor, lengths: Tensor, labels: Tensor) -> Tensor:
        steps, order, verdicts = self.draw_steps(lengths), [], []
        for length in lengths.unique().tolist():
            rows = (lengths == length).nonzero()[:, 0]
            rows = rows[steps[rows].argsort(descending=True)]
            drive, mix = _fold(self.rule, tokens[rows, :length])
            state = drive.new_zeros(len(rows), CHANNELS, length, length)
            for step in range(1, int(steps[rows[0]]) + 1):
                logits = _step(self.rule, drive[: len(state)], mix, state)
                going = int((steps[rows] > step).sum())
                if going < len(state):
                    order.append(rows[going : len(state)])
                    verdicts.append(logits[going:, 0, 0, -1])
                state = logits[:going].sigmoid()
        truth = labels[torch.cat(order)].float()
        return binary_cross_entropy_with_logits(torch.cat(verdicts), truth)


class HoistedGrid(PlainGrid):
    """An NCA's grid of cells for one string, in optimised PyTorch, as a baseline for timing.

    The tokens' contribution to the update rule is computed once, and reused at every update.
    """

    def __init__(self, rule: Rule, tokens: np.ndarray) -> None:
        super().__init__(rule, tokens)
        with torch.no_grad():
            self.drive, self.mix = _fold(rule, torch.tensor(tokens)[None])

    @torch.no_grad()
    def step(self) -> float:
        before = self.state
        self.state = _step(self.rule, self.drive, self.mix, before).sigmoid_()
        return float((self.state - before).abs().max())
