"""The tree CNN of Cagnetta & Wyart, with the locally connected network and the MLP beside it.

None has biases. All use the maximal-update scaling: the readout is divided by the width, and SGD's
rate is multiplied by it.
"""

import torch
from torch import Tensor, nn

from syntaxlab.models.matmul import matmul
from syntaxlab.models.one_hot import gaussian, token_codes, with_mask


class TreeCNN(nn.Module):
    """Filters of size and stride s, in as many layers as reduce the input to one position."""

    codes: Tensor

    def __init__(
        self,
        vocabulary: int,
        outputs: int,
        context: int,
        task: str,
        branching: int,
        width: int,
        whiten: bool,
    ) -> None:
        super().__init__()
        self.task, self.width, self.sgd_scale = task, width, width
        self.register_buffer("codes", token_codes(vocabulary, whiten), persistent=False)
        depth = 1
        while branching**depth < context + (task == "last_token"):
            depth += 1
        self.length = branching**depth
        self.filters = nn.ParameterList(self.make_filters(vocabulary, branching, depth))
        self.readout = gaussian(width, outputs)

    def make_filters(self, vocabulary: int, s: int, depth: int) -> list[nn.Parameter]:
        """Each is [inputs of a patch, width], after any axis for the patch's position."""
        return [gaussian(s * (self.width if k else vocabulary), self.width) for k in range(depth)]

    def states(self, tokens: Tensor) -> list[Tensor]:
        """Each layer's activations, [B, positions · width]. Patches are views, not copies."""
        states = [self.codes[with_mask(tokens, self.codes.shape[1], self.length, self.task)]]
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
        return self.states(tokens)[-1] @ self.readout / self.width


class LocallyConnected(TreeCNN):
    """The CNN without weight sharing."""

    def make_filters(self, vocabulary: int, s: int, depth: int) -> list[nn.Parameter]:
        return [
            gaussian(s ** (depth - 1 - k), s * (self.width if k else vocabulary), self.width)
            for k in range(depth)
        ]


class MLP(TreeCNN):
    """As deep as the CNN, and fully connected."""

    def make_filters(self, vocabulary: int, s: int, depth: int) -> list[nn.Parameter]:
        return [
            gaussian(self.width if k else self.length * vocabulary, self.width)
            for k in range(depth)
        ]
