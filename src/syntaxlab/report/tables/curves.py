"""Learning curves, and the P at which they take their steps."""

import numpy as np
import pandas as pd

from syntaxlab.report.results import Results

_TEST = "test_loss", "test_loss_error", "test_accuracy"
_SCORES = "status", "validation_loss", *_TEST, "step_kept", "test_no_verdict", "test_set"


def joined(results: Results, frame: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Each row of `frame`, with the rows that a measure of its source has for it.

    Studies are joined one at a time, since each has coordinates of its own.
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
    """Test loss against P, with the exact Bayes loss of the run's own grammar and context."""
    runs, floors = results["summary"], results.get("bayes_floor")
    frame = runs[[*results.keys(runs), *_SCORES]]
    return frame.assign(bayes_loss=np.nan) if floors.empty else joined(results, frame, floors)


def largest_sample(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with the most training examples, P, of each study, source and model."""
    if "P" not in frame:
        return frame
    most = frame.groupby(["study", "source", "model"])["P"].transform("max")
    return frame[frame["P"].isna() | (frame["P"] == most)]
