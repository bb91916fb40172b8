"""Accuracies from verdicts on single strings."""

from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.numerics.intervals import MISSING, Estimate, balanced, proportion
from syntaxlab.report.results import Results

SHORTCUTS = {
    "by_length": "length alone",
    "by_counts": "token counts",
    "by_bigrams": "bigram scanner",
}
BASELINES = SHORTCUTS | {"together": "all three together"}


def with_baselines(strings: pd.DataFrame) -> pd.DataFrame:
    """Together the shortcuts can far outdo each alone, and a small RNN learns just that."""
    return strings.assign(together=strings[list(SHORTCUTS)].all(axis=1))


def accuracy_of(strings: pd.DataFrame, verdict: str = "accepted") -> Estimate:
    """Balanced over the two classes. Strings with no verdict are left out."""
    judged = strings.dropna(subset=verdict)
    if judged["legal"].nunique() < strings["legal"].nunique():
        return MISSING._replace(n=len(judged))  # one class's accuracy would pass for that of both
    legal = judged["legal"].to_numpy(bool)
    return balanced(judged[verdict].to_numpy(bool) == legal, legal)


def _mean(values: pd.Series) -> float:
    known = values.dropna().astype(float)
    return float(known.mean()) if len(known) else np.nan


def summarise(strings: pd.DataFrame) -> dict[str, Any]:
    strings = with_baselines(strings)
    overall, legal = accuracy_of(strings), strings["legal"]
    return {
        "accuracy": overall.value,
        "low": overall.low,
        "high": overall.high,
        "legal_accuracy": accuracy_of(strings[legal]).value,
        "illegal_accuracy": accuracy_of(strings[~legal]).value,
        "strings": overall.n,
        "distinct_strings": strings["string"].nunique(),
        "too_long": int(strings["too_long"].sum()),
        "mean_iterations": _mean(strings["iterations"]),
        "converged_share": _mean(strings["converged"]),
        **{f"baseline_{name}": accuracy_of(strings, name).value for name in BASELINES},
        "no_verdict": int(strings["accepted"].isna().sum()),
    }


def by_length(results: Results, strings: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(where | summarise(rows) for where, rows in results.each(strings, "length"))


def length(results: Results) -> pd.DataFrame:
    """A row for each run and length."""
    return by_length(results, results["length"])


def depth(results: Results) -> pd.DataFrame:
    return by_length(results, results["depth"])


def near_misses(results: Results) -> pd.DataFrame:
    """A row for each kind of string, and one of kind `all` with the balanced accuracy."""
    rows = []
    for where, strings in results.each(results["near_misses"], "length"):
        for kind, part in ("all", strings), *strings.groupby("kind", sort=False):
            rows.append(where | {"kind": kind} | summarise(part))
    return pd.DataFrame(rows)


def failures_to_converge(strings: pd.DataFrame) -> Estimate:
    return proportion(~strings["converged"].to_numpy(bool))
