"""Draws members of an exact length, with the grammar's probabilities given that length."""

from bisect import bisect
from random import Random

import numpy as np

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.normal import NormalForm

MAX_LENGTH = 4096


class Sampler:
    """A sampler of a grammar's strings of a given length.

    It expands from the top down, and chooses each rule and split point in proportion to the total
    weight of the strings that it leads to. No draw is ever rejected.
    """

    def __init__(self, form: NormalForm) -> None:
        self.form = form
        self._pairs, self._pair_of = np.unique(form.binary[:, 1:], axis=0, return_inverse=True)
        self._log_weights = np.log(form.binary_weights)
        #: [length, symbol]: the log of the total weight of the strings of that length.
        self._totals = np.full((2, form.symbols), -np.inf)
        np.logaddexp.at(self._totals[1], form.lexical[:, 0], np.log(form.lexical_weights))
        self._choices: dict[tuple[int, int], tuple[list[float], list[list[int]]]] = {}

    def _extend(self, length: int) -> None:
        """Extend the table `_totals` to cover strings of up to `length` tokens.

        Entry [n, symbol] is the log of the total weight of the n-token strings that symbol derives.
        """
        known, (left, right) = len(self._totals), self._pairs.T
        totals = np.pad(self._totals, ((0, length + 1 - known), (0, 0)), constant_values=-np.inf)
        lefts, rights = totals[:, left], totals[:, right]
        for n in range(known, length + 1):
            splits = lefts[1:n] + rights[n - 1 : 0 : -1]
            top = splits.max(axis=0)
            live = np.isfinite(top)
            top[live] += np.log(np.exp(splits[:, live] - top[live]).sum(axis=0))
            by_rule = top[self._pair_of] + self._log_weights
            np.logaddexp.at(totals[n], self.form.binary[:, 0], by_rule)
            lefts[n], rights[n] = totals[n, left], totals[n, right]
        self._totals = totals

    def has_length(self, length: int) -> bool:
        """Return whether the language has a string of exactly this length."""
        if length <= 0:
            return length == 0 and self.form.accepts_empty
        if length > MAX_LENGTH:
            raise InputError(f"length {length} is past the limit of {MAX_LENGTH} tokens.")
        if length >= len(self._totals):
            self._extend(length)
        return bool(np.isfinite(self._totals[length, 0]))

    def log_totals(self, longest: int) -> np.ndarray:
        """Return the log of the total weight of each symbol's strings, [longest + 1, symbol].

        Row n is for strings of n tokens. Row 0 is -inf, even if a symbol derives the empty string.
        """
        self.has_length(longest)
        return self._totals[: longest + 1]

    def length_shares(self, longest: int) -> np.ndarray:
        """Return the probability of each length from 1 to `longest`, conditioned on that range."""
        logs = self.log_totals(longest)[1:, 0]
        return np.asarray(np.exp(logs - np.logaddexp.reduce(logs)))

    def _options(self, symbol: int, length: int) -> tuple[np.ndarray, np.ndarray]:
        """List the ways to expand `symbol` into `length` tokens, and return (probabilities, ways).

        At length 1, each way is a row (token,). Otherwise it is a row (B, C, n), which means that
        `symbol` rewrites to B C and that B covers n tokens. The probabilities are cumulative, and
        omit the last value, which is always 1.
        """
        form = self.form
        if length == 1:
            mine = form.lexical[:, 0] == symbol
            weights, options = form.lexical_weights[mine], form.lexical[mine, 1:]
        else:
            mine = slice(*np.searchsorted(form.binary[:, 0], [symbol, symbol + 1]))
            _, left, right = form.binary[mine].T
            logs = self._totals[1:length, left] + self._totals[length - 1 : 0 : -1, right]
            split, rule = np.nonzero(np.isfinite(logs))
            logs += self._log_weights[mine]
            weights = np.exp(logs[split, rule] - self._totals[length, symbol])
            options = np.column_stack([left[rule], right[rule], split + 1])
        return (weights.cumsum() / weights.sum())[:-1], options

    def _choose(self, symbol: int, length: int, draw: float, evenly: bool) -> list[int]:
        """Pick a way to expand `symbol` into `length` tokens, by the uniform number `draw`.

        The result is [token], or [left child, right child, the left child's length]. With `evenly`,
        the rules' weights are ignored and all ways are equally likely.
        """
        if (symbol, length) not in self._choices:
            bounds, options = self._options(symbol, length)
            if len(options) > 256:  # too many to keep for every length
                k = draw * len(options) if evenly else np.searchsorted(bounds, draw, side="right")
                return list(options[int(k)].tolist())
            self._choices[symbol, length] = bounds.tolist(), options.tolist()
        kept_bounds, kept_options = self._choices[symbol, length]
        return kept_options[int(draw * len(kept_options)) if evenly else bisect(kept_bounds, draw)]

    def sample(self, length: int, random: Random, evenly: float = 0.0) -> Tokens:
        """Draw a legal string of exactly this length, or raise `InputError` if there is none.

        `evenly` is the probability that a choice ignores the weights, and is uniform over the
        possible rules and split points. Raising it gives trees that branch more.
        """
        if not self.has_length(length):
            raise InputError(f"no string of length {length} exists in the language.")
        string, stack = [], [(0, length)] if length else []
        while stack:
            symbol, size = stack.pop()
            even = evenly > 0 and random.random() < evenly
            option = self._choose(symbol, size, random.random(), even)
            if size == 1:
                string.append(option[0])
            else:
                stack += (option[1], size - option[2]), (option[0], option[2])
        return tuple(string)
