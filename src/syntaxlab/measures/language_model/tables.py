"""Language models against the truth, and minimal pairs."""

from typing import Any

import pandas as pd

from syntaxlab.numerics.intervals import proportion
from syntaxlab.report.results import Results


def language_model(results: Results) -> pd.DataFrame:
    """A row for each run."""
    rows = results["language_model"]
    return rows[rows["by"] == "all"].drop(columns=["by", "value"])


def parts(results: Results) -> pd.DataFrame:
    rows = results["language_model"]
    return rows[rows["by"] != "all"].drop(columns=["grammatical", "samples"]).astype({"value": int})


def scored(pairs: pd.DataFrame) -> dict[str, Any]:
    """A tie counts as half right."""
    accuracy, low, high, n = proportion(pairs["right"].dropna().to_numpy())
    return {
        "accuracy": accuracy,
        "low": low,
        "high": high,
        "pairs": n,
        "both_right": pairs["both"].astype(float).mean(),
        "baseline_by_trigrams": pairs["by_trigrams"].mean(),
        "no_verdict": len(pairs) - n,
    }


def minimal_pairs(results: Results) -> pd.DataFrame:
    groups = results.each(results["minimal_pairs"], "window")
    table = pd.DataFrame(where | scored(pairs) for where, pairs in groups)
    return table.sort_values("window", kind="stable")


def pairs_by_kind(results: Results) -> pd.DataFrame:
    groups = results.each(results["minimal_pairs"], "kind")
    return pd.DataFrame(where | scored(pairs) for where, pairs in groups)
