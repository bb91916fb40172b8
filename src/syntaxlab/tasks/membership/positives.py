"""Draws the legal strings for training: by default a length, then a depth, then a member."""

from dataclasses import replace
from random import Random

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.depth import DepthTooCostly
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.withholding import Withholding, withheld
from syntaxlab.tasks.membership.distribution import StringDistribution

DEEP = (2, 3, 4)  # the depths of the paper's deep augmentation


def _depths(language: Language, length: int, limit: int | None) -> list[int]:
    """Return the nesting depths that legal strings of this length can have, smallest first.

    Depths greater than `limit`, if it is given, are left out. Of the rest, only the 13 smallest are
    returned.
    """
    found: list[int] = []
    for depth in range(length // 2 + 1 if limit is None else limit + 1):
        if language.has_depth(length, depth):
            found.append(depth)
        elif found:
            break
        if len(found) > 12 or not language.nesting.pivots:
            break
    return found


class Positives:
    """A sampler of legal strings, with the lengths and nesting depths that `distribution` asks for.

    Each call of the sampler returns one string.
    """

    def __init__(
        self, language: Language, distribution: StringDistribution, random: Random
    ) -> None:
        limits = Withholding.of(distribution)
        # `max_depth` is applied below, because `deep` strings may exceed it.
        language = withheld(language, replace(limits, max_depth=None))
        self.language, self.distribution, self.random = language, distribution, random
        longest = distribution.max_length
        lengths = [n for n in range(distribution.min_length, longest + 1) if language.has_length(n)]
        try:
            self.depths = {
                n: d for n in lengths if n and (d := _depths(language, n, distribution.max_depth))
            }
            self.lengths = [n for n in lengths if n in self.depths or not n]
        except DepthTooCostly:
            if distribution.deep or distribution.min_depth or distribution.max_depth is not None:
                raise
            self.depths, self.lengths = {}, lengths  # the grammar's probabilities set the depth
        if not self.lengths:
            sizes = f"{distribution.min_length} to {longest} tokens"
            limited = f" with {limits}" if limits else ""
            raise InputError(f"the language has no string of {sizes}{limited}. Raise max_length.")
        self.deep = (
            self._deep_shapes(distribution.deep_length or longest) if distribution.deep else []
        )
        recursive = distribution.sampler == "recursive"
        if recursive and not isinstance(language, Language):
            raise InputError("sampler: recursive needs a grammar.")
        self._expand = language.up_to(longest, distribution.max_depth) if recursive else None

    def _deep_shapes(self, longest: int) -> list[list[tuple[int, int]]]:
        """Return the (length, nesting depth) pairs of the legal strings at depths 2, 3 and 4.

        There is one list for each of those depths that is possible, with lengths up to `longest`.
        The setting `deep` asks for a share of the training strings to be drawn at these depths.
        Depths above the setting `max_depth` are left out, unless that would exclude all three.
        """
        limit = (
            self.distribution.max_depth if (self.distribution.max_depth or 0) >= DEEP[0] else None
        )
        lengths = filter(self.language.has_length, range(1, longest + 1))
        depths = {n: _depths(self.language, n, limit) for n in lengths}
        deep = [[(n, depth) for n in depths if depth in depths[n]] for depth in DEEP]
        if not any(deep):
            raise InputError(
                f"deep is set, but no string of up to {longest} tokens has depth 2 to 4."
            )
        return [shapes for shapes in deep if shapes]

    def __call__(self) -> Tokens:
        random = self.random
        evenly = random.random() if self.distribution.sampler == "branching" else 0.0
        if random.random() < self.distribution.deep:
            length, depth = random.choice(random.choice(self.deep))
        elif self._expand:
            return self._expand(random)
        else:
            length = random.choice(self.lengths)
            if not (depths := self.depths.get(length)):
                return self.language.sample(length, random, evenly)
            (depth,) = random.choices(
                depths, [self.distribution.nesting**k for k in range(len(depths))]
            )
        string = self.language.sample_at_depth(length, depth, random, evenly)
        return string or self.language.sample_flat(length, random)
