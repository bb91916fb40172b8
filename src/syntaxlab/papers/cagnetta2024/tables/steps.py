"""The training set sizes at which learning curves take their steps."""

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.papers.cagnetta2024.crossings import against_theory, converged, crossing
from syntaxlab.papers.cagnetta2024.undertraining import with_capped
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import joined, learning_curves


def loss_curves(results: Results) -> pd.DataFrame:
    """Return the table `learning_curves`, with the column `capped`."""
    return with_capped(results, learning_curves(results))


def _shape(points: pd.DataFrame, upper: float, lower: float, floor: float) -> dict[str, float]:
    """Describe a learning curve between the losses `upper` and `lower`, two steps' midpoints.

    `steepness` is the curve's least slope in log P, over the lesser of its slopes at the two
    midpoints. It is 0 for a level plateau, and 1 for a smooth curve such as a power law.
    `power_law_error` is the RMS error in logarithms of a power law fitted to the loss above
    `floor`. Neither is given unless the sweep spans both midpoints in factors of 2 or less.
    """
    P, losses = converged(points, "test_loss")
    ends = np.log2([crossing(P, losses, upper), crossing(P, losses, lower)])
    if np.isnan(ends).any():
        return {}
    between = slice(np.argmax(losses < upper) - 1, np.argmax(losses < lower) + 1)
    x, losses = np.log2(P[between]), losses[between]
    if np.diff(x).max() > 1.001:
        return {}
    slopes = -np.diff(losses) / np.diff(x)
    found = {"steepness": max(0.0, slopes.min() / min(slopes[0], slopes[-1]))}
    if len(x) > 2:
        even = np.linspace(ends[0], ends[1], 32)
        y = np.log(np.interp(even, x, losses) - floor)
        found["power_law_error"] = np.std(y - np.polyval(np.polyfit(even, y, 1), even))
    return found


def _smooth_crossing(points: pd.DataFrame, loss: float) -> float:
    """Return the size at which a power law that is fitted to a learning curve passes `loss`."""
    P, losses = converged(points, "test_loss")
    if len(P) < 2 or losses.min() <= 0:
        return np.nan
    return crossing(
        P, np.exp(np.polyval(np.polyfit(np.log(P), np.log(losses), 1), np.log(P))), loss
    )


def loss_steps(results: Results) -> pd.DataFrame:
    """Return a table of the training set sizes at which each learning curve drops to a new plateau.

    The loss drops once for each level of the Random Hierarchy Model that is learnt. A row gives the
    size at which the loss is halfway through one drop, the size that theory predicts, and the shape
    of the curve from there to the next drop.
    """
    losses = loss_curves(results).drop(columns="bayes_loss")
    curves = joined(results, losses, results["rhm_theory"]).dropna(subset="level")
    rows = []
    for where, curve in results.across(curves, "P"):
        in_reach = curve[curve["context"] <= curve["t"]].astype({"level": int})
        plateaus = in_reach.groupby("level")["bayes_loss"].first()
        halfway = plateaus.rolling(2).mean()
        for level, points in in_reach[in_reach["level"] > 0].groupby("level"):
            row = {"level": level, **against_theory(points, "test_loss", halfway[level])}
            row |= {"lowest_loss": points["test_loss"].min(), "halfway_loss": halfway[level]}
            row["ratio_if_smooth"] = _smooth_crossing(points, halfway[level]) / row["P_level"]
            row |= dict.fromkeys(["steepness", "power_law_error"], np.nan)
            if level + 1 in halfway:
                row |= _shape(points, halfway[level], halfway[level + 1], plateaus.min())
            rows.append(where | row)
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
