"""Compare the claims measured by a user's run with those of the reference run."""

import numpy as np
import pandas as pd

from syntaxlab.report.page import intervals

AGREES, DIFFERS, NOT_COMPARED = "agree", "DIFFER", "not compared"


def compare_claims(yours: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Compare your measurement of each claim from the papers with the project's reference result.

    Return a row for each claim, with both values and whether they agree. They agree if their
    intervals overlap. A reference value with no interval is allowed 1% either way.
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
