"""The attention-only transformer of Cagnetta & Wyart: no residuals, normalisation or MLP."""

import torch
from torch import Tensor, nn

from syntaxlab.models.attend.heads import attend, attend_last
from syntaxlab.models.matmul import matmul
from syntaxlab.models.one_hot import gaussian, input_layer_scale, token_codes, with_mask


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

    def muon_scales(self) -> dict[Tensor, float]:
        return {self.embedding: input_layer_scale(self.codes)}

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return the logits [B, outputs] for `tokens` [B, T]. `lengths` is not used.

        Nothing but linear maps lies between one layer's attention and the next one's. So a layer's
        input is held as `features` [n, T, B] and a matrix `pending` [n, width] that is still to be
        applied to them. That matrix is multiplied into the layer's weights if this costs less.
        """
        (vocabulary, width), length = self.embedding.shape, len(self.position)
        tokens = with_mask(tokens, vocabulary, length, self.mask_last)
        positions = torch.eye(length).to(self.codes)[:, :, None].expand(-1, -1, len(tokens))
        features = torch.cat([self.codes[tokens.T].permute(2, 0, 1), positions])
        pending = torch.cat([self.embedding * vocabulary**-0.5, self.position])
        for mix, projection in zip(self.mixes, self.projections, strict=True):
            weights, n, count = mix.T * self.scale, len(pending), tokens.numel()
            if n * (3 * width + 2 * count) < 3 * width * count:
                weights = weights @ pending.T
            else:
                features = matmul(pending.T, features.flatten(1)).view(width, length, -1)
            layer = attend_last if mix is self.mixes[-1] else attend
            features, pending = layer(features, weights, self.heads), projection * self.scale
        return features[:, -1].T @ pending @ self.readout * self.scale
