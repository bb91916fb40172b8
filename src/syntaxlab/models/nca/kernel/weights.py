"""Converts the rule's weights to the kernel's layout, and their gradients back to PyTorch's.

Tokens do not change during a rollout, so their contribution to W_1 becomes a table by token and
tap. W_s is multiplied into W_1. Its bias reaches a cell only through taps inside the grid, as
tokens do, so it joins that table. The state is held as planes of two channels each. The paper's NCA
has one such plane.
"""

from typing import NamedTuple

import numpy as np

from syntaxlab.numerics.simd.arrays import padded
from syntaxlab.numerics.simd.vector import LANES

_CENTRE = 4  # the middle one of a filter's nine taps


class Sizes(NamedTuple):
    """The dimensions of an NCA's update network, with its widths padded to whole SIMD vectors."""

    tokens: int  # rows of the embedding
    width: int  # d
    wide: int  # 2d, padded to pairs of vectors
    narrow: int  # d, padded to whole vectors
    pairs: int  # of channels in the state


class Parameters(NamedTuple):
    """The weights and biases of an NCA's update network (`Rule`), as NumPy arrays.

    They have the same order and shapes as in PyTorch.
    """

    embedding: np.ndarray
    project: np.ndarray
    project_bias: np.ndarray
    first: np.ndarray
    first_bias: np.ndarray
    second: np.ndarray
    second_bias: np.ndarray
    head: np.ndarray
    head_bias: np.ndarray


class Weights(NamedTuple):
    """The weights of an NCA's update network, laid out for the compiled CPU code.

    Each array is flat, and its channels are padded with zeros to fill whole SIMD vectors.
    """

    by_token: np.ndarray  # [tokens, row or column, 9, wide]
    first: np.ndarray  # [channels, 9, wide]
    second: np.ndarray  # [9, d, narrow, 2]: input channels in pairs
    bias: np.ndarray  # [narrow]
    head: np.ndarray  # [channels, narrow]
    head_bias: np.ndarray  # [pairs, LANES]: each pair, repeated to fill a vector


def sizes_of(p: Parameters) -> Sizes:
    tokens, d = p.embedding.shape
    return Sizes(tokens, d, 2 * d + -2 * d % (2 * LANES), d + -d % LANES, len(p.head) // 2)


def _first_by_input(p: Parameters) -> np.ndarray:
    """Return the weights of the NCA's first 3 x 3 convolution, split into its three inputs.

    The inputs are a cell's row token, its column token and its state. The shape is [3, d, 9 * 2d],
    where d is the embedding width.
    """
    return p.first.transpose(1, 2, 3, 0).reshape(3, len(p.project), -1)


def fold(p: Parameters) -> Weights:
    """Convert the NCA's parameters `p` to the layout that the compiled CPU code uses.

    The token embedding and the linear projection of the state are multiplied into the first 3 x 3
    convolution, so that they need not be applied at each step.
    """
    tokens, d, wide, narrow, pairs = sizes_of(p)
    first = _first_by_input(p)
    by_token = (p.embedding @ first[:2]).reshape(2, tokens, 9, 2 * d)
    by_token[0] += (p.project_bias @ first[2]).reshape(9, 2 * d)
    by_token[0, :, _CENTRE] += p.first_bias
    by_state = p.project.reshape(d, -1).T @ first[2]
    second = p.second.reshape(d, d, 2, 9).transpose(3, 1, 0, 2).reshape(9, d, 2 * d)
    return Weights(
        by_token=padded(by_token.swapaxes(0, 1), wide),
        first=padded(by_state.reshape(-1, 9, 2 * d), wide),
        second=padded(second, 2 * narrow),
        bias=padded(p.second_bias, narrow),
        head=padded(p.head.reshape(-1, d), narrow),
        head_bias=p.head_bias.reshape(pairs, 2)[:, np.arange(LANES) % 2].ravel(),
    )


def unfold(p: Parameters, grad: Weights) -> Parameters:
    """Convert gradients from the compiled CPU code's layout back to the NCA's parameters `p`.

    This is the backward pass of `fold`: `grad` holds the gradients of `fold(p)`. One layout differs
    from `fold`'s: `grad.second` is [9 filter taps, output channels, padded input channels].
    """
    tokens, d, wide, narrow, pairs = sizes_of(p)
    first, project = _first_by_input(p), p.project.reshape(d, -1)
    by_token = grad.by_token.reshape(tokens, 2, 9, wide)[..., : 2 * d]
    by_token = by_token.swapaxes(0, 1).reshape(2, tokens, -1)
    by_state = grad.first.reshape(-1, wide)[:, : 2 * d].reshape(2 * pairs, -1)
    constant = by_token[0].sum(0)
    embedding = (by_token @ first[:2].swapaxes(1, 2)).sum(0)
    embedding[-1] = 0  # the padding token's row stays as it is
    of_state = project @ by_state + np.outer(p.project_bias, constant)
    of_inputs = np.concatenate([*(p.embedding.T @ by_token), of_state])
    gradients = Parameters(
        embedding=embedding,
        project=first[2] @ by_state.T,
        project_bias=first[2] @ constant,
        first=of_inputs.reshape(3 * d, 9, 2 * d).transpose(2, 0, 1),
        first_bias=constant.reshape(9, 2 * d)[_CENTRE],
        second=grad.second.reshape(9, d, wide)[..., : 2 * d].transpose(1, 2, 0),
        second_bias=grad.bias[:d],
        head=grad.head.reshape(-1, narrow)[:, :d],
        head_bias=grad.head_bias.reshape(pairs, LANES)[:, :2],
    )
    return Parameters._make(
        np.ascontiguousarray(gradient).reshape(parameter.shape)
        for gradient, parameter in zip(gradients, p, strict=True)
    )
