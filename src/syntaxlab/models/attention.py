"""The attention-only transformer of Cagnetta & Wyart: no residuals, normalisation or MLP."""

from torch import Tensor, nn
from torch.nn.functional import embedding

from syntaxlab.models.attend import attend, attend_last
from syntaxlab.models.matmul import matmul
from syntaxlab.models.one_hot import gaussian, token_codes, with_mask


class AttentionOnly(nn.Module):
    """A stack of self-attention layers with learned positions, read out at the last position."""

    codes: Tensor

    def __init__(
        self,
        vocabulary: int,
        outputs: int,
        context: int,
        mask_last: bool,
        width: int,
        layers: int,
        heads: int,
        whiten: bool,
    ) -> None:
        super().__init__()
        self.mask_last, self.heads, self.scale = mask_last, heads, width**-0.5
        self.register_buffer("codes", token_codes(vocabulary, whiten), persistent=False)
        self.embedding = gaussian(vocabulary, width)
        self.position = gaussian(context + mask_last, width)
        self.mixes = nn.ParameterList(gaussian(width, 3 * width) for _ in range(layers))
        self.projections = nn.ParameterList(gaussian(width, width) for _ in range(layers))
        self.readout = gaussian(width, outputs)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return the logits [B, outputs] for `tokens` [B, T]. `lengths` is not used."""
        vocabulary, last = len(self.embedding), len(self.mixes) - 1
        tokens = with_mask(tokens, vocabulary, len(self.position), self.mask_last)
        table = self.codes @ self.embedding * vocabulary**-0.5
        hidden = embedding(tokens, table) + self.position
        for k, (mix, projection) in enumerate(zip(self.mixes, self.projections, strict=True)):
            if k == last:
                attended = attend_last(hidden, mix, self.heads, self.scale)
            elif k == 0:  # an input is a token's row plus a position's, so only those are projected
                of_token, of_position = table @ mix * self.scale, self.position @ mix * self.scale
                attended = attend(embedding(tokens, of_token) + of_position, self.heads)
            else:
                attended = attend(matmul(hidden * self.scale, mix), self.heads)
            hidden = matmul(attended * self.scale, projection)
        return hidden[:, -1] @ self.readout * self.scale
