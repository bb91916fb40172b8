"""Tables that need no arithmetic."""

import pandas as pd

from syntaxlab.report.results import Results


def as_measured(results: Results, measure: str) -> pd.DataFrame:
    return results[measure]


def runs(results: Results) -> pd.DataFrame:
    return results.runs
