"""Grammars whose tokens carry a label about their place in the parse tree, for probing.

Each has the weights of the grammar that it comes from. Its oracle therefore gives the best
prediction of a label from a prefix, which is the ceiling of a probe.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Grammar, Rule, Symbol, Terminal, productive
from syntaxlab.grammar.depth import LEFT, MAX_RULES, RIGHT, Nesting
from syntaxlab.grammar.normal import binarised, empty_weights, without_empty

DEEPEST = 3  # deeper tokens get this depth


class Fact(NamedTuple):
    """A property of a token's place in a parse tree, such as its depth, for a probe to predict.

    It is computed by passing a state from the root down to the token. `at_top` is the initial
    state. `below(state, child, sides)` computes a child's state from its parent's `state`, where
    `sides` says whether the child has siblings to its left or right. `label` turns the state that
    reaches the token into text.
    """

    at_top: Hashable
    below: Callable[[Any, Symbol, int], Hashable]
    label: Callable[[Any], str] = str


class Labelled(NamedTuple):
    """A grammar whose tokens carry labels about their place in the parse tree, such as depth.

    Its token k stands for the original grammar's token `tokens[k]` with the label `labels[k]`.
    """

    grammar: Grammar
    tokens: list[int]  # for each of this grammar's tokens, the number of the original token
    labels: list[str]


def facts(nesting: Nesting) -> dict[str, Fact]:
    """Return the properties of a token that probes can predict, by name.

    "nonterminal" is the smallest phrase around the token, "boundary" is the largest phrase that
    ends with it, and "depth" is its depth of centre-embedding, up to `DEEPEST`.
    """
    rules = nesting.grammar.rules
    phrases = {left for left, right, _ in rules if list(map(type, right)) != [Terminal]}

    def ending(above: Symbol | None, symbol: Symbol, sides: int) -> Symbol | None:
        return (None if sides & RIGHT else above) or (symbol if symbol in phrases else None)

    def counts(above: Any, symbol: Symbol, sides: int) -> Hashable:
        below = nesting.descend(above, symbol, sides).items()
        return frozenset((name, min(count, DEEPEST), seen) for name, (count, seen) in below)

    return {
        "nonterminal": Fact(None, lambda above, symbol, _: symbol if symbol in phrases else above),
        "boundary": Fact(None, ending),
        "depth": Fact(frozenset(), counts, lambda at: str(max((n for _, n, _ in at), default=0))),
    }


def labelled(grammar: Grammar, fact: Fact) -> Labelled:
    """Return a grammar of the same non-empty strings, with a label attached to each token.

    `fact` computes the label from the token's place in the parse tree. An example is its depth.
    """
    short, bodies = binarised(productive(grammar.rules)), defaultdict(list)
    for left, right, weight in without_empty(short, empty_weights(short)):
        bodies[left].append((right, weight))
    pairs: dict[tuple[str, str], Terminal] = {}

    def child(above: Hashable, symbol: Symbol, sides: int) -> Symbol:
        state = fact.below(above, symbol, sides)
        if isinstance(symbol, Terminal):
            return pairs.setdefault((symbol.token, fact.label(state)), Terminal(str(len(pairs))))
        if (symbol, state) not in seen:
            seen.add((symbol, state))
            waiting.append((symbol, state))
        return symbol, state

    seen: set[Symbol] = set()
    waiting: list[tuple[Symbol, Hashable]] = []
    start, rules = child(fact.at_top, grammar.start, 0), []
    while waiting:
        symbol, state = node = waiting.pop()
        for right, weight in bodies[symbol]:
            sides = (RIGHT, LEFT) if len(right) == 2 else (0,)
            rules.append(Rule(node, tuple(map(child, [state] * 2, right, sides)), weight))
        if len(rules) > MAX_RULES:
            raise NotApplicable(f"labelling this grammar takes over {MAX_RULES:,} rules")
    marked = Grammar(start, tuple(rules), tuple(each.token for each in pairs.values()))
    return Labelled(marked, [grammar.numbers[token] for token, _ in pairs], [y for _, y in pairs])
