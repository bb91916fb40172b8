"""The language of a grammar: membership, CKY charts, depths and samples."""

import functools
from collections.abc import Callable, Sequence
from itertools import count
from random import Random

import numpy as np

from syntaxlab.grammar import chart
from syntaxlab.grammar.cfg import Grammar, Tokens
from syntaxlab.grammar.depth import DepthTooCostly, Nesting
from syntaxlab.grammar.normal import normal_form
from syntaxlab.grammar.sampling import Sampler

ATTEMPTS = 200  # the most strings that `sample_at_depth` draws before it gives up
FLAT_SEARCH = 6  # the greatest depth at which `sample_flat` looks for a member


class AnyLanguage:
    """The base class of languages, whether a grammar or a program defines them."""

    def has_length(self, length: int) -> bool:
        """Return whether the language has a member of exactly this length."""
        raise NotImplementedError

    def nearest_length(self, length: int, within: int = 3) -> int | None:
        """Return the positive length nearest to `length` that has members, the longer on a tie.

        Return None if there is none within `within` tokens of it.
        """
        longest_first = range(length + within, max(0, length - within - 1), -1)
        nearby = sorted(longest_first, key=lambda n: abs(n - length))
        return next((n for n in nearby if self.has_length(n)), None)


class Language(AnyLanguage):
    """The language of a context-free grammar, which can parse strings and sample them.

    Strings are sequences of token numbers, as `Grammar.encode` gives them.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.tokens = grammar.tokens
        self.form = normal_form(grammar)
        self._sampler = Sampler(self.form)
        self._restricted = functools.cache(self._restrict)
        self.has_depth = functools.cache(self._has_depth)

    @functools.cached_property
    def nesting(self) -> Nesting:
        return Nesting(self.grammar)

    def _restrict(self, depth: int, exact: bool) -> Sampler | None:
        """Return a sampler of the parses whose depth of centre-embedding is at most `depth`.

        With `exact`, the depth must equal `depth`. Return None if the restricted grammar would have
        too many rules.
        """
        try:
            return Sampler(normal_form(self.nesting.restrict(depth, exact)))
        except DepthTooCostly:
            return None

    def _at_depth(self, depth: int, exact: bool = False) -> Sampler:
        """Return a sampler of the parses of at most this depth, or exactly this depth if `exact`.

        Raise `DepthTooCostly` if its grammar would have too many rules.
        """
        if not self.nesting.pivots and not (exact and depth):
            return self._sampler
        if (sampler := self._restricted(depth, exact and depth > 0)) is None:
            raise DepthTooCostly
        return sampler

    def accepts(self, string: Sequence[int]) -> bool:
        return chart.accepts(self.form, string)

    def chart(self, string: Sequence[int]) -> np.ndarray:
        """Return the CKY chart [non-terminal, i, j], in the order of `Grammar.nonterminals`.

        An entry says whether the non-terminal derives tokens i to j, inclusive.
        """
        return chart.chart(self.form, string)[: len(self.grammar.nonterminals)]

    def depth(self, string: Sequence[int]) -> int:
        """Return the depth of centre-embedding of a member's shallowest parse."""
        if not self.accepts(string):
            raise ValueError("only a member of the language has a depth")
        if not len(string):
            return 0
        return next(depth for depth in count() if chart.accepts(self._at_depth(depth).form, string))

    def has_length(self, length: int) -> bool:
        return self._sampler.has_length(length)

    def sample(self, length: int, random: Random, evenly: float = 0.0) -> Tokens:
        """Draw a string of the language with exactly `length` tokens.

        `evenly` is the probability that each choice of a rule and split point is uniform, and
        ignores the grammar's weights. Raising it gives trees that branch more.
        """
        return self._sampler.sample(length, random, evenly)

    def up_to(self, length: int, depth: int | None = None) -> Callable[[Random], Tokens]:
        """Return a function that draws strings of the language with 1 to `length` tokens.

        `depth`, if given, is the greatest depth of centre-embedding allowed. The draws follow the
        grammar's probabilities, conditioned on those limits.
        """
        sampler = self._sampler if depth is None else self._at_depth(depth)
        lengths, bounds = range(1, length + 1), sampler.length_shares(length).cumsum().tolist()
        return lambda random: sampler.sample(random.choices(lengths, cum_weights=bounds)[0], random)

    def sample_at_depth(
        self, length: int, depth: int, random: Random, evenly: float = 0.0
    ) -> Tokens | None:
        """Draw a member of exactly this length and depth, or return None if none is found.

        An ambiguous string may have a shallower parse than the one drawn. It is then rejected and
        another is drawn, up to `ATTEMPTS` times.
        """
        sampler = self._at_depth(depth, exact=True)
        for _ in range(ATTEMPTS if sampler.has_length(length) else 0):
            string = sampler.sample(length, random, evenly)
            if not depth or not self._at_depth(depth - 1).has_length(length):
                return string
            if not chart.accepts(self._at_depth(depth - 1).form, string):
                return string
        return None

    def _has_depth(self, length: int, depth: int) -> bool:
        """Return whether strings of this length and centre-embedding depth can be drawn reliably.

        The test is that three trial draws all succeed.
        """
        random = Random(0)
        return all(self.sample_at_depth(length, depth, random) is not None for _ in range(3))

    def sample_flat(self, length: int, random: Random) -> Tokens:
        """Draw a string of this length with the least possible depth of centre-embedding.

        If that depth is above `FLAT_SEARCH` or is too costly to find, draw a string of this length
        and any depth.
        """
        try:
            for depth in range(FLAT_SEARCH + 1):
                if (sampler := self._at_depth(depth)).has_length(length):
                    return sampler.sample(length, random)
        except DepthTooCostly:
            pass
        return self.sample(length, random)
