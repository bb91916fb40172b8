"""The table `learning_curves`, and helpers for results that depend on the training set size."""

import numpy as np
import pandas as pd

from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns

_TEST = "test_loss", "test_loss_error", "test_accuracy"
_TRAINING = "status", "validation_loss", "step_kept", "passes", "stopped_by"
_SCORES = *_TRAINING, *_TEST, "test_no_verdict", "test_set", "seen_in_training", "unknown_share"


def joined(results: Results, frame: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Left-join `other`, which holds measurements of grammars or corpora, onto the rows of `frame`.

    Rows are matched on the study, source, seed and swept settings that both have. Studies are
    joined one at a time, since each sweeps different settings.
    """
    parts = []
    for study, rows in frame.groupby("study", sort=False):
        theirs = other[other["study"] == study]
        absent = [name for name in results.keys(theirs, ["study"]) if theirs[name].isna().all()]
        theirs = theirs.drop(columns=absent)
        shared = [name for name in results.keys(theirs) if name in rows]
        parts.append(rows.merge(theirs, how="left", on=shared))
    return pd.concat(parts, ignore_index=True)


def learning_curves(results: Results) -> pd.DataFrame:
    """Return each run's test loss, beside the Bayes loss for its grammar and context length."""
    runs, floors = results["summary"], results.get("bayes_floor")
    frame = runs[[*results.keys(runs), *_SCORES]]
    frame = frame.assign(bayes_loss=np.nan) if floors.empty else joined(results, frame, floors)
    return frame.assign(excess_loss=frame["test_loss"] - frame["bayes_loss"])


def largest_sample(results: Results, frame: pd.DataFrame) -> pd.DataFrame:
    """Keep only the rows of results at the largest training set size P.

    The largest P is found separately for each group of rows that differ only in P and in seeds.
    """
    groups = results.across(frame, "P", *seed_columns(frame))
    return pd.concat(rows[rows["P"] == rows["P"].max()] for _, rows in groups).sort_index()
