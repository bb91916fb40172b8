"""Drawing whole derivations from a grammar, each as a string with its tree."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

import numpy as np

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal, productive
from syntaxlab.grammar.halting import halting_weights
from syntaxlab.grammar.normal import binarised, normal_form
from syntaxlab.grammar.sampling import Sampler
from syntaxlab.grammar.trees import BRACKET_ESCAPES

MOST_STEPS = 3_000_000  # symbols that are expanded in search of one derivation
#: A symbol with the number of tokens that it must derive, or with None for any number.
Goal = tuple[Symbol, int | None]


class Derivation(NamedTuple):
    """A string that was drawn, with the tree that gave it."""

    words: list[str]
    tree: str  # in Penn's notation, which has -LRB- and -RRB- for round brackets


def _expand(
    top: Goal, children: Callable[[Symbol, int | None], Sequence[Goal]], longest: int
) -> tuple[Derivation, int]:
    """Draw a derivation of at most `longest` tokens, by expanding symbols from `top` downwards.

    `top` pairs a symbol with the number of tokens that it must derive, or with None for any number.
    `children(symbol, length)` draws a rule for such a pair, and returns its right side as more
    pairs. An attempt that grows too long is abandoned and started again. Return the derivation and
    the number of abandoned attempts.
    """
    words: list[str] = []
    tree: list[str] = []
    waiting: list[Goal | None] = [top]  # None closes a node
    abandoned = 0
    for _ in range(MOST_STEPS):
        if (goal := waiting.pop()) is None:
            tree.append(" )" if tree[-1].startswith(" (") else ")")
        elif isinstance(symbol := goal[0], Terminal):
            words.append(symbol.token)
            tree.append(f" {symbol.token.translate(BRACKET_ESCAPES)}")
        else:
            if not isinstance(symbol, tuple):  # the tail of a long rule is no node of its own
                tree.append(f" ({str(symbol).translate(BRACKET_ESCAPES)}")
                waiting.append(None)
            waiting += reversed(children(*goal))
        if len(words) > longest:
            words, tree, waiting, abandoned = [], [], [top], abandoned + 1
        elif not waiting:
            return Derivation(words, "".join(tree).lstrip()), abandoned
    raise InputError(
        f"no derivation of at most {longest:,} tokens was finished in {MOST_STEPS:,} steps. "
        "Ask for an exact length, or allow longer strings."
    )


class Derivations:
    """A sampler that draws finite derivations of a grammar, in proportion to their probability."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = replace(grammar, rules=tuple(binarised(productive(grammar.rules))))
        self._rules: dict[Symbol, list[Rule]] = defaultdict(list)
        for rule in self._grammar.rules:
            self._rules[rule.left].append(rule)
        self._options = functools.lru_cache(1 << 13)(self._options_at_length)
        self._original = grammar

    @functools.cached_property
    def _halting_bounds(self) -> dict[Symbol, list[float]]:
        """Return the cumulative weights for drawing each symbol's rules in a finite derivation.

        Each rule's weight is multiplied by the probability that all its children have finite
        derivations. Sampling with these weights loses no time on endless derivations.
        """
        halting = halting_weights(productive(self._original.rules))

        def halts(symbol: Symbol) -> float:
            if isinstance(symbol, tuple):  # the tail of a long rule holds its symbols
                return math.prod(map(halts, symbol[0]))
            return halting[symbol]

        return {
            left: list(accumulate(r.weight * math.prod(map(halts, r.right)) for r in rules))
            for left, rules in self._rules.items()
        }

    def draw(self, random: Random, longest: int) -> tuple[Derivation, int]:
        """Draw derivations until one has at most `longest` tokens.

        Return that derivation, and the number that were rejected as too long.
        """

        def children(symbol: Symbol, _: int | None) -> list[Goal]:
            (rule,) = random.choices(self._rules[symbol], cum_weights=self._halting_bounds[symbol])
            return [(child, None) for child in rule.right]

        return _expand((self._grammar.start, None), children, longest)

    @functools.cached_property
    def _sampler(self) -> Sampler:
        return Sampler(normal_form(self._grammar))

    @functools.cached_property
    def _numbers(self) -> dict[Symbol, int]:
        return {symbol: number for number, symbol in enumerate(self._sampler.form.names)}

    def _log_totals(self, symbol: Symbol, length: int) -> np.ndarray:
        """Return the log probability that `symbol` derives n tokens, for n from 0 to `length`."""
        if isinstance(symbol, Terminal):
            return np.where(np.arange(length + 1) == 1, 0.0, -np.inf)
        empty = self._sampler.form.empty.get(symbol)
        longer = self._sampler.log_totals(length)[1:, self._numbers[symbol]]
        return np.concatenate([[math.log(empty) if empty else -np.inf], longer])

    def _options_at_length(self, symbol: Symbol, length: int) -> tuple[np.ndarray, np.ndarray]:
        """List the ways in which `symbol` can derive exactly `length` tokens, for drawing one.

        Return two arrays. The first holds the ways' cumulative probabilities, without the final 1.
        The second has a row for each way: the index of a rule among the symbol's rules, and the
        number of tokens that the rule's first child derives.
        """
        logs = np.full((len(rules := self._rules[symbol]), length + 1), -np.inf)
        nothing = np.where(np.arange(length + 1) == 0, 0.0, -np.inf)  # stands for a missing child
        for k, (_, right, weight) in enumerate(rules):
            totals = [self._log_totals(child, length) for child in right]
            first, second = [*totals, nothing, nothing][:2]
            logs[k] = math.log(weight) + first + second[::-1]
        weights = np.exp(logs - logs.max())
        return (weights[weights > 0].cumsum() / weights.sum())[:-1], np.argwhere(weights > 0)

    def children_of_length(self, random: Random, symbol: Symbol, length: Any) -> list[Goal]:
        """Draw a rule by which `symbol` derives exactly `length` tokens.

        Return the rule's children, at most two, each with the number of tokens it must derive.
        """
        bounds, ways = self._options(symbol, length)
        rule, first = ways[bounds.searchsorted(random.random(), "right")].tolist()
        return list(zip(self._rules[symbol][rule].right, (first, length - first), strict=False))

    def draw_of_length(self, random: Random, length: int) -> Derivation:
        """Draw a derivation of exactly `length` tokens."""
        if not self._sampler.has_length(length):
            raise InputError(f"no string of length {length} exists in the language.")
        children = functools.partial(self.children_of_length, random)
        return _expand((self._grammar.start, length), children, length)[0]
