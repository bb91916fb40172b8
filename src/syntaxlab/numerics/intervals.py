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


def wilson(share: float, n: float) -> Estimate:
    """Return a share of `n` independent outcomes, with Wilson's score interval."""
    spread = special.ndtri(0.975) ** 2 / n
    centre, half = share + spread / 2, np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = (centre - half) / (1 + spread), (centre + half) / (1 + spread)
    return Estimate(share, min(share, max(0.0, low)), max(share, min(1.0, high)), round(n))


def proportion(outcomes: Sequence[bool] | np.ndarray) -> Estimate:
    """Return the share of true outcomes, with Wilson's score interval."""
    return wilson(float(np.mean(outcomes)), len(outcomes)) if len(outcomes) else MISSING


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


def mean_over_seeds(estimates: Sequence[Estimate], is_share: bool = False) -> Estimate:
    """Return the mean of one estimate for each seed, with an interval over seeds and strings.

    Student's t interval covers both, but it shrinks to nothing where the seeds happen to agree. So
    each end is at least as far out as the sampling of strings alone would put it. For a share, such
    as an accuracy, that is Wilson's interval on the strings of all seeds, and the result stays
    within [0, 1]. Otherwise the seeds' own margins are added in quadrature.

    Estimates with no value are ignored, and a single estimate keeps its own interval.
    """
    known = [each for each in estimates if not np.isnan(each.value)]
    if len(known) < 2:
        return known[0] if known else MISSING
    values, lows, highs, counts = np.array(known, float).T
    value, low, high, seeds = mean(values)
    if is_share:
        pooled = wilson(value, seeds**2 / np.sum(1 / counts))
        low, high = max(0.0, min(low, pooled.low)), min(1.0, max(high, pooled.high))
    else:
        below, above = (np.linalg.norm(ends - values) / seeds for ends in (lows, highs))
        low, high = np.fmin(low, value - below), np.fmax(high, value + above)
    return Estimate(value, low, high, int(counts.sum()))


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
