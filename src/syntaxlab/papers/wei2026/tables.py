"""The three tables of Wei 2026, with the paper's values beside ours."""

import numpy as np
import pandas as pd

from syntaxlab.measures.grid.tables import start_alignment
from syntaxlab.measures.recognition.tables.accuracy import (
    accuracy_of,
    failures_to_converge,
    overlap_with_training,
)
from syntaxlab.report.results import Results
from syntaxlab.store import Record


def _with_alignment(frame: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Return `frame` with each NCA's correlation between its cell states and the CKY chart.

    The new columns are `r` and the ends of its interval, `r_low` and `r_high`. Rows are matched by
    trained model and checkpoint, and get NaN where the correlation was not measured.
    """
    if results.get("alignment").empty:
        return frame.assign(r=np.nan, r_low=np.nan, r_high=np.nan)
    r = start_alignment(results).rename(columns={"low": "r_low", "high": "r_high"})
    if "at" in r or "at" in frame:  # a row with no `at` is of the final weights
        frame, r = (rows.assign(at=rows.get("at", np.nan)) for rows in (frame, r))
    shared = [name for name in results.keys(r) if name in frame]
    if "sample" in shared and r.groupby(["study", "run"])["sample"].nunique().max() == 1:
        shared.remove("sample")  # each run has one r, whatever the other measure's sample is
    own = [name for name in results.keys(r) if name not in frame]
    return frame.merge(r[[*shared, *own, "r", "r_low", "r_high"]], how="left", on=shared)


def _rows(frame: pd.DataFrame) -> list[Record]:
    """Return the frame's rows as dicts."""
    return list(frame.to_dict("records"))


def _accuracy(strings: pd.DataFrame) -> dict[str, float]:
    """Return a model's balanced accuracy and related statistics, given a row per test string.

    The statistics are the accuracy's confidence interval, the number of strings, the share of them
    seen in training, the accuracy on the unseen ones, and the number that the model neither
    accepted nor rejected.
    """
    scores = zip(("accuracy", "low", "high", "strings"), accuracy_of(strings), strict=True)
    return dict(
        scores, **overlap_with_training(strings), no_verdict=int(strings["accepted"].isna().sum())
    )


def languages(results: Results) -> pd.DataFrame:
    """Return our version of Wei 2026's Table 1, which compares NCAs trained on different languages.

    Each trained NCA has a row, with the variance of its final cell states, their Pearson
    correlation with the CKY chart, and the published values.
    """
    names = {"low": "variance_low", "high": "variance_high", "n": "strings"}
    frame = _with_alignment(results["variance"].rename(columns=names), results)
    for quantity in "variance", "r":
        frame[f"paper_{quantity}"] = [results.published(quantity, row) for row in _rows(frame)]
    return frame


def robustness(results: Results) -> pd.DataFrame:
    """Return our version of Wei 2026's Table 2, which compares seeds and network widths.

    Each trained model has a row, with its accuracy at the tested string length nearest 500, and the
    Pearson correlation of its cell states with the CKY chart.
    """
    strings, rows = results["length"], []
    for where, mine in results.each(strings, without=["length"]):
        nearest = min(mine["length"].unique(), key=lambda length: abs(length - 500))
        rows.append(where | {"length": nearest} | _accuracy(mine[mine["length"] == nearest]))
    keys, runs = ["study", "run"], results.runs.rename(columns={"test_accuracy": "in_distribution"})
    runs = runs[[*keys, "parameters", "in_distribution"]].drop_duplicates(keys)
    frame = _with_alignment(pd.DataFrame(rows).merge(runs, on=keys), results)
    paper = [results.published("in_distribution", row, row.get("width")) for row in _rows(frame)]
    return frame.assign(
        paper_in_distribution=paper, paper_accuracy=np.where(np.isnan(paper), np.nan, 1.0)
    )


def interventions(results: Results) -> pd.DataFrame:
    """Return our version of Wei 2026's Table 3, on perturbing an NCA's cells during inference.

    There is a row for each trained NCA and perturbation, with the accuracy, the extra update steps
    taken and the share of strings that do not converge.
    """
    rows, condition = [], ("intervention", "amount", "applied_at")
    for where, strings in results.each(results["interventions"], *condition):
        name = where["intervention"]
        amount = [where["amount"]] if name == "freeze random" else []
        rest = {
            "extra_iterations": strings["extra_iterations"].mean(),
            "not_converged": failures_to_converge(strings).value,
            "paper_accuracy": results.published("intervention", where, name, *amount),
        }
        rows.append(where | _accuracy(strings) | rest)
    return pd.DataFrame(rows)
