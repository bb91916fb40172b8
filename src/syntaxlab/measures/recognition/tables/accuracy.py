"""Accuracies computed from the verdicts on single strings. A string with no verdict is wrong."""

from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.numerics.intervals import Estimate, balanced, proportion
from syntaxlab.report.results import Results
from syntaxlab.store.columns import OF_MEASURE

#: The column that gives a test's negatives. The plain name gives those of training.
TEST_NEGATIVES = OF_MEASURE + "negatives"
_SINGLE_BASELINES = {
    "by_length": "length alone",
    "by_counts": "token counts",
    "by_bigrams": "bigram scanner",
}
BASELINES = _SINGLE_BASELINES | {"together": "all three together"}


def with_baselines(strings: pd.DataFrame) -> pd.DataFrame:
    """Return the table of test strings with a column `together` that combines three baselines.

    It is true where the checks of length, token counts and bigrams all accept the string. The
    combination can be far more accurate than each check alone, and a small RNN can learn it.
    """
    return strings.assign(together=strings[list(_SINGLE_BASELINES)].all(axis=1))


def is_right(strings: pd.DataFrame, verdict: str = "accepted") -> pd.Series:
    """Return whether each string's prediction, in the column `verdict`, matches its label.

    A missing prediction counts as wrong.
    """
    return strings[verdict].eq(strings["legal"]).fillna(False).astype(bool)


def accuracy_of(strings: pd.DataFrame, verdict: str = "accepted") -> Estimate:
    """Return the mean of the accuracies on legal and on illegal strings, with its interval."""
    return balanced(is_right(strings, verdict).to_numpy(), strings["legal"].to_numpy(bool))


def overlap_with_training(strings: pd.DataFrame) -> dict[str, float]:
    """Return the share of strings that occur in training, and the balanced accuracy on the rest.

    That accuracy is NaN if a class has no unseen string, since it would cover only the other class.
    """
    seen = strings["seen_in_training"].astype(bool)
    every_class = strings.loc[~seen, "legal"].nunique() == strings["legal"].nunique()
    return {
        "seen_in_training": seen.mean(),
        "unseen_accuracy": accuracy_of(strings[~seen]).value if every_class else np.nan,
    }


def _known_mean(values: pd.Series) -> float:
    """Return the mean of the values that are not missing, or NaN if all are."""
    known = values.dropna().astype(float)
    return float(known.mean()) if len(known) else np.nan


def summarise(strings: pd.DataFrame) -> dict[str, Any]:
    """Summarise a recogniser's results on the test strings in `strings` as one table row.

    The row has the accuracy (balanced, on legal strings and on illegal ones), counts of strings,
    and the accuracy of baselines that check only length, token counts or bigrams.
    """
    strings = with_baselines(strings)
    overall, legal = accuracy_of(strings), strings["legal"]
    return {
        "accuracy": overall.value,
        "low": overall.low,
        "high": overall.high,
        "legal_accuracy": accuracy_of(strings[legal]).value,
        "illegal_accuracy": accuracy_of(strings[~legal]).value,
        **overlap_with_training(strings),
        "strings": overall.n,
        "distinct_strings": strings["string"].nunique(),
        "too_long": int(strings["too_long"].sum()),
        "mean_iterations": _known_mean(strings["iterations"]),
        "converged_share": _known_mean(strings["converged"]),
        **{f"baseline_{name}": accuracy_of(strings, name).value for name in BASELINES},
        "no_verdict": int(strings["accepted"].isna().sum()),
    }


def by_length(results: Results, strings: pd.DataFrame) -> pd.DataFrame:
    """Summarise the per-string results in `strings` as a table of accuracies.

    There is a row for each trained model, combination of test settings and string length.
    """
    return pd.DataFrame(where | summarise(rows) for where, rows in results.each(strings, "length"))


def length(results: Results) -> pd.DataFrame:
    """Return a table of each trained recogniser's accuracy at each string length."""
    return by_length(results, results["length"])


def depth(results: Results) -> pd.DataFrame:
    """Return a table of each trained recogniser's accuracy at each nesting depth.

    A depth may be tested in several ways, such as on its shortest strings and on longer ones. Each
    way has a row of its own.
    """
    return by_length(results, results["depth"])


def near_misses(results: Results) -> pd.DataFrame:
    """Return a table of accuracy on legal strings and on each kind of nearly legal string.

    Each trained model and test has a row for each kind, and a row `all` that pools the kinds.
    """
    rows = []
    for where, strings in results.each(results["near_misses"], "length"):
        for kind, part in ("all", strings), *strings.groupby("kind", sort=False):
            rows.append(where | {"kind": kind} | summarise(part))
    return pd.DataFrame(rows)


def failures_to_converge(strings: pd.DataFrame) -> Estimate:
    """Return the share of strings on which a cellular automaton hit its step limit unconverged."""
    return proportion(~strings["converged"].to_numpy(bool))


def negatives_used(table: pd.DataFrame) -> str:
    """Return a caption's sentence on how the illegal test strings were generated, or else ""."""
    names = table[TEST_NEGATIVES].dropna().unique() if TEST_NEGATIVES in table else []
    quoted = " and ".join(f"“{name}”" for name in names)
    return f"The illegal strings are the negatives {quoted}." if quoted else ""
