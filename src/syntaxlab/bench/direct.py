"""Straightforward versions of the RHM networks, as references for tests and benchmarks."""

import torch
from torch import Tensor
from torch.nn.functional import conv1d, scaled_dot_product_attention

from syntaxlab.models.attention import AttentionOnly
from syntaxlab.models.one_hot import with_mask
from syntaxlab.models.tree import TreeCNN


class DirectCNN(torch.nn.Module):
    """A copy of a tree-shaped CNN that uses plain `conv1d`, as a baseline for tests and timing."""

    def __init__(self, model: TreeCNN, s: int) -> None:
        super().__init__()
        self.codes, self.length, self.mask_last = model.codes, model.length, model.mask_last
        self.sgd_scale = model.sgd_scale
        filters = (
            w.detach().view(s, -1, model.width).permute(2, 1, 0).contiguous() for w in model.filters
        )
        self.filters = torch.nn.ParameterList(filters)
        self.readout = torch.nn.Parameter(model.readout.detach().clone())

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        hidden = self.codes[with_mask(tokens, self.codes.shape[1], self.length, self.mask_last)].mT
        for weight in self.filters:
            scale = weight[0].numel() ** -0.5
            hidden = (conv1d(hidden, weight, stride=weight.shape[2]) * scale).relu()
        return hidden[:, :, 0] @ self.readout / len(self.readout)


class DirectAttention(AttentionOnly):
    """An attention-only transformer with no optimisations, as a baseline for tests and timing.

    It computes every layer at every position, although only the last position gives the output.
    """

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        vocabulary = len(self.embedding)
        codes = self.codes[with_mask(tokens, vocabulary, len(self.position), self.mask_last)]
        hidden = codes @ self.embedding * vocabulary**-0.5 + self.position
        for mix, projection in zip(self.mixes, self.projections, strict=True):
            mixed = (hidden @ mix * self.scale).unflatten(2, (3, self.heads, -1))
            query, key, value = mixed.permute(2, 0, 3, 1, 4)
            attended = scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
            hidden = attended @ projection * self.scale
        return hidden[:, -1] @ self.readout * self.scale
