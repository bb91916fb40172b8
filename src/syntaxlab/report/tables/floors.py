"""The least loss that any model can expect on a run's task, where the grammar makes it known."""

import numpy as np
import pandas as pd

from syntaxlab.report.results import Results
from syntaxlab.report.specs import LOSSES
from syntaxlab.report.tables.curves import joined

FLOOR = "floor"


def _floor_of_each_run(results: Results) -> pd.Series:
    """Return each run's floor, indexed by the run's folder.

    For the last token of a Random Hierarchy Model, it is the Bayes loss for the run's context. For
    next-token prediction, it is the entropy of the grammar's own predictions on the test strings.
    """
    found = [pd.Series(dtype=float)]
    if "bayes_loss" in (bayes := results.get("bayes_floor")):  # it may be absent, or a user's
        tasks = results.runs.reindex(columns=["task"])["task"]
        if len(runs := results.runs[~tasks.isin(["next_token"])]):  # a study may sweep the task
            found.append(joined(results, runs, bayes).set_index("run")["bayes_loss"])
    if "entropy" in (losses := results.get("language_model")):
        found.append(losses[losses["by"] == "all"].set_index("run")["entropy"])
    floors = pd.concat(found).dropna()
    return floors[~floors.index.duplicated()]


def with_floor(results: Results, rows: pd.DataFrame, y: str) -> pd.DataFrame:
    """Return the rows with a column `floor` for the quantity `y`. It is NaN where it is unknown.

    A named test has no floor. Its strings may be selected, as by their depth, and a model can then
    have a lower loss on them than the grammar has.
    """
    if y in LOSSES and "run" in rows:
        return rows.assign(**{FLOOR: rows["run"].map(_floor_of_each_run(results)).astype(float)})
    return rows.assign(**{FLOOR: rows.get("entropy", np.nan) if y == "loss" else np.nan})
