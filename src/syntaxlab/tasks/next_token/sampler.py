"""Draws a language model's strings: first a length, and then a member of that length."""

import functools
from random import Random
from typing import Any

import numpy as np

from syntaxlab.errors import InputError, NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.oracle import ANY_LENGTH, Lengths, Oracle
from syntaxlab.grammar.withholding import Sublanguage

NEGLIGIBLE = 1e-10  # a cap on length that cuts off less probability than this is ignored


@functools.lru_cache(maxsize=8)
def oracle_of(language: Language) -> Oracle:
    """Return a cached `Oracle`, which computes exact probabilities under the language's grammar."""
    return Oracle(language.grammar)


def _share_within(language: Language, longest: int) -> float:
    """Return the probability that a string of the grammar has at most `longest` tokens."""
    oracle = oracle_of(language)
    return float(np.exp(oracle.log_totals(longest)).sum() / oracle.halting)


@functools.cache
def usual_cap(language: Language) -> int:
    """Return the default limit on string length for training a language model on this grammar.

    The limit is 64 if the grammar gives strings of up to 64 tokens a probability of at least a
    half. Otherwise it is the first of 128, 256 and 512 that almost no sampled string exceeds, or
    1,024 if none of those is enough.
    """
    if _share_within(language, 64) >= 0.5:
        return 64
    return next((n for n in (128, 256, 512) if _share_within(language, n) > 1 - NEGLIGIBLE), 1024)


class Sentences:
    """A sampler of a language's strings of up to `longest` tokens. Each call draws one.

    The array `shares` [longest + 1] holds the probability of each length.
    """

    def __init__(self, language: Any, longest: int, even_lengths: bool, random: Random) -> None:
        """Set up sampling of the language's strings of up to `longest` tokens.

        With `even_lengths`, every possible non-zero length is equally likely. Otherwise lengths
        follow the grammar's probabilities.
        """
        self.language, self.random, self._even = language, random, even_lengths
        self._lengths = range(longest + 1)
        if self._even:
            shares = np.array([n > 0 and language.has_length(n) for n in self._lengths], float)
        else:
            logs = oracle_of(language).log_totals(longest)
            shares = np.exp(logs - max(logs.max(), -1e300))
        if not shares[1:].any():
            limited = f" with {language.limits}" if isinstance(language, Sublanguage) else ""
            raise InputError(
                f"the language has no string of 1 to {longest} tokens{limited}. Raise max_length."
            )
        self.shares = shares / shares.sum()
        self._bounds = self.shares.cumsum().tolist()

    def _length(self) -> int:
        return self.random.choices(self._lengths, cum_weights=self._bounds)[0]

    def __call__(self) -> Tokens:
        language = self.language
        if isinstance(language, Sublanguage) and not self._even:
            # A rejected string's length is drawn again too, or its length would be too common.
            return language.first_accepted(lambda: language.propose(self._length(), self.random))
        return tuple(language.sample(self._length(), self.random))

    @property
    def has_truth(self) -> bool:
        """Whether exact next-token probabilities can be computed for the sampled strings."""
        if isinstance(self.language, Sublanguage):
            return self.language.never_rejects(self._lengths[-1])
        return isinstance(self.language, Language)

    @functools.cached_property
    def weights(self) -> Lengths:
        """The factor by which this sampler scales the grammar's probability of a string, by length.

        The sampler departs from the grammar because it limits the length, and may make all lengths
        equally likely. These factors are needed to compute its exact next-token probabilities.
        """
        oracle = oracle_of(self.language)
        if not self._even:
            uncapped = _share_within(self.language, self._lengths[-1]) > 1 - NEGLIGIBLE
            return ANY_LENGTH if uncapped else oracle.weighing(np.ones(len(self._lengths)))
        logs = oracle.log_totals(self._lengths[-1])
        if np.ptp(known := logs[self.shares > 0]) > 600:
            raise InputError(
                "long strings are too unlikely for sampler: by_length. Lower max_length."
            )
        weights = np.zeros(len(logs))
        weights[self.shares > 0] = np.exp(known.min() - known)
        return oracle.weighing(weights)

    def truth(self, string: Tokens) -> np.ndarray:
        """Return the exact next-token log-probabilities after each prefix of `string`.

        The shape is [1 + length, vocabulary + 1], and the last column is for the end of the string.
        """
        if not self.has_truth:
            raise NotApplicable("the exact distribution of these strings is not known")
        return oracle_of(self.language).next_tokens(string, self.weights)
