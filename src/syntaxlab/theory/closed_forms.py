"""The formulae of Cagnetta & Wyart 2024, which hold on average over grammars for large v and m."""

import math

from syntaxlab.grammar.rhm import Shape


def filling(shape: Shape) -> float:
    """f = m / v^(s-1): the share of all s-tuples that are right sides of rules."""
    return float(shape.m / shape.v ** (shape.s - 1))


def level_of(shape: Shape, distance: int) -> int:
    """The level of the common ancestor of the last token and the one `distance` before it."""
    return next(level for level in range(1, shape.L + 1) if distance < shape.s**level)


def correlation(shape: Shape, level: int) -> float:
    """Eq. 8."""
    return math.sqrt((1 - filling(shape)) / (shape.v**3 * shape.m ** (2 * level - 1)))


def noise_floor(v: int, P: float) -> float:
    """The correlation that P samples show between independent tokens."""
    return 1 / (v * math.sqrt(P))


def sample_complexity(shape: Shape, level: int) -> float:
    """Eq. 12: P_l, at which Eq. 8 meets the noise floor."""
    spare = 1 - filling(shape)
    return shape.v * shape.m ** (2 * level - 1) / spare if spare else math.inf


def effective_context(shape: Shape, P: float) -> int:
    """Eq. 9: t*(P), the greatest distance whose correlation is above the noise floor."""
    resolved = sum(sample_complexity(shape, level) < P for level in range(1, shape.L + 1))
    return int(shape.s**resolved - 1)


def loss_bound(shape: Shape, level: int) -> float:
    """Eq. 10: the log of the mean number of last tokens that fit a context of s^l - 1."""
    v, compatible = shape.v, float(shape.v)
    for _ in range(level):
        compatible = 1 + (v - 1) * (shape.m * compatible - 1) / (v**shape.s - 1)
    return math.log(compatible)


def beta(shape: Shape) -> float:
    """Correlations fall as t^-beta."""
    return math.log(shape.m) / math.log(shape.s)


def alpha(shape: Shape) -> float:
    """Eq. 13: the envelope of the loss steps falls as P^-alpha."""
    return abs(math.log(filling(shape))) / (2 * math.log(shape.m)) if shape.m > 1 else math.nan
