"""The Transformer baseline of Wei 2026, Appendix A."""

import torch
from torch import Tensor, nn


class Transformer(nn.Module):
    """Learned positions, standard encoder layers, and a linear output on the mean over tokens."""

    def __init__(
        self, vocabulary: int, outputs: int, width: int, layers: int, heads: int, positions: int
    ) -> None:
        super().__init__()
        self.max_length = positions
        self.embedding = nn.Embedding(vocabulary + 1, width, padding_idx=vocabulary)
        self.position = nn.Embedding(positions, width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, heads, 4 * width, dropout=0.0, batch_first=True)
            for _ in range(layers)
        )
        self.output = nn.Linear(width, outputs)

    def _embed(self, tokens: Tensor) -> Tensor:
        return self.embedding(tokens) + self.position.weight[: tokens.shape[1]]

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        lengths = lengths.clamp(min=1)[:, None]  # the empty string is one padding token
        spare = torch.arange(tokens.shape[1], device=tokens.device) >= lengths
        hidden = self._embed(tokens)
        for layer in self.layers:
            hidden = layer(hidden, src_key_padding_mask=spare if spare.any() else None)
        return self.output(hidden.masked_fill(spare[..., None], 0).sum(1) / lengths)

    def attention(self, tokens: Tensor) -> Tensor:
        """[layer, query, key] for one string [L], averaged over heads."""
        hidden, maps = self._embed(tokens[None]), []
        for layer in self.layers:
            assert isinstance(layer, nn.TransformerEncoderLayer)
            maps.append(layer.self_attn(hidden, hidden, hidden)[1][0])
            hidden = layer(hidden)
        return torch.stack(maps)
