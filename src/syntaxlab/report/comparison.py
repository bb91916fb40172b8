"""Compare the claims measured by a user's run with those of the reference run."""

import numpy as np
import pandas as pd

from syntaxlab.report.page import intervals

AGREES, DIFFERS, NOT_COMPARED = "agree", "DIFFER", "not compared"


def compare_claims(yours: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Compare your results on the replicated papers' claims with the project's reference results.

    Return a row for each claim in `reference`, with the two measured values and whether they agree.
    They agree if their intervals, from column `low` to column `high`, overlap. A reference interval
    of zero width is first widened by 1% of its value on each side.
    """
    ours, theirs = (frame.set_index("claim") for frame in (yours, reference))
    ours = ours.reindex(theirs.index)
    slack = 0.01 * theirs["measured"].abs() * (theirs["low"] == theirs["high"])
    overlap = (ours["low"] <= theirs["high"] + slack) & (theirs["low"] - slack <= ours["high"])
    missing = ours["measured"].isna() | theirs["measured"].isna()
    return pd.DataFrame(
        {
            "claim": theirs.index,
            "outcome": np.where(missing, NOT_COMPARED, np.where(overlap, AGREES, DIFFERS)),
            "yours": intervals(ours, "measured"),
            "reference": intervals(theirs, "measured"),
        }
    )
