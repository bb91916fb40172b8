"""The formulae of Cagnetta & Wyart 2024, which hold on average over grammars for large v and m."""

import math

from syntaxlab.grammar.rhm import Shape


def filling(shape: Shape) -> float:
    """Return the share of all possible right-hand sides that a Random Hierarchy Model's rules use.

    It is f = m / v^(s-1), for v symbols with m rules each, and s symbols on a right-hand side.
    """
    return float(shape.m / shape.v ** (shape.s - 1))


def level_of(shape: Shape, distance: int) -> int:
    """Return the tree level of the lowest common ancestor of the last token and an earlier one.

    The earlier token is `distance` positions before the last. Level 1 holds the tokens' parents.
    """
    return next(level for level in range(1, shape.L + 1) if distance < shape.s**level)


def correlation(shape: Shape, level: int) -> float:
    """Return the typical correlation of two tokens whose lowest common ancestor is at tree `level`.

    This is Eq. 8 of Cagnetta & Wyart 2024, for a Random Hierarchy Model of this shape.
    """
    return math.sqrt((1 - filling(shape)) / (shape.v**3 * shape.m ** (2 * level - 1)))


def noise_floor(v: int, P: float) -> float:
    """Return the spurious correlation that sampling noise gives two independent tokens.

    `v` is the vocabulary size, and `P` is the number of examples.
    """
    return 1 / (v * math.sqrt(P))


def sample_complexity(shape: Shape, level: int) -> float:
    """Return the number of examples needed to detect the token correlations due to one tree level.

    At that size, the correlation of two tokens whose common ancestor is at `level` equals the
    sampling noise (Eq. 12 of Cagnetta & Wyart 2024).
    """
    spare = 1 - filling(shape)
    return shape.v * shape.m ** (2 * level - 1) / spare if spare else math.inf


def effective_context(shape: Shape, P: float) -> int:
    """Return the greatest distance at which token correlations exceed the sampling noise.

    `P` is the training set size. The result is t*(P) in Eq. 9 of Cagnetta & Wyart 2024.
    """
    resolved = sum(sample_complexity(shape, level) < P for level in range(1, shape.L + 1))
    return int(shape.s**resolved - 1)


def loss_bound(shape: Shape, level: int) -> float:
    """Return an upper bound on a Random Hierarchy Model's best cross-entropy for the last token.

    The context is the other s^level - 1 tokens of the last subtree of height `level`, where s is
    the branching factor. The bound is the natural log of the mean number of last tokens that are
    compatible with such a context (Eq. 10 of Cagnetta & Wyart 2024).
    """
    v, compatible = shape.v, float(shape.v)
    for _ in range(level):
        compatible = 1 + (v - 1) * (shape.m * compatible - 1) / (v**shape.s - 1)
    return math.log(compatible)


def beta(shape: Shape) -> float:
    """Return the exponent beta of the decay of token correlations in a Random Hierarchy Model.

    The correlation of two tokens that are t positions apart falls as t^-beta.
    """
    return math.log(shape.m) / math.log(shape.s)


def alpha(shape: Shape) -> float:
    """Return the exponent alpha with which the loss decays with training set size P, as P^-alpha.

    The loss of a Random Hierarchy Model's learner falls in steps, and the power law is their
    envelope (Eq. 13 of Cagnetta & Wyart 2024).
    """
    return abs(math.log(filling(shape))) / (2 * math.log(shape.m)) if shape.m > 1 else math.nan
