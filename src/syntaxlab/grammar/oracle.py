"""Exact probabilities of strings and of next tokens."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Grammar, Rule, productive
from syntaxlab.grammar.earley import Lengths, Rules, sweep
from syntaxlab.grammar.halting import halting_weights
from syntaxlab.grammar.normal import NormalForm, normal_form, unit_closure
from syntaxlab.grammar.sampling import Sampler

MAX_LENGTH = 2048
MAX_CELLS = 1 << 27  # the most entries in the parser's table `fit`
ANY_LENGTH = Lengths(np.zeros(0), np.zeros((0, 0)))


def _nonempty_weights(grammar: Grammar, form: NormalForm) -> np.ndarray:
    """Return, for each symbol of the normal form, the total weight of its non-empty strings."""
    known = halting_weights(productive(grammar.rules))

    def total(symbol: Any) -> float:
        is_tail = symbol not in known and type(symbol) is tuple and len(symbol) == 1
        return math.prod(map(total, symbol[0])) if is_tail else known.get(symbol, 0.0)

    return np.array([total(each) - form.empty.get(each, 0) for each in form.names]).clip(min=1e-300)


def _left_corners(form: NormalForm, halting: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs (A, B) in which B is a left corner of A, and each pair's log weight.

    B is a left corner of A if a chain of left children leads from A to B. A pair's weight is the
    sum over those chains. In a chain, a rule X -> Y Z contributes its own weight times
    `halting[Z]`, which is the total weight of the finite, non-empty strings that Z derives.
    """
    steps = zip(form.binary.tolist(), form.binary_weights * halting[form.binary[:, 2]], strict=True)
    chains = unit_closure([Rule(a, (b,), weight) for (a, b, _), weight in steps])
    found = {(a, b): weight for a, ends in chains.items() for b, weight in ends.items()}
    weights = np.array(list(found.values())).clip(min=1e-300)
    return np.array(list(found), np.int64).reshape(-1, 2), np.log(weights)


class Oracle:
    """A calculator of a grammar's exact probabilities, for whole strings and for next tokens.

    If `shown` is given, the grammar's token k appears in input strings as the number `shown[k]`.
    Several tokens may appear as the same number. For example, a grammar that has a version of each
    word for each depth can then read strings of plain words.
    """

    def __init__(self, grammar: Grammar, shown: Sequence[int] | None = None) -> None:
        self.form = form = normal_form(grammar)
        halting = _nonempty_weights(grammar, form)
        self.order = np.argsort(form.binary[:, 1], kind="stable")  # of the rules, by left child
        seen = np.array(range(form.tokens) if shown is None else shown)[form.lexical[:, 1]]
        self.empty = form.empty.get(grammar.start, 0.0)
        self.halting = float(halting[0]) + self.empty
        self.rules = Rules(
            form.binary[self.order],
            np.log(form.binary_weights[self.order]),
            form.by_left_child[1],
            np.column_stack([form.lexical, seen]),
            np.log(form.lexical_weights),
            *_left_corners(form, halting),
            np.log(halting),
            math.log(self.empty) if self.empty else -math.inf,
            form.tokens,
        )

    @functools.cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.form)

    def log_totals(self, longest: int) -> np.ndarray:
        """Return the log total weight of the strings of each length from 0 to `longest`."""
        return np.r_[self.rules.empty, self._sampler.log_totals(longest)[1:, 0]]

    def weighing(self, weights: np.ndarray) -> Lengths:
        """Return the `lengths` argument that makes `next_tokens` reweight strings by their length.

        The probability of each string of n tokens is then scaled in proportion to `weights[n]`.
        """
        if len(weights) ** 2 * self.form.symbols > MAX_CELLS or len(weights) > MAX_LENGTH + 1:
            most = min(MAX_LENGTH, math.isqrt(MAX_CELLS // self.form.symbols) - 1)
            raise InputError(f"with this grammar, max_length may be at most {most}.")
        shares = np.exp(self._sampler.log_totals(len(weights) - 1) - self.rules.halting)
        return Lengths(weights / weights.max(), shares[::-1].T.copy())

    def sweep(
        self, string: Sequence[int], lengths: Lengths = ANY_LENGTH, best: Rules | None = None
    ) -> tuple[np.ndarray, list]:
        """Run the Earley parser, and return an array of next-token log weights and a list of spans.

        Entry [k, token] of the array is the log weight of all strings that begin with the first k
        tokens and then that token. The last column is for ending after k tokens. `lengths`
        reweights strings by their length. A string that is too long raises `InputError`.

        The list is empty unless `best` gives the rules with their Viterbi weights. It then holds
        (rule, index of left child, index of right child) for the best derivation of each span.
        """
        if len(string) > (most := len(lengths.weights) - 1 if len(lengths.weights) else MAX_LENGTH):
            raise InputError(f"the string has {len(string)} tokens, and the limit is {most}.")
        found: tuple[np.ndarray, list] = sweep(
            best or self.rules, lengths, np.array(string, np.int64), best is not None
        )
        return found

    def log_probability(self, string: Sequence[int]) -> float:
        """Return the log of the total probability of the string's parses, in nats.

        It is not conditioned on the derivation being finite.
        """
        return float(self.sweep(string)[0][-1, -1])

    def next_tokens(self, string: Sequence[int], lengths: Lengths = ANY_LENGTH) -> np.ndarray:
        """Return the exact log-probabilities of the next token after each prefix of the string.

        The shape is [len(string) + 1, tokens + 1]. Row k follows the first k tokens, and the last
        column is the end of the string. The probabilities are conditioned on the derivation being
        finite, and `lengths` may reweight strings by their length. A row is NaN if no string of the
        language has that prefix.
        """
        ahead = self.sweep(string, lengths)[0]
        with np.errstate(invalid="ignore"):
            ahead -= ahead.max(1, keepdims=True)
        return np.asarray(ahead - np.log(np.exp(ahead).sum(1, keepdims=True)))
