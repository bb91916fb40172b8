"""Conversion to Chomsky normal form, which keeps the weight of every string."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal, grounded, productive
from syntaxlab.grammar.halting import halting_weights

Weighted = dict[Symbol, float]


@dataclass(frozen=True, eq=False)
class NormalForm:
    """A weighted grammar in Chomsky normal form, with numbers for its symbols.

    The original non-terminals come first, so the start symbol is 0.
    """

    symbols: int
    tokens: int
    binary: np.ndarray  # [rules, (A, B, C)] for A -> B C
    binary_weights: np.ndarray
    lexical: np.ndarray  # [rules, (A, token)]
    lexical_weights: np.ndarray
    accepts_empty: bool
    names: tuple[Symbol, ...]  # what each number stands for
    empty: Weighted  # for each nullable symbol, the weight with which it derives ε

    @cached_property
    def by_left_child(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the rules A -> B C sorted by B, and the row at which each B's rules begin."""
        return _grouped(self.binary, self.symbols)

    @cached_property
    def by_token(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the rules A -> token sorted by token, and the index of each token's first rule."""
        return _grouped(self.lexical, self.tokens)


def _grouped(rules: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    """Sort the rows of `rules` by column 1, and return them with the start index of each group.

    A group is the rows that share a value in that column, from 0 to `groups` - 1.
    """
    ordered = rules[np.argsort(rules[:, 1], kind="stable")]
    return ordered, np.searchsorted(ordered[:, 1], np.arange(groups + 1))


def binarised(rules: list[Rule]) -> list[Rule]:
    """Return equivalent rules that have at most two symbols on the right.

    A -> B C D becomes A -> B T and T -> C D. The new symbol T is called a tail, and is named by the
    1-tuple ((C, D),).
    """
    short, tails = [], set()
    for left, right, weight in rules:
        while len(right) > 2:
            tail = (right[1:],)
            short.append(Rule(left, (right[0], tail), weight))
            if tail in tails:
                break
            tails.add(tail)
            left, right, weight = tail, right[1:], 1.0
        else:
            short.append(Rule(left, right, weight))
    return short


def empty_weights(rules: list[Rule]) -> Weighted:
    """Return the weight with which each nullable symbol derives the empty string."""
    nullable = grounded(rules, terminals=False)
    vanishing = [rule for rule in rules if nullable.issuperset(rule.right)]
    weights: Weighted = dict.fromkeys(nullable, 0.0)
    for _ in range(10_000):
        before, weights = weights, dict.fromkeys(nullable, 0.0)
        for left, right, weight in vanishing:
            for symbol in right:
                weight *= before[symbol]
            weights[left] += weight
        if weights == before:
            return weights
    return halting_weights(vanishing)  # iteration is too slow for a critical grammar


def without_empty(rules: list[Rule], empty: Weighted) -> list[Rule]:
    """Return rules that derive the same non-empty strings as `rules`, without any ε-rule.

    `rules` must have at most two symbols on the right. `empty` gives the weight with which each
    nullable symbol derives the empty string.
    """
    kept = [rule for rule in rules if rule.right]
    for left, right, weight in rules:
        if len(right) == 2:
            pairs = (right, right[::-1])
            kept += [Rule(left, (a,), weight * empty[b]) for a, b in pairs if b in empty]
    return productive(kept)


def unit_closure(units: list[Rule]) -> dict[Symbol, Weighted]:
    """Return the total weight of all chains of unit rules from A to B, as `result[A][B]`.

    `units` are the unit rules, such as A -> B. A chain has at least one rule, and Kleene's
    algorithm sums over any cycles.
    """
    chains: dict[Symbol, Weighted] = defaultdict(lambda: defaultdict(float))
    sources: dict[Symbol, dict[Symbol, None]] = defaultdict(dict)
    for left, (right,), weight in units:
        chains[left][right] += weight
        sources[right][left] = None
    for middle in list(chains):
        loops = 1 / max(1 - chains[middle].get(middle, 0.0), 1e-12)
        onward = list(chains[middle].items())
        for left, inward in [(left, chains[left][middle]) for left in sources[middle]]:
            for right, weight in onward:
                chains[left][right] += inward * loops * weight
                sources[right][left] = None
    return chains


def normal_form(grammar: Grammar) -> NormalForm:
    """Return the grammar in Chomsky normal form, with the same weight for every string."""
    rules = binarised(productive(grammar.rules))
    empty = empty_weights(rules)
    rules = without_empty(rules, empty)
    number = {symbol: n for n, symbol in enumerate(grammar.nonterminals)}
    bodies: dict[Symbol, list[tuple[tuple[int, ...], float]]] = defaultdict(list)
    for left, right, weight in rules:
        if len(right) == 2:
            for symbol in (left, *right):
                number.setdefault(symbol, len(number))
            bodies[left].append((tuple(number[symbol] for symbol in right), weight))
    for token, position in grammar.numbers.items():  # a terminal is a symbol with this one rule
        bodies[Terminal(token)].append(((position,), 1.0))
    chains = unit_closure([rule for rule in rules if len(rule.right) == 1])
    merged: dict[tuple[int, ...], float] = defaultdict(float)
    for symbol, head in number.items():
        for reached, chain in [(symbol, 1.0), *chains[symbol].items()]:
            for body, weight in bodies[reached]:
                merged[(head, *body)] += chain * weight

    def table(columns: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the sorted rules of one kind as rows of an array, and their weights.

        `columns` is 3 for the rules A -> B C, and 2 for the rules A -> token.
        """
        keys = sorted(key for key in merged if len(key) == columns)
        weights = np.array([merged[key] for key in keys]).clip(min=1e-300)
        return np.array(keys, np.int64).reshape(-1, columns), weights

    binary, lexical = table(3), table(2)
    sizes, accepts_empty = (len(number), len(grammar.tokens)), grammar.start in empty
    return NormalForm(*sizes, *binary, *lexical, accepts_empty, tuple(number), empty)
