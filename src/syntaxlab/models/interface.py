"""The interface through which test sets, measures of language models and probes meet a model.

It takes strings of tokens by their spelling, so nothing that uses it depends on how a model numbers
its vocabulary. A model provides the methods that it can, as its abilities declare. The measures of
an NCA's grid use the interface in `nca/grid.py` instead.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np

Words = tuple[str, ...]  # a string, as its tokens
END = None  # stands for the end of a string, in a list of tokens that may come next


class StringModel(Protocol):
    """A model that can be asked about strings of tokens. Log-probabilities are in nats."""

    @property
    def max_length(self) -> float:
        """The most tokens in a string that the model can read, which may be infinite."""

    def is_unknown(self, word: str) -> bool:
        """Return whether the model has no token of its own for this word."""

    def token_log_probabilities(self, strings: Sequence[Words]) -> list[np.ndarray]:
        """Return for each string the log-probability of each token, given the tokens before it.

        An array has the shape [length], or [length + 1] where the model also predicts the end.
        """

    def next_token_log_probabilities(
        self, strings: Iterable[Words], candidates: Sequence[str | None]
    ) -> Iterator[tuple[Words, np.ndarray]]:
        """Yield each distinct string with an array [1 + length, candidate], in any order.

        Row k holds each candidate's log-probability of following the first k tokens. The rows are
        not renormalised over the candidates. A pretrained model's also cover a word's boundary.
        """

    def verdict_logits(self, strings: Sequence[Words]) -> np.ndarray:
        """Return the model's logit that each string is in the language, or NaN if it gives none."""

    def states(self, strings: Sequence[Words]) -> dict[str, list[np.ndarray]]:
        """Return the activations by layer name: an array for each string, usually [token, unit]."""

    def sample(self, count: int, max_length: int) -> list[Words | None]:
        """Sample `count` strings, with None for any that runs past `max_length` tokens."""
