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
    "copied_samples", "samples", "no_verdict",
]  # fmt: skip


def language_model(results: Results) -> pd.DataFrame:
    """Return a row for each trained language model, with its loss and KL on the whole test set."""
    rows = results["language_model"]
    return rows[rows["by"] == "all"].drop(columns=["by", "value"])


def parts(results: Results) -> pd.DataFrame:
    """Return each trained model's losses by token position and by the string's nesting depth."""
    rows = results["language_model"]
    return (
        rows[rows["by"] != "all"].drop(columns=_WHOLE_RUN, errors="ignore").astype({"value": int})
    )


def scored(pairs: pd.DataFrame) -> dict[str, Any]:
    """Return a table row of a model's accuracy on these minimal pairs, with a confidence interval.

    The row also gives the chance level and a trigram model's accuracy. A tie counts as half
    correct, and a pair that the model could not score counts as incorrect.
    """
    accuracy, low, high, n = proportion(pairs["right"].fillna(0).to_numpy(float))
    return {
        "accuracy": accuracy,
        "low": low,
        "high": high,
        "chance": CHANCE,
        "pairs": n,
        "seen_in_training": pairs["seen_in_training"].astype(float).mean(),
        "both_right": pairs["both"].astype(float).mean(),
        "baseline_by_trigrams": pairs["by_trigrams"].mean(),
        "no_verdict": int(pairs["right"].isna().sum()),
    }


def minimal_pairs(results: Results) -> pd.DataFrame:
    """Return each trained model's accuracy on minimal pairs, by how local the error is.

    Pairs are grouped by `window`: the length of the shortest substring of the illegal string that
    no legal string contains.
    """
    groups = results.each(results["minimal_pairs"], "window")
    table = pd.DataFrame(where | scored(pairs) for where, pairs in groups)
    return table.sort_values("window", kind="stable")


def pairs_by_kind(results: Results) -> pd.DataFrame:
    """Return each trained model's accuracy on minimal pairs, by which token replaced which."""
    groups = results.each(results["minimal_pairs"], "kind")
    return pd.DataFrame(where | scored(pairs) for where, pairs in groups)


def commonest_kinds(table: pd.DataFrame) -> pd.DataFrame:
    """Keep the rows for the `MOST_KINDS` commonest kinds of minimal pair in each data source.

    A pair's kind says which token replaced which. `table` is the result of `pairs_by_kind`.
    """
    totals = table.groupby(["source", "kind"])["pairs"].sum()
    ranks = totals.groupby("source").rank(method="first", ascending=False)
    return table[table.join(ranks.rename("rank"), on=["source", "kind"])["rank"] <= MOST_KINDS]
