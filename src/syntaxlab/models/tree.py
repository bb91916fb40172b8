"""The tree-shaped CNN of Cagnetta & Wyart, and their locally connected network and MLP.

None has biases. All use the maximal-update parametrisation: the output is divided by the width, and
SGD's learning rate is multiplied by it.
"""

import torch
from torch import Tensor, nn

from syntaxlab.models.matmul import matmul
from syntaxlab.models.one_hot import gaussian, input_layer_scale, token_codes, with_mask


class TreeCNN(nn.Module):
    """A CNN whose layers form a tree: each filter has size and stride `branching`.

    `branching` is meant to match the number of children of a node in a Random Hierarchy Model. The
    network has as many layers as it takes to reduce the input to one position.
    """

    codes: Tensor

    def __init__(
        self,
        vocabulary: int,
        outputs: int,
        context: int,
        mask_last: bool,
        branching: int,
        width: int,
        whiten: bool,
    ) -> None:
        super().__init__()
        self.mask_last, self.width, self.sgd_scale = mask_last, width, width
        self.register_buffer("codes", token_codes(vocabulary, whiten), persistent=False)
        depth = 1
        while branching**depth < context + mask_last:
            depth += 1
        self.length = branching**depth
        self.filters = nn.ParameterList(self.make_filters(vocabulary, branching, depth))
        self.readout = gaussian(width, outputs)

    def make_filters(self, vocabulary: int, s: int, depth: int) -> list[nn.Parameter]:
        """Return the initial weights of `depth` layers, each as [inputs in a patch, width].

        A patch is the `s` neighbouring positions that a filter reads. Each position has
        `vocabulary` inputs in the first layer, and `width` in the others. A subclass without weight
        sharing adds a first axis for the patch's position.
        """
        return [gaussian(s * (self.width if k else vocabulary), self.width) for k in range(depth)]

    def muon_scales(self) -> dict[Tensor, float]:
        return {self.filters[0]: input_layer_scale(self.codes)}

    def states(self, tokens: Tensor) -> list[Tensor]:
        """Return each layer's activations [B, positions · width] for `tokens` [B, T]."""
        states = [self.codes[with_mask(tokens, self.codes.shape[1], self.length, self.mask_last)]]
        for weight in self.filters:
            fan_in = weight.shape[-2]
            patches = states[-1].view(len(tokens), -1, fan_in)
            if weight.ndim == 2:
                mixed = matmul(patches, weight)
            else:  # a filter for each position
                mixed = torch.einsum("bpi,pio->bpo", patches, weight)
            states.append((mixed * fan_in**-0.5).relu_().reshape(len(tokens), -1))
        return states[1:]

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return the logits [B, outputs] for `tokens` [B, T]. `lengths` is not used."""
        return self.states(tokens)[-1] @ self.readout / self.width


class LocallyConnected(TreeCNN):
    """A locally connected network: like `TreeCNN`, but with its own filter at each position."""

    def make_filters(self, vocabulary: int, s: int, depth: int) -> list[nn.Parameter]:
        return [
            gaussian(s ** (depth - 1 - k), s * (self.width if k else vocabulary), self.width)
            for k in range(depth)
        ]

    def muon_stacks(self) -> list[Tensor]:
        """Return the filters, so that Muon updates each position's as it would update a CNN's."""
        return list(self.filters)


class MLP(TreeCNN):
    """A fully connected network with as many layers as a `TreeCNN` has for the same input."""

    def make_filters(self, vocabulary: int, s: int, depth: int) -> list[nn.Parameter]:
        return [
            gaussian(self.width if k else self.length * vocabulary, self.width)
            for k in range(depth)
        ]
