"""Finds the tokens at which a derivation's choices of rules show in its string.

A leftmost derivation chooses a rule before the rule's first token, but a reader may not learn of it
until later, as when two rules begin alike. So a choice counts at each token that rules out another
rule of the same non-terminal.
"""

from collections import defaultdict

import numpy as np

from syntaxlab.grammar.cfg import Symbol, Terminal, Tokens, grounded, productive
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.rule_uses import ParsedString

Body = tuple[Symbol, ...]


class Choices:
    """An analysis of where a string's tokens give evidence of the rules that derived it.

    Wherever a derivation applies a rule, the same non-terminal may have other rules that were not
    chosen. Reading from left to right, a token reveals that choice if it is the first token that
    one of those other rules cannot match.
    """

    def __init__(self, language: Language) -> None:
        self.language, grammar = language, language.grammar
        self.nullable = grounded(grammar.rules, terminals=False)
        self.numbers = {symbol: k for k, symbol in enumerate(grammar.nonterminals)}
        #: The right sides by their first token, or by None if they begin with none, and left side.
        self.bodies: dict[int | None, dict[Symbol, list[Body]]] = defaultdict(dict)
        self._rule_counts: dict[Symbol, int] = defaultdict(int)
        for left, right in dict.fromkeys(rule[:2] for rule in productive(grammar.rules)):
            head = right[0] if right else None
            first = grammar.numbers[head.token] if isinstance(head, Terminal) else None
            self.bodies[first].setdefault(left, []).append(right)
            self._rule_counts[left] += 1

    def by_token(self, derivation: ParsedString) -> list[list[int]]:
        """Return, for each token and for the string's end, the rule choices that it reveals.

        A choice is one application of a rule, given as an index into `derivation.uses`. A token
        reveals the choice if it is the first token that some other rule for the same non-terminal
        cannot match.
        """
        matcher = _Matcher(self, derivation.tokens)
        shown: list[list[int]] = [[] for _ in range(len(derivation.tokens) + 1)]
        for index, (left, right, (start, *_)) in enumerate(derivation.uses):
            bodies = [body for group in matcher.bodies_at(start) for body in group.get(left, [])]
            places = {matcher.reach(body, start) for body in bodies if body != right}
            if len(bodies) < self._rule_counts[left]:  # the others begin with another token
                places.add(start)
            for place in places:
                shown[place].append(index)
        return shown


class _Matcher:
    """How far each rule of a grammar can match one string, from each of its positions."""

    def __init__(self, choices: Choices, tokens: Tokens) -> None:
        self._choices, self._tokens = choices, tokens
        self._ends: dict[tuple[int, int], list[int]] = defaultdict(list)
        for symbol, first, last in np.argwhere(choices.language.chart(tokens)).tolist():
            self._ends[symbol, first].append(last + 1)
        self._furthest: dict[tuple[Symbol, int], int] = {}  # by non-terminal and start
        for start in reversed(range(len(tokens))):
            while self._extend(start):  # a rule may begin with its own left side
                pass

    def bodies_at(self, start: int) -> list[dict[Symbol, list[Body]]]:
        """Return the right sides of the rules that may match the string from position `start`.

        The result lists mappings from a non-terminal to its right sides. The first holds right
        sides that begin with the token at `start`, and is omitted at the string's end. The last
        holds right sides that are empty or begin with a non-terminal.
        """
        return [self._choices.bodies[first] for first in (*self._tokens[start : start + 1], None)]

    def _extend(self, start: int) -> bool:
        """Update the longest prefix that each non-terminal can match from position `start`.

        Return whether any match became longer.
        """
        grew = False
        for group in self.bodies_at(start):
            for left, bodies in reversed(group.items()):
                furthest = max(self.reach(body, start) for body in bodies)
                if furthest > self._furthest.get((left, start), start):
                    self._furthest[left, start], grew = furthest, True
        return grew

    def reach(self, body: Body, start: int) -> int:
        """Return the position where a rule's right side `body` stops matching the string.

        Matching begins at `start`. The tokens from there up to the result, exclusive, are the
        longest run that can begin a string derived from `body`.
        """
        choices, places, furthest = self._choices, {start}, start
        for symbol in body:
            if isinstance(symbol, Terminal):
                token = (choices.language.grammar.numbers[symbol.token],)
                places = {k + 1 for k in places if self._tokens[k : k + 1] == token}
                furthest = max([furthest, *places])
            else:
                furthest = max(furthest, *(self._furthest.get((symbol, k), k) for k in places))
                ends = {end for k in places for end in self._ends[choices.numbers[symbol], k]}
                places = ends | places if symbol in choices.nullable else ends
            if not places:
                break
        return furthest
