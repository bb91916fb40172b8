"""Draws a derivation as a list of the rules that it uses, each with the tokens that it spans."""

from random import Random
from typing import NamedTuple

from syntaxlab.grammar.cfg import Grammar, Symbol, Terminal, Tokens
from syntaxlab.grammar.derivations import Derivations


class Use(NamedTuple):
    """One use of a rule. Its k-th child spans the tokens from `bounds[k]` to `bounds[k + 1]`."""

    left: Symbol
    right: tuple[Symbol, ...]
    bounds: tuple[int, ...]


class ParsedString(NamedTuple):
    """A string with the rules that derived it, in the order of its leftmost derivation."""

    tokens: Tokens
    uses: list[Use]


class UseSampler:
    """A sampler of strings of a given length that also records the rules that derived each one.

    Derivations follow the grammar's probabilities, conditioned on the length.
    """

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._derivations = grammar, Derivations(grammar)

    def _expand(self, symbol: Symbol, start: int, end: int, random: Random) -> Use:
        """Draw a rule and its children's spans for `symbol` over tokens `start` to `end`."""
        right, bounds = [], [start]
        goals = self._derivations.children_of_length(random, symbol, end - start)
        for child, length in goals:  # the list grows as it is read
            if type(child) is tuple:  # it stands for the tail of a long rule
                goals += self._derivations.children_of_length(random, child, length)
            else:
                right.append(child)
                bounds.append(bounds[-1] + (length or 0))
        return Use(symbol, tuple(right), tuple(bounds))

    def sample(self, length: int, random: Random) -> ParsedString:
        """Draw a derivation of exactly `length` tokens. The grammar must have one."""
        tokens, uses, waiting = [], [], [(self._grammar.start, 0, length)]
        while waiting:
            symbol, start, end = waiting.pop()
            if isinstance(symbol, Terminal):
                tokens.append(self._grammar.numbers[symbol.token])
                continue
            uses.append(use := self._expand(symbol, start, end, random))
            waiting += reversed(list(zip(use.right, use.bounds, use.bounds[1:], strict=False)))
        return ParsedString(tuple(tokens), uses)
