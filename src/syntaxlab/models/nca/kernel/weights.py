"""The rule's weights as the kernel wants them.

Tokens do not change during a rollout, so their share of W_1 becomes a table by token and tap.
W_s folds into W_1. Its bias reaches a cell only through taps inside the grid, as tokens do, so it
joins that table. Channels are padded with zeros to whole vectors.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from syntaxlab.compiled import compiled
from syntaxlab.models.nca.kernel.vector import LANES
from syntaxlab.models.nca.rule import CHANNELS, Rule


class Sizes(NamedTuple):
    tokens: int  # rows of the embedding
    width: int  # d
    wide: int  # 2d, padded
    narrow: int  # d, padded


class Weights(NamedTuple):
    """Flat views of one array. A gradient has the same layout."""

    by_token: np.ndarray  # [tokens, row or column, 9, wide]
    first: np.ndarray  # [2, 9, wide]
    second: np.ndarray  # [9, d, narrow, 2]: input channels in pairs
    bias: np.ndarray  # [narrow]
    head: np.ndarray  # [2, narrow]
    head_bias: np.ndarray  # [2], repeated to fill a vector


def sizes_of(rule: Rule) -> Sizes:
    tokens, width = rule.embedding.weight.shape
    return Sizes(tokens, width, 2 * width + -2 * width % (2 * LANES), width + -width % LANES)


def fold(rule: Rule) -> Tensor:
    """The flat array behind `Weights`, as a differentiable function of the rule's parameters."""
    tokens, d, wide, narrow = sizes_of(rule)
    assert rule.project.bias is not None and rule.first.bias is not None
    assert rule.second.bias is not None and rule.head.bias is not None
    first = rule.first.weight.permute(1, 2, 3, 0).reshape(3, d, 9 * 2 * d)
    of_row, of_column, of_state = first.unbind()
    embedded = rule.embedding(torch.arange(tokens))
    centre = pad(rule.first.bias, (4 * 2 * d, 4 * 2 * d))
    constant = torch.addmv(centre, of_state.T, rule.project.bias)
    by_token = torch.stack([torch.addmm(constant, embedded, of_row), embedded @ of_column], 1)
    by_state = rule.project.weight.view(d, CHANNELS).T @ of_state
    wide_rows = torch.cat([by_token.view(-1, 2 * d), by_state.view(-1, 2 * d)])
    second = rule.second.weight.view(d, d, 2, 9).permute(3, 1, 0, 2)
    narrow_rows = torch.cat([rule.second.bias[None], rule.head.weight.view(CHANNELS, d)])
    return torch.cat(
        [
            pad(wide_rows, (0, wide - 2 * d)).flatten(),
            pad(second, (0, 0, 0, narrow - d)).flatten(),
            pad(narrow_rows, (0, narrow - d)).flatten(),
            rule.head.bias.repeat(LANES // CHANNELS),
        ]
    )


@compiled
def split(flat: np.ndarray, sizes: Sizes) -> Weights:
    a = sizes.tokens * 18 * sizes.wide
    b = a + 18 * sizes.wide
    c = b + 18 * sizes.width * sizes.narrow
    d = c + sizes.narrow
    e = d + 2 * sizes.narrow
    return Weights(flat[:a], flat[a:b], flat[b:c], flat[c:d], flat[d:e], flat[e:])
