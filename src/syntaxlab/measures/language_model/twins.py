"""Minimal pairs: a member, and an illegal twin with one token changed and every trigram legal."""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from syntaxlab.grammar.cfg import Terminal, Tokens
from syntaxlab.grammar.infixes import Infixes
from syntaxlab.grammar.language import Language
from syntaxlab.sources.surface import surface_of

TRIES = 3  # twins of each member


class Pair(NamedTuple):
    """A legal string, `member`, and an illegal one, `twin`, that differ in one token."""

    member: Tokens
    twin: Tokens
    kind: str  # the classes of the two tokens
    window: int  # the twin's shortest stretch that no member has


class Swaps:
    """A generator of minimal pairs, which makes a legal string illegal by replacing one token.

    Tokens that can stand for one another everywhere form a class, and are tested only once.
    """

    def __init__(self, language: Language) -> None:
        self._language, self._infixes = language, Infixes(language.form)
        self._classes: list[list[int]] = []
        numbers = surface_of(language).classes.tolist()
        for number in range(max(numbers) + 1):
            self._classes.append([token for token, n in enumerate(numbers) if n == number])
        self._class_of = numbers
        self._occurs = functools.cache(self._infixes.occurs)
        self._window = functools.lru_cache(1 << 16)(self._infixes.shortest_illegal)
        self._name = functools.cache(self._name_of)

    def _name_of(self, token: int) -> str:
        """Return a label for a token's class, the set of tokens that are interchangeable with it.

        The label lists the non-terminals that rewrite to the token, such as "Noun". It is the token
        itself if there are none, or if the class has no other token.
        """
        grammar = self._language.grammar
        alone = (Terminal(grammar.tokens[token]),)
        heads = [str(left) for left, right, _ in grammar.rules if right == alone]
        shared = len(self._classes[self._class_of[token]]) > 1
        return "/".join(heads) if heads and shared else grammar.tokens[token]

    def _smooth(self, marked: Tokens, k: int) -> bool:
        """Return whether every trigram that covers position `k` occurs in some legal string.

        `marked` is a string with start and end markers added.
        """
        return all(self._occurs(marked[max(0, n) : n + 3]) for n in range(k - 2, k + 1))

    def twins(self, member: Tokens, random: Random) -> Iterator[Pair]:
        """Yield up to `TRIES` minimal pairs of the legal string `member` and an illegal variant.

        The variant differs in one token, and each of its trigrams occurs in some legal string.
        """
        plain = tuple(self._classes[self._class_of[token]][0] for token in member)
        marked, found = self._infixes.marked(plain), 0
        swaps = [(k, tokens) for k in range(len(member)) for tokens in self._classes]
        for k, tokens in random.sample(swaps, min(len(swaps), 40 * TRIES)):
            changed = (*marked[: k + 1], tokens[0], *marked[k + 2 :])
            if tokens[0] == plain[k] or not self._smooth(changed, k + 1):
                continue
            if window := self._window(changed[1:-1]):
                twin = (*member[:k], random.choice(tokens), *member[k + 1 :])
                yield Pair(
                    member, twin, f"{self._name(plain[k])} → {self._name(tokens[0])}", window
                )
            if (found := found + 1) == TRIES:
                return


def minimal_pairs(
    language: Language, members: Iterable[Tokens], most: int, random: Random
) -> list[Pair]:
    """Return minimal pairs of the legal strings `members` and illegal variants, one token apart.

    Pairs are classed by the length of the shortest substring that shows the error. The first `most`
    pairs of each class are kept, and the rest are dropped.
    """
    swaps, pairs, counts = Swaps(language), [], Counter[int]()
    for member in dict.fromkeys(members):
        for pair in swaps.twins(member, random):
            counts[pair.window] += 1
            if counts[pair.window] <= most:
                pairs.append(pair)
    return pairs
