"""The tables of a language model's losses, and of minimal pairs."""

from typing import Any

import pandas as pd

from syntaxlab.numerics.intervals import proportion
from syntaxlab.report.results import Results

#: The accuracy of a model that guesses which string of a minimal pair is legal.
CHANCE = 0.5
#: The most kinds of minimal pair that a figure or a summary shows for one source.
MOST_KINDS = 24
#: The columns of the measure `language_model` that only its row for the whole test set has.
_WHOLE_RUN = [
    "perplexity", "unknown_share", "seen_in_training", "grammatical", "random_grammatical",
    "copied_samples", "samples",
]  # fmt: skip


def language_model(results: Results) -> pd.DataFrame:
    """Return a row for each run, with its scores on the whole test set."""
    rows = results["language_model"]
    return rows[rows["by"] == "all"].drop(columns=["by", "value"])


def parts(results: Results) -> pd.DataFrame:
    """Return each run's losses by the position of the token and by the depth of the string."""
    rows = results["language_model"]
    return (
        rows[rows["by"] != "all"].drop(columns=_WHOLE_RUN, errors="ignore").astype({"value": int})
    )


def scored(pairs: pd.DataFrame) -> dict[str, Any]:
    """Return one row of scores for some minimal pairs. A tie is half right, and no verdict is
    wrong.
    """
    accuracy, low, high, n = proportion(pairs["right"].fillna(0).to_numpy(float))
    return {
        "accuracy": accuracy,
        "low": low,
        "high": high,
        "chance": CHANCE,
        "pairs": n,
        "seen_in_training": pairs["seen_in_training"].mean(),
        "both_right": pairs["both"].astype(float).mean(),
        "baseline_by_trigrams": pairs["by_trigrams"].mean(),
        "no_verdict": int(pairs["right"].isna().sum()),
    }


def minimal_pairs(results: Results) -> pd.DataFrame:
    """Return a row of scores for each run and size of the shortest illegal window."""
    groups = results.each(results["minimal_pairs"], "window")
    table = pd.DataFrame(where | scored(pairs) for where, pairs in groups)
    return table.sort_values("window", kind="stable")


def pairs_by_kind(results: Results) -> pd.DataFrame:
    """Return a row of scores for each run and kind of pair, which names the two tokens swapped."""
    groups = results.each(results["minimal_pairs"], "kind")
    return pd.DataFrame(where | scored(pairs) for where, pairs in groups)


def commonest_kinds(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `pairs_by_kind` for the `MOST_KINDS` commonest kinds of each source."""
    totals = table.groupby(["source", "kind"])["pairs"].sum()
    ranks = totals.groupby("source").rank(method="first", ascending=False)
    return table[table.join(ranks.rename("rank"), on=["source", "kind"])["rank"] <= MOST_KINDS]
