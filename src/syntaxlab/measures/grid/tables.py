"""Select rows from the results of the measures of an NCA's grid."""

import pandas as pd

from syntaxlab.report.results import Results


def start_alignment(results: Results, scope: str = "strings") -> pd.DataFrame:
    """Return the correlations of a trained NCA's channel 0 with the start symbol's CKY chart.

    The NCA (neural cellular automaton) has a cell for each span of the string, and the chart says
    whether the start symbol derives that span. `scope` is "strings" for correlations pooled over
    many strings, or "example" for those on a single example string.
    """
    frame = results["alignment"]
    trained = frame[(frame["scope"] == scope) & frame["untrained"].isna()]
    return trained[trained["is_start"] & (trained["channel"] == 0)]
