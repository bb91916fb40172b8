"""Membership with auxiliary losses at every position of the legal strings, as in FLaRe.

A model's first output is its verdict. Each auxiliary loss adds an output for each token, and one
for the end of the string.
"""

import functools
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.sources.languages import language_of
from syntaxlab.tasks.classification import Classification
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.next_token.objective import (
    NO_TARGET,
    position_logits,
    require_causal,
    targets_of,
)
from syntaxlab.tasks.next_token.sampler import oracle_of


class WithSideLosses(Classification):
    """The loss for a legal/illegal classifier that also has auxiliary losses at each position.

    The auxiliary losses are for predicting the next token, the set of legal next tokens, or both.
    """

    def __init__(self, data: Dataset, task: Any) -> None:
        super().__init__(data, label_outputs=1)
        self._task, self._legal = task, functools.lru_cache(1 << 16)(self._legal_next)

    def check(self, model: nn.Module) -> None:
        super().check(model)
        require_causal(model, self._padding, self._task.longest, self.data.outputs)

    def _legal_next(self, string: Tokens) -> np.ndarray:
        """Return a mask [1 + length, vocabulary + 1] of the tokens that may follow each prefix.

        The last column says whether the string may end there.
        """
        language: Any = language_of(self._task.source)
        if isinstance(language, Language):
            return oracle_of(language).next_tokens(string) > -np.inf
        return np.array([language.legal_next(string[:k]) for k in range(len(string) + 1)])

    def _legal_loss(self, logits: Tensor, tokens: np.ndarray, lengths: np.ndarray) -> Tensor:
        """Return the loss [batch, 1 + length] for predicting which tokens may follow each prefix.

        It is the binary cross-entropy, averaged over the vocabulary and the end of the string.
        """
        legal = np.zeros(logits.shape, np.float32)
        for k, (row, length) in enumerate(zip(tokens.tolist(), lengths, strict=True)):
            legal[k, : length + 1] = self._legal(tuple(row[:length]))
        loss = nn.functional.binary_cross_entropy_with_logits
        return loss(logits, torch.from_numpy(legal).to(logits), reduction="none").mean(2)

    def loss(self, model: nn.Module, rows: np.ndarray, device: torch.device) -> tuple[Tensor, int]:
        """Return the total loss on the training examples at indices `rows`, and its divisor.

        The total is the classification loss plus, for each legal string, each auxiliary loss
        averaged over the string's positions and multiplied by its weight. Dividing it by the
        divisor gives the mean.
        """
        total, count = super().loss(model, rows, device)
        train, size = self.data.splits["train"], self._padding + 1
        if not len(members := rows[train.labels[rows] == 1]):
            return total, count
        batch = train.batch(members, self._padding)[:2]
        tokens, lengths = (torch.from_numpy(part).to(device) for part in batch)
        logits = position_logits(model, tokens, self.data.outputs)
        targets = targets_of(tokens, lengths, self._padding)
        losses = torch.zeros_like(logits[..., 0])
        if weight := self._task.language_model_loss:
            of_next = logits[..., 1 : 1 + size].transpose(1, 2)
            losses += weight * nn.functional.cross_entropy(of_next, targets, reduction="none")
        if weight := self._task.next_symbol_loss:
            losses += weight * self._legal_loss(logits[..., -size:], *batch)
        by_string = (losses * (targets != NO_TARGET)).sum(1) / (lengths + 1)
        return total + by_string.sum() * count / len(rows), count
