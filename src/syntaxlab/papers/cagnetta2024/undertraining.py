"""Find the runs whose loss was set by their training, and so says nothing about their data."""

import pandas as pd

from syntaxlab.report.results import Results

#: A run is still improving if the last third of its steps cut its validation loss by this share.
IMPROVEMENT = 0.02
#: A network loses to the n-gram if its loss is higher by this share. With a context of one token
#: the n-gram is nearly optimal, so a tie must not count as losing.
DEFEAT = 0.01


def capped_runs(results: Results) -> set[str]:
    """Return the runs that reached their cap on steps while they were still improving.

    A run that reached its cap counts as improving unless its training log shows otherwise.
    """
    runs, log = results.get("summary"), results.get("log")
    stopped = set(runs.loc[runs["stopped_by"] == "steps", "run"]) if len(runs) else set()
    if log.empty:
        return stopped
    earlier = log[log["step"] <= 2 / 3 * log.groupby("run")["step"].transform("max")]
    before, after = (rows.groupby("run")["validation_loss"].min() for rows in (earlier, log))
    gain = 1 - after / before
    return stopped - set(gain.index[gain < IMPROVEMENT])


def with_capped(results: Results, frame: pd.DataFrame) -> pd.DataFrame:
    """Add the column `capped`, which is true in the rows of the runs that `capped_runs` finds."""
    return frame.assign(capped=frame["run"].isin(capped_runs(results)))


def behind_ngram(runs: pd.DataFrame) -> set[str]:
    """Return the networks that lose to an n-gram on the same data, at their largest P.

    `runs` holds the summaries of the networks and of the n-grams.
    """
    is_ngram = runs.reindex(columns=["kind"])["kind"].isin(["ngram"])
    networks, same_data = runs[~is_ngram], ["test_set", "P"]
    networks = networks[networks["P"] == networks.groupby("test_set")["P"].transform("max")]
    pairs = networks.merge(runs[is_ngram], on=same_data, suffixes=("", "_ngram"))
    return set(pairs.loc[pairs["test_loss"] > (1 + DEFEAT) * pairs["test_loss_ngram"], "run"])
