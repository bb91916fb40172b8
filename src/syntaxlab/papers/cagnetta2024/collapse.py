"""Rescale a family of curves, and measure how well they collapse onto one curve."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import optimize

Curves = dict[int, tuple[np.ndarray, np.ndarray]]  # x and y, with x rising
Z_GRID = np.arange(1.0, 7.01, 0.05)
NEAR_BEST = 1.25


def quality(curves: Curves) -> float:
    """Return Q, the RMS gap in logarithms between pairs of curves where they overlap. 0 is best."""
    logs = [(np.log(x[y > 0]), np.log(y[y > 0])) for x, y in curves.values() if (y > 0).any()]
    gaps = []
    for (x1, y1), (x2, y2) in combinations(logs, 2):
        if (low := max(x1[0], x2[0])) < (high := min(x1[-1], x2[-1])):
            shared = np.linspace(low, high, 16)
            gaps.append(np.mean((np.interp(shared, x1, y1) - np.interp(shared, x2, y2)) ** 2))
    return float(np.sqrt(np.mean(gaps))) if gaps else np.nan


def _mean_curves(rows: pd.DataFrame, family: str, x: str, y: str) -> Curves:
    """Return the mean of y against x for each value of the column `family`."""
    means = rows.groupby([family, x])[y].mean().dropna().reset_index()
    return {
        int(key): (part[x].to_numpy(float), part[y].to_numpy(float))
        for key, part in means.groupby(family)
    }


def loss_curves(rows: pd.DataFrame) -> Callable[[float, float], Curves]:
    """Return a function of (z, alpha) that gives L t^(alpha z) against P / t^z for
    each context t.
    """
    curves = _mean_curves(rows, "t", "P", "test_loss")
    return lambda z, alpha: {
        t: (P / t**z, loss * t ** (alpha * z)) for t, (P, loss) in curves.items()
    }


def correlation_curves(rows: pd.DataFrame) -> Callable[[float, float], Curves]:
    """Return a function of (z, alpha) that gives C P^(1/2) against t / P^(1/z) for each size P.

    It ignores alpha, and with z = 0 it leaves the curves unscaled.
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
    """Return the z with the least score, and the least and greatest z that score
    within 25% of it.
    """
    scores = np.array([score(z) for z in Z_GRID])
    if np.isnan(scores).all():
        return np.nan, np.nan, np.nan
    near = Z_GRID[scores <= NEAR_BEST * np.nanmin(scores)]
    return float(Z_GRID[np.nanargmin(scores)]), float(near[0]), float(near[-1])
