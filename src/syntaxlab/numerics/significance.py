"""Significance tests for the difference between two models."""

import numpy as np
from scipy import optimize, special

_SMALLEST_P = 1e-12


def crossed_p_value(gaps: np.ndarray) -> float:
    """Return the two-sided p-value for a mean of zero, allowing for both seeds and strings.

    `gaps` is [seeds, strings], and holds one model's score minus the other's. As in Clark's (1973)
    min F', the variance of the mean is bounded by the sum of two squared standard errors: of the
    seeds' means, and of the strings' means. Each has its own critical value of Student's t
    (Banerjee 1961), so p solves

        mean² = t(p, seeds - 1)² se²(seeds) + t(p, strings - 1)² se²(strings).

    Satterthwaite's pooled degrees of freedom would reject too often with two or three seeds.
    The result is NaN with fewer than two seeds or two strings.
    """
    if min(gaps.shape) < 2:
        return np.nan
    if np.isclose(mean := gaps.mean(), 0, atol=1e-12):
        return 1.0
    counts = np.array(gaps.shape)
    variances = np.array([gaps.mean(1).var(ddof=1), gaps.mean(0).var(ddof=1)]) / counts

    def excess(log_p: float) -> float:
        critical = special.stdtrit(counts - 1, np.exp(log_p) / 2)
        return float(critical**2 @ variances - mean**2)

    if excess(np.log(_SMALLEST_P)) <= 0:
        return _SMALLEST_P
    return float(np.exp(optimize.brentq(excess, np.log(_SMALLEST_P), 0)))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Return the p-values adjusted for multiple comparisons by Holm's method, ignoring NaN."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
