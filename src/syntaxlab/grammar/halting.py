"""Halting weights: the total weight of each symbol's finite derivations.

For a probabilistic grammar, that is the probability that expanding the symbol ever ends. The
weights are the least solution of the polynomial equations that the rules define.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter

import numpy as np

from syntaxlab.grammar.cfg import Rule, Symbol, Terminal

#: A critical grammar, which only just halts, has a double root at 1. Rounding stops Newton's method
#: within this distance of it.
_ROUNDING = 3e-7


def recursion_classes(rules: Sequence[Rule]) -> Iterator[list[Symbol]]:
    """Return the groups of non-terminals that all derive one another.

    These are the strongly connected components, and each comes after those that its rules use.
    """
    from scipy.sparse import coo_array, csgraph

    number = {left: n for n, left in enumerate(dict.fromkeys(rule.left for rule in rules))}
    edges = [(number[r.left], number[s]) for r in rules for s in (r.left, *r.right) if s in number]
    graph = coo_array((np.ones(len(edges)), np.transpose(edges)), (len(number),) * 2)
    labels = csgraph.connected_components(graph, connection="strong")[1].tolist()
    order: TopologicalSorter[int] = TopologicalSorter()
    for a, b in edges:
        order.add(labels[a], *{labels[b]} - {labels[a]})
    classes = defaultdict(list)
    for symbol, label in zip(number, labels, strict=True):
        classes[label].append(symbol)
    return (classes[label] for label in order.static_order())


def _newton(symbols: list[Symbol], rules: list[Rule], weights: dict[Symbol, float]) -> None:
    """Compute the total weight of the finite derivations of each of `symbols`, into `weights`.

    `symbols` are non-terminals that all derive one another, and `rules` are their rules. `weights`
    must already hold the totals of all other symbols in those rules. The totals are the least
    solution of a polynomial system, which Newton's method reaches from 0 (Etessami & Yannakakis
    2009).
    """
    number, x = {symbol: n for n, symbol in enumerate(symbols)}, np.zeros(len(symbols))

    def residual(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return f(x) - x and I - f'(x) for a Newton step on x = f(x), and store `x` in `weights`.

        `x` estimates the total weight of each non-terminal's finite derivations, and f recomputes
        those totals from the rules.
        """
        weights.update(zip(symbols, x.tolist(), strict=True))
        excess, slope = -x, np.eye(len(x))
        for left, right, weight in rules:
            factors = [weights[symbol] for symbol in right]
            excess[number[left]] += weight * math.prod(factors)
            for k, symbol in enumerate(right):
                if symbol in number:
                    others = math.prod(factors[:k] + factors[k + 1 :])
                    slope[number[left], number[symbol]] -= weight * others
        return excess, slope

    for _ in range(200):
        excess, slope = residual(x)
        if (np.abs(excess) <= 4e-16 * x).all():
            break
        x = x + np.linalg.solve(slope, excess)
    certain = x.min() > 1 - _ROUNDING and np.abs(residual(np.ones(len(x)))[0]).max() < 1e-12
    residual(np.ones(len(x)) if certain else x)


def halting_weights(rules: Sequence[Rule]) -> dict[Symbol, float]:
    """Return the total weight of each symbol's finite derivations, which is 1 for a terminal.

    Every rule must be productive: each of its symbols must derive some finite string.
    """
    weights: dict[Symbol, float] = {s: 1 for r in rules for s in r.right if isinstance(s, Terminal)}
    by_left = defaultdict(list)
    for rule in rules:
        by_left[rule.left].append(rule)
    for symbols in recursion_classes(rules) if rules else []:
        _newton(symbols, [rule for symbol in symbols for rule in by_left[symbol]], weights)
    return weights
