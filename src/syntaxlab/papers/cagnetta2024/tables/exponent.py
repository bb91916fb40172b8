"""The table `loss_exponent`: the power law that the steps of a deep grammar add up to (Eq. 13)."""

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.numerics.power_law import power_law
from syntaxlab.papers.cagnetta2024.crossings import converged
from syntaxlab.papers.cagnetta2024.tables.steps import loss_curves
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import joined


def loss_exponent(results: Results) -> pd.DataFrame:
    """Fit the excess loss of each learning curve as P^-alpha, beside the prediction of Eq. 13.

    The fit runs from P_2 to P_(L-2). Before that Eq. 13 is logarithmic, and after it the grammar's
    finite depth cuts the power law off. So the grammar needs five levels or more. `alpha` is NaN
    unless the runs that are not capped come within a factor of 2 of both ends.
    """
    losses = loss_curves(results).drop(columns="bayes_loss")
    curves, rows = joined(results, losses, results["rhm_theory"]).dropna(subset="level"), []
    for where, curve in results.across(curves, "P"):
        sizes = curve.groupby("level")["P_level"].first()
        if (depth := sizes.index.max()) < 5:
            continue
        first, last = sizes[2], sizes[depth - 2]
        points = curve[(curve["level"] == 0) & curve["P"].between(first, last)]
        P, excess = converged(points, "excess_loss")
        is_covered = len(P) > 2 and P[0] <= 2 * first and last <= 2 * P[-1]
        fit = {
            "alpha": -power_law(P, excess).value if is_covered else np.nan,
            "predicted": curve["alpha"].iloc[0],
            "fit_from": first,
            "fit_to": last,
            "capped_runs": points["capped"].sum(),
        }
        rows.append(where | fit)
    if not rows:
        raise NotApplicable("no grammar has the five levels that a fit of Eq. 13 needs")
    return pd.DataFrame(rows)
