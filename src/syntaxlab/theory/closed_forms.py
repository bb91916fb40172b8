"""The formulae of Cagnetta & Wyart 2024, which hold on average over grammars for large v and m."""

import math

from syntaxlab.grammar.rhm import Shape


def filling(shape: Shape) -> float:
    """Return f = m / v^(s-1), the share of all s-tuples that are right sides of rules."""
    return float(shape.m / shape.v ** (shape.s - 1))


def level_of(shape: Shape, distance: int) -> int:
    """Return the level of the common ancestor of the last token and the one `distance` before.

    Level 1 holds the tokens' parents.
    """
    return next(level for level in range(1, shape.L + 1) if distance < shape.s**level)


def correlation(shape: Shape, level: int) -> float:
    """Return the typical correlation of two tokens whose common ancestor is at `level` (Eq. 8)."""
    return math.sqrt((1 - filling(shape)) / (shape.v**3 * shape.m ** (2 * level - 1)))


def noise_floor(v: int, P: float) -> float:
    """Return the correlation that sampling noise gives two independent tokens in P examples."""
    return 1 / (v * math.sqrt(P))


def sample_complexity(shape: Shape, level: int) -> float:
    """Return P_l, the number of examples needed to detect the correlations of `level` (Eq. 12).

    At that sample size, the correlation of Eq. 8 equals the noise floor.
    """
    spare = 1 - filling(shape)
    return shape.v * shape.m ** (2 * level - 1) / spare if spare else math.inf


def effective_context(shape: Shape, P: float) -> int:
    """Return t*(P), the greatest distance at which P examples reveal a correlation (Eq. 9)."""
    resolved = sum(sample_complexity(shape, level) < P for level in range(1, shape.L + 1))
    return int(shape.s**resolved - 1)


def loss_bound(shape: Shape, level: int) -> float:
    """Return the bound on the last token's cross-entropy, given s^level - 1 tokens (Eq. 10).

    It is the natural log of the mean number of last tokens that are compatible with such a context.
    """
    v, compatible = shape.v, float(shape.v)
    for _ in range(level):
        compatible = 1 + (v - 1) * (shape.m * compatible - 1) / (v**shape.s - 1)
    return math.log(compatible)


def beta(shape: Shape) -> float:
    """Return the exponent beta with which correlations decay with distance t, as t^-beta."""
    return math.log(shape.m) / math.log(shape.s)


def alpha(shape: Shape) -> float:
    """Return the exponent alpha with which the loss decays with sample size, as P^-alpha (Eq. 13).

    The loss falls in steps, and the power law is their envelope.
    """
    return abs(math.log(filling(shape))) / (2 * math.log(shape.m)) if shape.m > 1 else math.nan
