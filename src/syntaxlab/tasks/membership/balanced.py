"""Draws a recogniser's examples, with as many illegal strings as legal ones."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.tasks.membership.distribution import StringDistribution
from syntaxlab.tasks.membership.mixture import read_mixture
from syntaxlab.tasks.membership.negatives import Negatives
from syntaxlab.tasks.membership.positives import Positives

LEGAL = "legal"
Drawn = tuple[Tokens, str]  # a string, and its kind: LEGAL, or how it was damaged


def _in_turn(
    language: Language, distribution: StringDistribution, count: int, random: Random
) -> Iterator[Drawn]:
    """Yield `count` pairs (string, kind), alternating between legal and illegal strings.

    The kind is "legal", or the name of the corruption that made the string illegal.
    """
    member = Positives(language, distribution, random)
    negatives = Negatives(language, random, distribution.max_length, quick=True)
    mixture = read_mixture(distribution.negatives)
    for k in range(count):
        if k % 2:
            yield negatives.draw(mixture.kinds(random.random()), k // 2, member)
        else:
            yield member(), LEGAL


def draw_balanced(
    language: Language,
    distribution: StringDistribution,
    count: int,
    random: Random,
    curriculum: float = 0.0,
    power: float = 0.0,
) -> list[Drawn]:
    """Return `count` pairs (string, kind), alternating between legal and illegal strings.

    The kind is "legal", or the name of the corruption that made the string illegal.

    `curriculum` is the share of the list, at its start, that is drawn in stages from short to long
    strings. Each stage raises the length limit by one, from a third of `distribution.max_length`
    upwards. The stage with limit n gets a number of strings proportional to n^-power. The rest of
    the list uses the full `distribution.max_length`.
    """
    drawn: list[Drawn] = []
    longest = distribution.max_length
    limits = range(max(1, longest // 3), longest) if curriculum else range(0)
    for limit in limits:
        share = int(count * curriculum / sum((limit / n) ** power for n in limits)) // 2 * 2
        with suppress(InputError):  # the language has no such short strings
            drawn += list(
                _in_turn(language, replace(distribution, max_length=limit), share, random)
            )
    return [*drawn, *_in_turn(language, distribution, count - len(drawn), random)]
