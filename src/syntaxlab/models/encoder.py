"""A BERT-like character encoder: pre-LayerNorm residual blocks, learned positions, no dropout."""

import torch
from torch import Tensor, nn

from syntaxlab.models.attend import attend, attend_last
from syntaxlab.models.one_hot import with_mask


class Block(nn.Module):
    """A pre-LayerNorm transformer block: self-attention and then an MLP, each with a residual."""

    def __init__(self, width: int, heads: int, expansion: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Linear(width, 3 * width, bias=False)
        self.projection = nn.Linear(width, width, bias=False)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, expansion * width, bias=False),
            nn.ReLU(),
            nn.Linear(expansion * width, width, bias=False),
        )

    def forward(self, hidden: Tensor, last_only: bool) -> Tensor:
        """Return the output [B, T, d], or only its last position [B, 1, d] if `last_only`."""
        normed = self.norm(hidden)
        if last_only:
            hidden, attended = hidden[:, -1:], attend_last(normed, self.mix.weight.T, self.heads)
        else:
            attended = attend(self.mix(normed), self.heads)
        hidden = hidden + self.projection(attended)
        return hidden + self.mlp(hidden)


class Encoder(nn.Module):
    """A bidirectional transformer that predicts from its last position.

    The last block computes its output at the last position only, since no other output is used.
    """

    def __init__(
        self,
        vocabulary: int,
        outputs: int,
        context: int,
        mask_last: bool,
        width: int,
        layers: int,
        heads: int,
        expansion: int,
    ) -> None:
        super().__init__()
        self.mask_last, self.vocabulary = mask_last, vocabulary
        self.embedding = nn.Embedding(vocabulary + 1, width)
        self.position = nn.Parameter(torch.randn(context + mask_last, width))
        self.blocks = nn.ModuleList(Block(width, heads, expansion) for _ in range(layers))
        self.output = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))

    def layer_matrices(self) -> list[nn.Parameter]:
        """Return the blocks' weight matrices, which are the ones that Muon updates."""
        return [parameter for parameter in self.blocks.parameters() if parameter.ndim == 2]

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return the logits [B, outputs] for `tokens` [B, T]. `lengths` is not used."""
        tokens = with_mask(tokens, self.vocabulary, len(self.position), self.mask_last)
        hidden = self.embedding(tokens) + self.position
        for block in self.blocks:
            hidden = block(hidden, last_only=block is self.blocks[-1])
        return self.output(hidden[:, -1])
