"""A BERT-like character encoder: pre-LayerNorm residual blocks, learned positions, no dropout."""

import torch
from torch import Tensor, nn

from syntaxlab.models.attend.heads import attend, attend_last
from syntaxlab.models.matmul import Linear
from syntaxlab.models.one_hot import with_mask


class Block(nn.Module):
    """A pre-LayerNorm transformer block: self-attention and then an MLP, each with a residual."""

    def __init__(self, width: int, heads: int, expansion: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.mix = Linear(width, 3 * width, bias=False)
        self.projection = Linear(width, width, bias=False)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width),
            Linear(width, expansion * width, bias=False),
            nn.ReLU(inplace=True),
            Linear(expansion * width, width, bias=False),
        )

    def forward(self, hidden: Tensor, last_only: bool) -> Tensor:
        """Return the output [T, B, d], or only its last position [1, B, d] if `last_only`."""
        layer = attend_last if last_only else attend
        attended = layer(self.norm(hidden).permute(2, 0, 1), self.mix.weight, self.heads)
        hidden = hidden[-1:] if last_only else hidden
        hidden = hidden + self.projection(attended.flatten(1).T).view_as(hidden)
        return hidden + self.mlp(hidden)


class Encoder(nn.Module):
    """A bidirectional transformer that predicts from its last position.

    The last block computes its output at the last position only, since no other output is used.
    """

    #: Short contexts of a text recur many times in a batch, so each is passed to `forward` once.
    skips_repeated_strings = True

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
        embedding_scale: float,
    ) -> None:
        super().__init__()
        self.mask_last, self.vocabulary = mask_last, vocabulary
        self.embedding = nn.Embedding(vocabulary + 1, width)
        self.embedding.weight.data *= embedding_scale
        self.position = nn.Parameter(embedding_scale * torch.randn(context + mask_last, width))
        self.blocks = nn.ModuleList(Block(width, heads, expansion) for _ in range(layers))
        self.output = nn.Sequential(nn.LayerNorm(width), Linear(width, outputs))

    def layer_matrices(self) -> list[nn.Parameter]:
        """Return the blocks' weight matrices, which are the ones that Muon updates."""
        return [parameter for parameter in self.blocks.parameters() if parameter.ndim == 2]

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return the logits [B, outputs] for `tokens` [B, T]. `lengths` is not used."""
        tokens = with_mask(tokens, self.vocabulary, len(self.position), self.mask_last)
        hidden = self.embedding(tokens.T.contiguous()) + self.position[:, None]
        for block in self.blocks:
            hidden = block(hidden, last_only=block is self.blocks[-1])
        return self.output(hidden[-1])
