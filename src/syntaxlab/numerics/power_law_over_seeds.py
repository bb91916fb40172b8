"""A least-squares fit of a power law to the points of several seeds."""

from typing import NamedTuple

import numpy as np
from scipy import special


class PowerLaw(NamedTuple):
    """The law y = prefactor · x^exponent, with the ends of the exponent's 95% interval."""

    exponent: float
    low: float
    high: float
    prefactor: float
    r_squared: float  # the share of the variance of log y that the law explains


def _slope(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.polyfit(x, y, 1)[0]) if len(set(x)) > 1 else np.nan


def _margin(x: np.ndarray, y: np.ndarray, seeds: np.ndarray) -> float:
    """Return the half-width of the slope's 95% interval, by a jackknife that drops whole seeds.

    If every seed has the same values of x, this is Student's interval for the mean of the seeds'
    own slopes.
    """
    slopes = np.array([_slope(x[seeds != seed], y[seeds != seed]) for seed in np.unique(seeds)])
    if np.isnan(slopes).any():
        return np.inf
    freedom = len(slopes) - 1
    return float(special.stdtrit(freedom, 0.975) * np.sqrt(freedom) * slopes.std())


def power_law_over_seeds(x: np.ndarray, y: np.ndarray, seeds: np.ndarray) -> PowerLaw:
    """Fit a power law to all the points by least squares in logarithms. They must be positive.

    `seeds` has the shape [kinds of seed, points]. Points that share a seed are not independent, so
    the interval counts seeds and not points, and one seed gives no finite interval. If several
    kinds of seed vary, such as those of the grammar and of the weights, the widest is taken.
    Everything is NaN if x has fewer than two distinct values.
    """
    x, y = np.log(x), np.log(y)
    if np.isnan(slope := _slope(x, y)):
        return PowerLaw(*[np.nan] * len(PowerLaw._fields))
    intercept = y.mean() - slope * x.mean()
    explained = slope**2 * x.var() / y.var() if y.var() else np.nan
    half = max((_margin(x, y, each) for each in seeds if len(set(each)) > 1), default=np.inf)
    return PowerLaw(slope, slope - half, slope + half, np.exp(intercept), explained)
