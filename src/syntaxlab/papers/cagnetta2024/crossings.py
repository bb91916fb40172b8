"""Locate the training set size at which a curve passes a threshold."""

import numpy as np
import pandas as pd


def crossing(P: np.ndarray, values: np.ndarray, level: float) -> float:
    """Return the training set size at which a learning curve first falls below the value `level`.

    The curve has `values` at the sizes `P`, and is interpolated in log P. The result is NaN if the
    curve starts below `level` or never falls below it.
    """
    known = ~np.isnan(values)
    order = np.argsort(P[known])
    logs, values = np.log(P[known][order]), values[known][order]
    below = np.flatnonzero(values < level)
    if not len(below) or below[0] == 0:
        return np.nan
    k = below[0]
    return float(np.exp(np.interp(level, [values[k], values[k - 1]], [logs[k], logs[k - 1]])))


def converged(points: pd.DataFrame, y: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a curve's sizes P in rising order and its column `y`, without the capped runs."""
    kept = points[~points["capped"]].dropna(subset=y).sort_values("P")
    return kept["P"].to_numpy(float), kept[y].to_numpy(float)


def locate(points: pd.DataFrame, y: str, level: float) -> dict[str, float]:
    """Return the size `P_step` at which the column `y` of one curve first falls below `level`.

    Capped runs are left out, and counted in `capped_runs`. If the remaining runs do not cross the
    level, `P_step` is NaN and the crossing is only known to lie between `P_least` and `P_most`.
    """
    P, values = converged(points, y)
    least = most = step = crossing(P, values, level)
    if np.isnan(step):
        least, most = P[values >= level].max(initial=0), np.inf
        if len(P) and values[0] < level:
            least, most = 0, P[0]
    capped = int(points["capped"].sum())
    return {"P_step": step, "P_least": float(least), "P_most": most, "capped_runs": capped}


def against_theory(points: pd.DataFrame, y: str, level: float) -> dict[str, float]:
    """Return what `locate` does, with the predicted size `P_level` and the `ratio` to that size."""
    found, predicted = locate(points, y, level), float(points["P_level"].iloc[0])
    return found | {"P_level": predicted, "ratio": found["P_step"] / predicted}
