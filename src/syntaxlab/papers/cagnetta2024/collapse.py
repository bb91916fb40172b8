"""Rescale a family of curves, and measure how well they collapse onto one curve."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import optimize

Curves = dict[int, tuple[np.ndarray, np.ndarray]]  # x and y, with x rising
Rescaling = Callable[[float, float], Curves]  # takes the exponents z and alpha
Z_GRID = np.arange(1.0, 7.01, 0.05)
NEAR_BEST = 1.25


def quality(curves: Curves) -> float:
    """Return how far the curves are from coinciding, where 0 means that they coincide exactly.

    The score, called Q, is the RMS difference in log y between neighbouring curves, over the range
    of x that each pair shares. It is NaN if some pair shares none, so that scores under different
    exponents always compare the same pairs.
    """
    logs = [(np.log(x[y > 0]), np.log(y[y > 0])) for x, y in curves.values() if (y > 0).any()]
    gaps = []
    for (x1, y1), (x2, y2) in pairwise(logs):
        if (low := max(x1[0], x2[0])) >= (high := min(x1[-1], x2[-1])):
            return np.nan
        shared = np.linspace(low, high, 16)
        gaps.append(np.mean((np.interp(shared, x1, y1) - np.interp(shared, x2, y2)) ** 2))
    return float(np.sqrt(np.mean(gaps))) if gaps else np.nan


def _mean_curves(rows: pd.DataFrame, family: str, x: str, y: str) -> Curves:
    """Group the rows by the column `family`, and return one curve for each group.

    A curve is a pair of arrays: the distinct values of the column `x`, and the mean of the column
    `y` at each of those values.
    """
    means = rows.groupby([family, x])[y].mean().dropna().reset_index()
    return {
        int(key): (part[x].to_numpy(float), part[y].to_numpy(float))
        for key, part in means.groupby(family)
    }


def rescaled_losses(rows: pd.DataFrame) -> Rescaling:
    """Return a function that rescales learning curves by exponents (z, alpha), to overlay them.

    `rows` gives the test loss for each context length t and training set size P. The function
    returns a curve for each t, with x = P / t^z and y = mean loss * t^(alpha z).
    """
    curves = _mean_curves(rows, "t", "P", "test_loss")
    return lambda z, alpha: {
        t: (P / t**z, loss * t ** (alpha * z)) for t, (P, loss) in curves.items()
    }


def rescaled_correlations(rows: pd.DataFrame) -> Rescaling:
    """Return a function that rescales token correlation curves by an exponent z, to overlay them.

    `rows` gives the correlation for each sample size P and token distance t. The function takes (z,
    alpha), ignores alpha, and returns a curve for each P, with x = t / P^(1/z) and y = correlation
    * √P. With z = 0 it returns the curves unscaled.
    """
    curves = _mean_curves(rows, "samples", "distance", "correlation")
    return lambda z, _: (
        {P: (t / P ** (1 / z), c * P**0.5) for P, (t, c) in curves.items()} if z else curves
    )


def best_alpha(score: Callable[[float], float]) -> float:
    """Return the alpha from 0 to 0.5 that minimises `score`, or NaN if the score is undefined."""
    if np.isnan(score(0.0)):
        return np.nan
    return float(optimize.minimize_scalar(score, bounds=(0, 0.5), method="bounded").x)


def best_z(score: Callable[[float], float]) -> tuple[float, float, float]:
    """Search the exponents z from 1 to 7 for the one that minimises `score(z)`.

    Return that z, and then the smallest and largest z whose scores are within 25% of the minimum.
    All three are NaN if the score is never defined.
    """
    scores = np.array([score(z) for z in Z_GRID])
    if np.isnan(scores).all():
        return np.nan, np.nan, np.nan
    near = Z_GRID[scores <= NEAR_BEST * np.nanmin(scores)]
    return float(Z_GRID[np.nanargmin(scores)]), float(near[0]), float(near[-1])
