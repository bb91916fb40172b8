"""Tables that need no arithmetic."""

import pandas as pd

from syntaxlab.report.results import Results


def as_measured(results: Results, measure: str) -> pd.DataFrame:
    """Return a measure's rows as recorded, with columns for the study, model, seed and so on."""
    return results[measure]


def runs(results: Results) -> pd.DataFrame:
    """Return a row for each training run, with its settings and final scores."""
    return results.runs
