"""Learning curves, and the P at which they take their steps."""

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.report.results import Results

_SCORES = [
    "status",
    "validation_loss",
    "test_loss",
    "test_loss_error",
    "test_accuracy",
    "step_kept",
]


def joined(results: Results, frame: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Each row of `frame`, with the rows that a measure of its source has for it.

    Studies are joined one at a time, since each has coordinates of its own.
    """
    parts = []
    for study, rows in frame.groupby("study", sort=False):
        theirs = other[other["study"] == study]
        absent = [name for name in results.keys(theirs, ["study"]) if theirs[name].isna().all()]
        theirs = theirs.drop(columns=absent)
        shared = [name for name in results.keys(theirs) if name in rows]
        parts.append(rows.merge(theirs, how="left", on=shared))
    return pd.concat(parts, ignore_index=True)


def learning_curves(results: Results) -> pd.DataFrame:
    """Test loss against P, with the exact Bayes loss of the run's own grammar and context."""
    runs, floors = results["summary"], results.get("bayes_floor")
    frame = runs[[*results.keys(runs), *_SCORES]]
    return frame.assign(bayes_loss=np.nan) if floors.empty else joined(results, frame, floors)


def crossing(P: np.ndarray, values: np.ndarray, level: float) -> float:
    """Where a falling curve first passes `level`, in log P; NaN if outside the sweep."""
    known = ~np.isnan(values)
    order = np.argsort(P[known])
    logs, values = np.log(P[known][order]), values[known][order]
    below = np.flatnonzero(values < level)
    if not len(below) or below[0] == 0:
        return np.nan
    k = below[0]
    return float(np.exp(np.interp(level, [values[k], values[k - 1]], [logs[k], logs[k - 1]])))


def loss_steps(results: Results) -> pd.DataFrame:
    """For each curve and level: the P at which loss is halfway between two exact plateaus."""
    curves = joined(
        results, learning_curves(results).drop(columns="bayes_loss"), results["rhm_theory"]
    )
    chosen = [axis for axes in results.choose.values() for axis in axes]
    rows = []
    for where, curve in results.each(curves.dropna(subset="level"), without=["P", "run", *chosen]):
        plateaus = curve.groupby("level")["bayes_loss"].first()
        for level, points in curve[(curve["level"] > 0) & (curve["context"] <= curve["t"])].groupby(
            "level"
        ):
            halfway = (plateaus[level - 1] + plateaus[level]) / 2
            midpoint = crossing(
                points["P"].to_numpy(float), points["test_loss"].to_numpy(float), halfway
            )
            predicted = points["P_level"].iloc[0]
            lowest = {"lowest_loss": points["test_loss"].min(), "halfway_loss": halfway}
            rows.append(
                where
                | {
                    "level": int(level),
                    "P_step": midpoint,
                    "P_level": predicted,
                    "ratio": midpoint / predicted,
                }
                | lowest
            )
    if not rows:
        raise NotApplicable("no context covers a whole level")
    return pd.DataFrame(rows)


def sample_complexity(results: Results) -> pd.DataFrame:
    """For the root task: P*, where the test error falls to a tenth of chance's."""
    runs = results["summary"]
    if (runs := runs[runs["task"] == "root"]).empty:
        raise NotApplicable("no study has the root task")
    chosen = [axis for axes in results.choose.values() for axis in axes]
    rows = []
    for where, curve in results.each(runs, without=["P", "run", *chosen]):
        first = curve.iloc[0]
        classes = int(first["v"] if pd.isna(first["n_c"]) else first["n_c"])
        error = (1 - curve["test_accuracy"].to_numpy(float)) / (1 - 1 / classes)
        found = {
            "P_star": crossing(curve["P"].to_numpy(float), error, 0.1),
            "predicted": classes * int(first["m"]) ** int(first["L"]),
        }
        rows.append(where | found)
    return pd.DataFrame(rows)
