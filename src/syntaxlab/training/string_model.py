"""Wraps a trained `torch.nn.Module` so that it takes strings of words in place of token ids."""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import UNKNOWN, Tokens
from syntaxlab.models.interface import END, Words
from syntaxlab.numerics.devices import as_in_jobs
from syntaxlab.tasks.classification import predict
from syntaxlab.tasks.examples import Examples
from syntaxlab.tasks.next_token.objective import log_predictions, position_logits
from syntaxlab.training.states import states_of


@dataclass(frozen=True)
class ModuleOnStrings:
    """A wrapper that lets a model of token ids, such as a network or an n-gram, read words.

    A word outside the vocabulary is read as `<unk>`, if the model has that token. The probability
    of `<unk>` is shared equally among the words that it stands for, whose number is
    `unknown_words`.
    """

    module: Any
    vocabulary: Sequence[str]
    outputs: int
    unknown_words: int = 0
    device: str = "cpu"

    @functools.cached_property
    def _numbers(self) -> dict[str | None, int]:
        """A mapping from each token, and end-of-string if predicted, to its output index."""
        ends = [END] if self.outputs > len(self.vocabulary) else []
        return {token: number for number, token in enumerate([*self.vocabulary, *ends])}

    @property
    def max_length(self) -> float:
        return getattr(self.module, "max_length", math.inf)

    def is_unknown(self, word: str) -> bool:
        return word not in self._numbers or (word == UNKNOWN and self.unknown_words > 0)

    def _encode(self, words: Sequence[str | None]) -> Tokens:
        numbers = self._numbers
        if END in words and END not in numbers:
            raise InputError("the model does not predict the end of a string.")
        if UNKNOWN in numbers:
            return tuple(numbers.get(word, numbers[UNKNOWN]) for word in words)
        if absent := [word for word in words if word not in numbers]:
            raise InputError(f"the token {absent[0]!r} is not in the model's vocabulary.")
        return tuple(numbers[word] for word in words)

    def _predictions(self, strings: Iterable[Tokens]) -> Iterator[tuple[Tokens, np.ndarray]]:
        """Yield each distinct string with its next-token log-probabilities [1 + length, outputs].

        The probability of `<unk>` is divided by the number of words that it stands for.
        """
        distinct, padding = list(dict.fromkeys(strings)), len(self.vocabulary)
        with as_in_jobs(self.device):
            for string, logs in log_predictions(self.module, distinct, padding, self.outputs):
                if self.unknown_words:
                    logs[:, self._numbers[UNKNOWN]] -= math.log(self.unknown_words)
                yield string, logs

    def token_log_probabilities(self, strings: Sequence[Words]) -> list[np.ndarray]:
        encoded, found = list(map(self._encode, strings)), {}
        end = [self._numbers[END]] if END in self._numbers else []
        for string, logs in self._predictions(encoded):
            targets = [*string, *end]
            found[string] = logs[range(len(targets)), targets]
        return [found[string] for string in encoded]

    def next_token_log_probabilities(
        self, strings: Iterable[Words], candidates: Sequence[str | None]
    ) -> Iterator[tuple[Words, np.ndarray]]:
        spellings: dict[Tokens, list[Words]] = {}  # unknown words make several strings alike
        for string in dict.fromkeys(strings):
            spellings.setdefault(self._encode(string), []).append(string)
        columns = list(self._encode(candidates))
        for encoded, logs in self._predictions(spellings):
            yield from ((string, logs[:, columns]) for string in spellings[encoded])

    def verdict_logits(self, strings: Sequence[Words]) -> np.ndarray:
        logits = np.full(len(strings), np.nan)
        if readable := [k for k, string in enumerate(strings) if len(string) <= self.max_length]:
            encoded = [self._encode(strings[k]) for k in readable]
            examples = Examples.from_strings(encoded, [0] * len(encoded))
            with as_in_jobs(self.device):
                found = predict(self.module, examples, len(self.vocabulary), self.outputs)
            logits[readable] = found[:, 0].double().numpy()
        return logits

    def states(self, strings: Sequence[Words]) -> dict[str, list[np.ndarray]]:
        with as_in_jobs(self.device):
            return states_of(self.module, list(map(self._encode, strings)))

    @torch.no_grad()
    def sample(self, count: int, max_length: int) -> list[Words | None]:
        tokens, end = torch.zeros(count, 1, dtype=torch.long), self._numbers[END]
        ended: list[list[int]] = []
        for length in range(int(min(max_length, self.max_length)) + 1):
            shown = tokens[:, : max(1, length)].to(self.device)
            chances = position_logits(self.module, shown, self.outputs)[:, length].softmax(1).cpu()
            tokens, chances = (part[~chances.isnan().any(1)] for part in (tokens, chances))
            tokens = torch.cat([tokens[:, :length], chances.multinomial(1)], 1)
            ended += tokens[tokens[:, -1] == end, :-1].tolist()
            if not len(tokens := tokens[tokens[:, -1] != end]):
                break
        strings = (tuple(self.vocabulary[number] for number in string) for string in ended)
        return [*strings, *[None] * (count - len(ended))]
