"""The training set sizes at which learning curves take their steps."""

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import joined, learning_curves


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


def _locate_drop(points: pd.DataFrame, halfway: float) -> dict[str, float]:
    """Find the training set size at which a learning curve drops, and compare it with theory.

    `points` holds the curve, and `halfway` is the loss midway through the drop. The result gives
    the size at which the test loss first falls below `halfway` (`P_step`), the size that theory
    predicts (`P_level`) and their `ratio`. It also gives the lowest loss, and `halfway` itself.
    """
    losses, predicted = points["test_loss"], points["P_level"].iloc[0]
    midpoint = crossing(points["P"].to_numpy(float), losses.to_numpy(float), halfway)
    return {
        "P_step": midpoint,
        "P_level": predicted,
        "ratio": midpoint / predicted,
        "lowest_loss": losses.min(),
        "halfway_loss": halfway,
    }


def loss_steps(results: Results) -> pd.DataFrame:
    """Return a table of the training set sizes at which each learning curve drops to a new plateau.

    The loss drops once for each level of the Random Hierarchy Model that is learnt. A row gives the
    size at which the loss is halfway through one drop, and the size that theory predicts.
    """
    losses = learning_curves(results).drop(columns="bayes_loss")
    curves = joined(results, losses, results["rhm_theory"]).dropna(subset="level")
    rows = []
    for where, curve in results.across(curves, "P"):
        plateaus = curve.groupby("level")["bayes_loss"].first()
        in_reach = curve[(curve["level"] > 0) & (curve["context"] <= curve["t"])]
        for level, points in in_reach.groupby("level"):
            halfway = (plateaus[level - 1] + plateaus[level]) / 2
            rows.append(where | {"level": int(level)} | _locate_drop(points, halfway))
    if not rows:
        raise NotApplicable("no context covers a whole level")
    return pd.DataFrame(rows)


def sample_complexity(results: Results) -> pd.DataFrame:
    """Return a table of how much data models need to classify a sentence by its root symbol.

    Each learning curve has a row. `P_star` is the training set size at which the test error falls
    to a tenth of the error of guessing, and `predicted` is the size that theory gives.
    """
    runs = results["summary"]
    if (runs := runs[runs["task"] == "root"]).empty:
        raise NotApplicable("no study has the root task")
    rows = []
    for where, curve in results.across(runs, "P"):
        first = curve.iloc[0]
        classes = int(first["v"] if pd.isna(first["n_c"]) else first["n_c"])
        error = (1 - curve["test_accuracy"].to_numpy(float)) / (1 - 1 / classes)
        found = {
            "P_star": crossing(curve["P"].to_numpy(float), error, 0.1),
            "predicted": classes * int(first["m"]) ** int(first["L"]),
        }
        rows.append(where | found)
    return pd.DataFrame(rows)
