"""Confidence intervals, all at 95%."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from syntaxlab.numerics.rng import array_rng

RESAMPLES = 400


class Estimate(NamedTuple):
    """A value, the ends of its 95% interval, and the size of the sample behind it."""

    value: float
    low: float
    high: float
    n: int


MISSING = Estimate(np.nan, np.nan, np.nan, 0)


def exact(value: float, n: int = 1) -> Estimate:
    """Return an estimate with no sampling error, whose interval is the value itself."""
    return Estimate(value, value, value, n)


def proportion(outcomes: Sequence[bool] | np.ndarray) -> Estimate:
    """Return the share of true outcomes, with Wilson's score interval."""
    if not (n := len(outcomes)):
        return MISSING
    share, spread = float(np.mean(outcomes)), special.ndtri(0.975) ** 2 / n
    centre, half = share + spread / 2, np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = (centre - half) / (1 + spread), (centre + half) / (1 + spread)
    return Estimate(share, min(share, max(0.0, low)), max(share, min(1.0, high)), n)


def balanced(correct: np.ndarray, legal: np.ndarray) -> Estimate:
    """Return the balanced accuracy, with Newcombe's joint Wilson interval.

    It is the mean of the accuracies on grammatical and ungrammatical strings. For each string,
    `correct` says whether it was classified correctly, and `legal` whether it is grammatical.
    """
    classes = [proportion(correct[side]) for side in (legal, ~legal) if side.any()]
    if not classes:
        return MISSING
    value, low, high, _ = np.array(classes).T
    below, above = (np.linalg.norm(gap) / len(classes) for gap in (value - low, high - value))
    return Estimate(value.mean(), value.mean() - below, value.mean() + above, len(correct))


def mean(values: Sequence[float] | np.ndarray) -> Estimate:
    """Return the mean with Student's t interval, ignoring NaN. One value has no finite interval."""
    known = np.asarray(values, float)
    known = known[~np.isnan(known)]
    if len(known) < 2:
        return Estimate(known[0], -np.inf, np.inf, 1) if len(known) else MISSING
    half = special.stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / np.sqrt(len(known))
    return Estimate(known.mean(), known.mean() - half, known.mean() + half, len(known))


def margin_over_strings(sums: np.ndarray, counts: np.ndarray) -> float:
    """Return the half-width of a 95% interval for a score's mean over all tokens.

    Each string has the score's total in `sums`, and its number of tokens in `counts`. Whole strings
    are the independent samples, since the tokens of one string are not.
    """
    residuals = sums - sums.sum() / counts.sum() * counts
    return float(1.96 * np.linalg.norm(residuals) / counts.sum())


def bootstrap(
    statistic: Callable[[np.ndarray], float], n: int, resamples: int = RESAMPLES
) -> Estimate:
    """Return a statistic of `n` items, with its 95% percentile bootstrap interval.

    `statistic` computes the value for one resample of the items. It is passed an array [n] of how
    many times each item occurs in that resample.
    """
    value = statistic(np.ones(n))
    if np.isnan(value):
        return MISSING._replace(n=n)
    draws = array_rng(0, "bootstrap").multinomial(n, np.full(n, 1 / n), resamples)
    low, high = np.nanpercentile([value, *map(statistic, draws)], [2.5, 97.5])
    return Estimate(value, min(low, value), max(high, value), n)
