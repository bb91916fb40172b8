"""The weighted context-free grammar."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

Tokens = tuple[int, ...]  # a string, as positions in `Grammar.tokens`
UNKNOWN = "<unk>"  # the token that stands for any word outside a vocabulary


@dataclass(frozen=True)
class Terminal:
    """A token on the right side of a rule. The wrapper tells it apart from a non-terminal."""

    token: str


#: A `Terminal`, or a non-terminal: its name, or any other value in a derived grammar.
Symbol = Hashable


class Rule(NamedTuple):
    """The production `left -> right`, with its weight.

    An empty `right` derives the empty string.
    """

    left: Symbol
    right: tuple[Symbol, ...]
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Grammar:
    """A probabilistic context-free grammar.

    The weights of a non-terminal's rules normally sum to 1. The sum may be less if the grammar was
    made by restricting another, for example to a maximum depth of centre-embedding.
    """

    start: Symbol
    rules: tuple[Rule, ...]
    tokens: tuple[str, ...]  # the alphabet, which may hold tokens that no rule uses

    @cached_property
    def nonterminals(self) -> tuple[Symbol, ...]:
        """Return the start symbol, then the other left sides in the order of their first rules."""
        return tuple(dict.fromkeys([self.start, *(rule.left for rule in self.rules)]))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Return a mapping from each token to its position in `tokens`."""
        return {token: number for number, token in enumerate(self.tokens)}

    def encode(self, words: Iterable[str]) -> Tokens:
        """Return the words' token numbers. Raise `KeyError` for a word outside the alphabet."""
        return tuple(self.numbers[word] for word in words)

    def decode(self, string: Iterable[int]) -> str:
        """Return the tokens with these numbers as text, separated by spaces."""
        return " ".join(self.tokens[number] for number in string)


def grounded(rules: Sequence[Rule], terminals: bool = True) -> set[Symbol]:
    """Return the non-terminals that derive at least one string.

    With `terminals=False`, return those that derive the empty string.
    """
    waiting: dict[Symbol, list[int]] = {}
    missing, ready = [], []
    for number, rule in enumerate(rules):
        needs = {s for s in rule.right if not (terminals and isinstance(s, Terminal))}
        missing.append(len(needs))
        for symbol in needs:
            waiting.setdefault(symbol, []).append(number)
        if not needs:
            ready.append(rule.left)
    found = set(ready)
    while ready:
        for number in waiting.pop(ready.pop(), []):
            missing[number] -= 1
            if not missing[number] and rules[number].left not in found:
                found.add(rules[number].left)
                ready.append(rules[number].left)
    return found


def productive(rules: Sequence[Rule]) -> list[Rule]:
    """Return the rules in which every symbol on the right side derives at least one string."""
    alive = grounded(rules)
    return [r for r in rules if all(s in alive or isinstance(s, Terminal) for s in r.right)]
