"""A least-squares fit of a power law."""

import numpy as np
from scipy import special

from syntaxlab.numerics.intervals import MISSING, Estimate


def power_law(x: np.ndarray, y: np.ndarray) -> Estimate:
    """Fit y = c · x^k by least squares in logarithms, and return k with its 95% t interval.

    Points that are not positive are left out. The result is `MISSING` if fewer than two distinct
    values of x remain.
    """
    known = (x > 0) & (y > 0)
    x, y = np.log(x[known]), np.log(y[known])
    if len(set(x)) < 2:
        return MISSING
    slope, intercept = np.polyfit(x, y, 1)
    if len(x) == 2:
        return Estimate(slope, -np.inf, np.inf, 2)
    unexplained = np.sum((y - slope * x - intercept) ** 2) / (len(x) - 2)
    error = np.sqrt(unexplained / np.sum((x - x.mean()) ** 2))
    half = special.stdtrit(len(x) - 2, 0.975) * error
    return Estimate(slope, slope - half, slope + half, len(x))
