"""Tables that need no arithmetic."""

import pandas as pd

from syntaxlab.report.results import Results


def as_measured(results: Results, measure: str) -> pd.DataFrame:
    """Return a measure's rows unchanged, with their coordinates."""
    return results[measure]


def runs(results: Results) -> pd.DataFrame:
    """Return a row for each run, with its settings and its summary."""
    return results.runs
