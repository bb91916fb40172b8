"""The training set sizes at which hidden symbols appear, in a network's layers or by grouping.

The symbol that is measured at level l is the last but one of its level. Its lowest common ancestor
with the last token is at level l + 1, so Eq. 12 predicts that it needs P_(l+1) examples.
"""

import numpy as np
import pandas as pd

from syntaxlab.papers.cagnetta2024.crossings import against_theory
from syntaxlab.papers.cagnetta2024.undertraining import with_capped
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import joined

HALF = 0.5


def sensitivity_curves(results: Results) -> pd.DataFrame:
    """Return the rows of the measure `sensitivity`, with `capped` and the predicted `P_level`."""
    rows, theory = with_capped(results, results["sensitivity"]), results.get("rhm_theory")
    if theory.empty:
        return rows.assign(P_level=np.nan)
    theory = theory[[*results.keys(theory), "level", "P_level"]]
    return pd.concat(
        joined(results, part, theory[theory["level"] == level + 1].drop(columns="level"))
        for level, part in rows.groupby("level")
    ).reset_index(drop=True)


def _falls(results: Results, rows: pd.DataFrame, y: str, by: list[str]) -> pd.DataFrame:
    """Return where the column `y` falls to a half, for each curve and each value of `by`."""
    return pd.DataFrame(
        where | dict(zip(by, values, strict=True)) | against_theory(points, y, HALF)
        for where, curves in results.across(rows, "P")
        for values, points in curves.groupby(by)
    )


def sensitivity_falls(results: Results) -> pd.DataFrame:
    """Return the size at which each layer's r/s (Eq. 14) for each level falls to a half."""
    return _falls(results, sensitivity_curves(results), "ratio", ["level", "layer"])


def level_recovery(results: Results) -> pd.DataFrame:
    """Return the size at which `grouping` recovers each level, halfway from chance to perfect."""
    rows = results["symbol_recovery"]
    missed = (1 - rows["accuracy"]) / (1 - rows["chance"])
    rows = rows.assign(missed=missed, P_level=rows["P_predicted"], capped=False)
    return _falls(results, rows, "missed", ["level"])
