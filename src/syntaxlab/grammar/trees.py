"""Finds the most probable parse of a string, as a tree of the grammar's original rules.

One rule of the normal form stands for many chains of unit rules and of rules with an empty child.
Each is therefore given the weight of its best chain, and the parser's tree is then written out with
those chains.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal, productive
from syntaxlab.grammar.normal import binarised
from syntaxlab.grammar.oracle import Oracle

BRACKET_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-"})


class _Frame(NamedTuple):
    """Part of a bracketed tree: its log weight, and the text around a gap for subtrees."""

    weight: float
    before: str = ""
    after: str = ""

    def around(self, inner: "_Frame") -> "_Frame":
        """Return this partial bracketed tree with `inner` put into its gap for subtrees."""
        weight = self.weight + inner.weight
        return _Frame(weight, self.before + inner.before, inner.after + self.after)


def _node(symbol: Symbol, weight: float) -> _Frame:
    """Return a tree node for `symbol`, as its opening and closing brackets and the log of `weight`.

    A helper symbol that was added to binarise the rules gets no brackets, since it is not in the
    original grammar.
    """
    if isinstance(symbol, tuple):
        return _Frame(math.log(weight))
    return _Frame(math.log(weight), f" ({str(symbol).translate(BRACKET_ESCAPES)}", ")")


def _empty_trees(rules: list[Rule]) -> dict[Symbol, _Frame]:
    """Return the most probable tree by which each nullable symbol derives the empty string."""
    best: dict[Symbol, _Frame] = {}
    improved = True
    while improved:
        improved = False
        for left, right, weight in rules:
            if all(symbol in best for symbol in right):
                parts = [best[symbol] for symbol in right]
                text = "".join(part.before + part.after for part in parts)
                tree = _node(left, weight).around(_Frame(sum(p.weight for p in parts), text))
                if left not in best or tree.weight > best[left].weight:
                    best[left], improved = tree, True
    return best


class Parser:
    """A Viterbi parser, which gives the most probable tree of a string as bracketed text."""

    def __init__(self, grammar: Grammar, oracle: Oracle) -> None:
        rules, form = binarised(productive(grammar.rules)), oracle.form
        self._oracle, self._empty, self._start = oracle, _empty_trees(rules), grammar.start
        self._steps: dict[Symbol, list[tuple[Symbol, _Frame]]] = defaultdict(list)
        self._bodies: dict[Symbol, list[tuple[object, _Frame]]] = defaultdict(list)
        for token, number in grammar.numbers.items():
            self._bodies[Terminal(token)].append(
                (number, _Frame(0, f" {token.translate(BRACKET_ESCAPES)}"))
            )
        for rule in rules:
            self._add(rule)
        best = [self._best_bodies(symbol) for symbol in form.names]
        pairs = oracle.rules.binary.tolist()
        self._binary = [best[a][form.names[b], form.names[c]] for a, b, c in pairs]
        self._lexical = [best[a][token] for a, token in form.lexical.tolist()]
        self._rules = oracle.rules._replace(
            binary_weights=np.array([frame.weight for frame in self._binary], float),
            lexical_weights=np.array([frame.weight for frame in self._lexical], float),
        )

    def _add(self, rule: Rule) -> None:
        """Record a rule with at most two children in the tables that the Viterbi search uses.

        Both tables are keyed by the rule's left side. `_bodies` lists the right sides with two
        children. `_steps` lists each child that can cover all of its parent's tokens, because it is
        an only child or its sibling can derive the empty string.
        """
        left, right, node = rule.left, rule.right, _node(rule.left, rule.weight)
        if len(right) == 1:
            self._steps[left].append((right[0], node))
        elif right:
            self._bodies[left].append((right, node))
            for k, gone in enumerate(right):
                if tree := self._empty.get(gone):
                    text = tree.before + tree.after
                    side = _Frame(tree.weight, "", text) if k else _Frame(tree.weight, text)
                    self._steps[left].append((right[1 - k], node.around(side)))

    def _chains(self, symbol: Symbol) -> Iterator[tuple[Symbol, _Frame]]:
        """Yield each symbol that `symbol` can rewrite to alone, with the likeliest rule chain.

        This is Dijkstra's algorithm, and `symbol` itself comes first.
        """
        order, seen = count(), set()
        heap = [(0.0, next(order), symbol, _Frame(0))]
        while heap:
            *_, reached, chain = heapq.heappop(heap)
            if reached not in seen:
                seen.add(reached)
                yield reached, chain
                for child, step in self._steps[reached]:
                    longer = chain.around(step)
                    heapq.heappush(heap, (-longer.weight, next(order), child, longer))

    def _best_bodies(self, symbol: Symbol) -> dict[object, _Frame]:
        """Map each right side that `symbol` has in Chomsky normal form to its likeliest derivation.

        The derivation uses the original grammar's rules, and is held as a partial bracketed tree.
        """
        best: dict[object, _Frame] = {}
        for reached, chain in self._chains(symbol):
            for body, node in self._bodies[reached]:
                if body not in best or chain.weight + node.weight > best[body].weight:
                    best[body] = chain.around(node)
        return best

    def parse(self, string: Sequence[int]) -> str | None:
        """Return the most probable tree in Penn Treebank notation, or None for a non-member.

        Round brackets in tokens are written -LRB- and -RRB-.
        """
        if not len(string):
            tree = self._empty.get(self._start)
            return (tree.before + tree.after).strip() if tree else None
        ahead, spans = self._oracle.sweep(string, best=self._rules)
        if ahead[-1, -1] == -np.inf:
            return None
        text: list[str] = []
        stack: list[int | str] = [len(spans) - 1]
        while stack:
            if isinstance(top := stack.pop(), str):
                text.append(top)
                continue
            rule, left, right = spans[top]
            _, before, after = (self._lexical if left < 0 else self._binary)[rule]
            stack += [after, *([] if left < 0 else [right, left]), before]
        return "".join(text).strip()
