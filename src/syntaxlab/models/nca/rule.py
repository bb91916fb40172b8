"""Eq. 2 of Wei 2026 in plain PyTorch. It is the kernel's reference, and it is what GPUs run."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from syntaxlab.models.nca.noise import Noise

CHANNELS = 2


class Rule(nn.Module):
    """The update rule of a neural cellular automaton (NCA): a small convolutional network.

    The next state of cell (i, j) is

        sigmoid(head(relu(second(relu(first([e_i; e_j; project(h)]))))))

    where h is the present state, and e_i and e_j are the embeddings of tokens i and j. `project`
    and `head` are 1 x 1 convolutions. `first` and `second` are 3 x 3, with zero padding.
    """

    def __init__(self, vocabulary: int, width: int, channels: int = CHANNELS) -> None:
        super().__init__()
        self.channels = channels
        self.embedding = nn.Embedding(vocabulary + 1, width, padding_idx=vocabulary)
        self.project = nn.Conv2d(channels, width, 1)
        self.first = nn.Conv2d(3 * width, 2 * width, 3, padding=1)
        self.second = nn.Conv2d(2 * width, width, 3, padding=1)
        self.head = nn.Conv2d(width, channels, 1)

    def pairs(self, tokens: Tensor) -> Tensor:
        """Return the token embeddings that each cell of the NCA's grid sees, for `tokens` [B, L].

        Cell (i, j) gets the embeddings of tokens i and j, concatenated. The shape is
        [B, 2 * embedding width, L, L].
        """
        embedded = self.embedding(tokens).transpose(1, 2)
        return torch.cat(torch.broadcast_tensors(embedded[..., None], embedded[:, :, None]), 1)

    def forward(self, pairs: Tensor, state: Tensor, inside: Tensor | float = 1.0) -> Tensor:
        """Take one NCA step from `state` [B, C, L, L], and return the next state's logits.

        `pairs` holds the embeddings of each cell's row and column tokens, from `Rule.pairs`. In a
        padded batch, the mask `inside` [B, 1, L, L] is 0 on the cells beyond a string's length.
        """
        hidden = self.first(torch.cat([pairs, self.project(state)], 1) * inside).relu()
        logits: Tensor = self.head(self.second(hidden * inside).relu())
        return logits


def rollout(
    rule: Rule,
    tokens: Tensor,
    lengths: Tensor,
    steps: Tensor,
    padded: bool = False,
    noise: Noise | None = None,
) -> Tensor:
    """Run the NCA on a batch, and return the logit [B] that each string is in the language.

    String b takes `steps[b]` updates, and its logit is read from channel 0 of the top right cell of
    its grid. If `padded`, every grid is as large as the batch's longest string, with padding tokens
    filling the rest. Any `noise` is added to the cells' logits at each update.
    """
    batch, longest = tokens.shape
    real = torch.arange(longest, device=tokens.device) < lengths[:, None]
    real |= padded
    inside = (real[:, :, None] & real[:, None, :])[:, None]
    pairs = rule.pairs(tokens)
    state = pairs.new_zeros(batch, rule.channels, longest, longest)
    strings = torch.arange(batch, device=tokens.device)
    verdicts = pairs.new_zeros(batch)
    for step in range(1, int(steps.max()) + 1):
        logits = rule(pairs, state, inside)
        verdicts = torch.where(steps == step, logits[strings, 0, 0, lengths - 1], verdicts)
        if noise:
            turns = range((step - 1) * rule.channels // 2, step * rule.channels // 2)
            logits = logits + torch.cat([noise.at(k, real.sum(1), longest) for k in turns], 1)
        state = logits.sigmoid()
    return verdicts


def loss(
    rule: Rule,
    tokens: Tensor,
    lengths: Tensor,
    steps: Tensor,
    labels: Tensor,
    padded: bool = False,
    noise: Noise | None = None,
    floor: float = 0.0,
) -> Tensor:
    """Run the NCA for each string's number of `steps`, and return the mean binary cross-entropy.

    A string whose loss is below `floor` counts as `floor`, and gives no gradient. If `padded`, the
    NCA also runs on the padding tokens. Any `noise` is added to the cells' logits at each step.
    """
    logits = rollout(rule, tokens, lengths, steps, padded, noise)
    each = binary_cross_entropy_with_logits(logits, labels.to(logits.dtype), reduction="none")
    return each.clamp(min=floor).mean()
