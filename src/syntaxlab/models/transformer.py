"""A standard transformer. With its defaults for membership it is that of Wei 2026, Appendix A."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from syntaxlab.models.positions import alibi, rotated, sinusoids

#: Each pools states [B, L, d] into [B, d], given a mask [B, L, 1] of the padding positions.
POOLINGS = {
    "mean": lambda hidden, pad: hidden.masked_fill(pad, 0).sum(1) / (~pad).sum(1),
    "max": lambda hidden, pad: hidden.masked_fill(pad, -torch.inf).amax(1),
    "first": lambda hidden, pad: hidden[:, 0],
    "last": lambda hidden, pad: hidden.take_along_dim((~pad).sum(1, keepdim=True) - 1, 1)[:, 0],
}


class Layer(nn.TransformerEncoderLayer):
    """PyTorch's encoder layer, extended with causal, rotary and ALiBi attention.

    Attention is written out here because PyTorch's own cannot rotate queries and keys, and may
    treat an additive bias as a mask.
    """

    rotary = causal = with_alibi = False

    def _heads(self, hidden: Tensor) -> tuple[Tensor, ...]:
        """Return the queries, keys and values of `hidden` [B, T, d], each as [B, head, T, k]."""
        weights = self.self_attn
        mixed = nn.functional.linear(hidden, weights.in_proj_weight, weights.in_proj_bias)
        mixed = mixed.unflatten(2, (3, weights.num_heads, -1)).permute(2, 0, 3, 1, 4)
        return *(rotated(mixed[:2]) if self.rotary else mixed[:2]), mixed[2]

    def _bias(self, hidden: Tensor, is_padding: Tensor | None) -> Tensor:
        """Return the term to add to attention scores: any ALiBi penalty, and -inf where masked."""
        size, device = hidden.shape[1], hidden.device
        bias = hidden.new_zeros(1, 1, size, size)
        if self.with_alibi:
            bias = bias + alibi(size, self.self_attn.num_heads, device)
        if self.causal:  # and so no token sees the padding after it
            return bias + torch.full((size, size), -torch.inf, device=device).triu(1)
        return bias if is_padding is None else bias.where(~is_padding[:, None, None], -torch.inf)

    def _attend(self, hidden: Tensor, is_padding: Tensor | None) -> Tensor:
        """Return the output [B, T, d] of the self-attention sublayer, without its residual."""
        unbiased = not self.with_alibi and (self.causal or is_padding is None)
        query, key, value = self._heads(hidden)
        mixed = nn.functional.scaled_dot_product_attention(
            query,
            key,
            value,
            attn_mask=None if unbiased else self._bias(hidden, is_padding),
            dropout_p=self.self_attn.dropout * self.training,
            is_causal=unbiased and self.causal,
        )
        return self.dropout1(self.self_attn.out_proj(mixed.transpose(1, 2).flatten(2)))

    def attention(self, hidden: Tensor) -> Tensor:
        """Return the attention weights [B, query, key] for `hidden`, averaged over the heads."""
        query, key, _ = self._heads(self.norm1(hidden) if self.norm_first else hidden)
        scores = query @ key.mT * query.shape[-1] ** -0.5
        return (scores + self._bias(hidden, None)).softmax(-1).mean(1)

    def advance(self, hidden: Tensor, is_padding: Tensor | None) -> Tensor:
        """Return the layer's output [B, T, d]. `is_padding` [B, T] marks positions to ignore."""
        if not (self.rotary or self.causal or self.with_alibi):
            return self(hidden, src_key_padding_mask=is_padding)
        if self.norm_first:
            hidden = hidden + self._attend(self.norm1(hidden), is_padding)
            return hidden + self._ff_block(self.norm2(hidden))
        hidden = self.norm1(hidden + self._attend(hidden, is_padding))
        return self.norm2(hidden + self._ff_block(hidden))


class Transformer(nn.Module):
    """A transformer encoder or, if `causal`, a decoder that reads a start token first."""

    def __init__(
        self,
        vocabulary: int,
        outputs: int,
        width: int,
        layers: int,
        heads: int,
        positions: int,
        pooling: str = "mean",
        dropout: float = 0.0,
        position_encoding: str = "learned",
        causal: bool = False,
        norm: str = "after",
    ) -> None:
        super().__init__()
        self.pooling, self.encoding, self.causal = pooling, position_encoding, causal
        self.start, before = vocabulary, norm == "before"
        self.embedding = nn.Embedding(vocabulary + 1, width, None if causal else vocabulary)
        if position_encoding == "learned":
            self.max_length, self.position = positions - causal, nn.Embedding(positions, width)
        self._stack = [
            Layer(width, heads, 4 * width, dropout, batch_first=True, norm_first=before)
            for _ in range(layers)
        ]
        for layer in self._stack:
            layer.rotary, layer.with_alibi = self.encoding == "rotary", self.encoding == "alibi"
            layer.causal = causal
        self.layers = nn.ModuleList(self._stack)
        self.norm = nn.LayerNorm(width) if before else nn.Identity()
        self.output = nn.Linear(width, outputs)

    def _hidden(self, tokens: Tensor, is_padding: Tensor | None = None) -> Iterator[Tensor]:
        """Yield the embeddings of `tokens` [B, T], and then each layer's output."""
        hidden = self.embedding(nn.functional.pad(tokens, (int(self.causal), 0), value=self.start))
        if self.encoding == "learned":
            hidden = hidden + self.position.weight[: hidden.shape[1]]
        elif self.encoding == "sinusoidal":
            hidden = hidden + sinusoids(hidden.shape[1], hidden.shape[2], hidden.device)
        yield hidden
        for layer in self._stack:
            yield (hidden := layer.advance(hidden, is_padding))

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return the logits [B, outputs] of each whole string, by pooling over its positions."""
        lengths = (lengths + self.causal).clamp(min=1)  # the empty string is one padding token
        places = torch.arange(tokens.shape[1] + self.causal, device=tokens.device)
        is_padding = places >= lengths.to(tokens.device)[:, None]
        *_, hidden = self._hidden(tokens, is_padding if is_padding.any() else None)
        return self.output(POOLINGS[self.pooling](self.norm(hidden), is_padding[..., None]))

    def position_logits(self, tokens: Tensor) -> Tensor:
        """Return a causal model's logits [B, 1 + T, outputs] after each prefix of `tokens`."""
        *_, hidden = self._hidden(tokens)
        return self.output(self.norm(hidden))

    def states(self, tokens: Tensor) -> dict[str, Tensor]:
        """Return each layer's output [B, T, d] by name, with one more position if it is causal."""
        return {f"layer {k}": hidden for k, hidden in enumerate(self._hidden(tokens)) if k}

    def attention(self, tokens: Tensor) -> Tensor:
        """Return the attention weights [layer, query, key] for one string `tokens` [L].

        They are averaged over the heads, and a causal model's first position is its start token.
        """
        inputs = zip(self._stack, self._hidden(tokens[None]), strict=False)
        return torch.cat([layer.attention(hidden) for layer, hidden in inputs])
