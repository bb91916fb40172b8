"""Select rows from the results of the measures of an NCA's grid."""

import pandas as pd

from syntaxlab.report.results import Results


def start_alignment(results: Results, scope: str = "strings") -> pd.DataFrame:
    """Return the rows that give a trained model's r between channel 0 and the start
    symbol's chart.
    """
    frame = results["alignment"]
    trained = frame[(frame["scope"] == scope) & frame["untrained"].isna()]
    return trained[trained["is_start"] & (trained["channel"] == 0)]
