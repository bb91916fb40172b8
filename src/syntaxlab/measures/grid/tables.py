"""Selections from the results of the measures of a grid."""

import pandas as pd

from syntaxlab.report.results import Results


def start_alignment(results: Results, scope: str = "strings") -> pd.DataFrame:
    """The trained model's r between channel 0 and the start symbol."""
    frame = results["alignment"]
    trained = frame[(frame["scope"] == scope) & frame["untrained"].isna()]
    return trained[trained["is_start"] & (trained["channel"] == 0)]
