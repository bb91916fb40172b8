"""Choose the main scores of a study, and read each run's value of them from the tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from syntaxlab.report.export import number
from syntaxlab.report.results import Results
from syntaxlab.store import Record


class Metric(NamedTuple):
    """A kind of score."""

    name: str  # as it stands in a sentence
    higher_is_better: bool
    note: str  # a sentence on what it is measured on


class Scores(NamedTuple):
    """The values of one metric for the runs of one study."""

    metric: Metric
    #: It has the columns `run`, `test` and `value`. `test` tells a run's several values apart.
    values: pd.DataFrame


_HELD_OUT = "on held-out examples that are drawn like those of training."
TEST_ACCURACY = Metric("test accuracy", True, f"It is the share of right answers {_HELD_OUT}")
TEST_LOSS = Metric("test loss", False, f"It is the cross-entropy in nats {_HELD_OUT}")
#: By task, the column of the table `runs` that holds the main score, unless a measure gives one.
_OF_TASK = {"membership": "test_accuracy", "root": "test_accuracy"}
_OF_RUNS = {"test_accuracy": TEST_ACCURACY, "test_loss": TEST_LOSS}
_WHOLE_TEST = Metric(
    "accuracy on the whole test set",
    True,
    "That set is the same for every seed, and may have longer strings than training has.",
)
_OF_LANGUAGE_MODELS = {
    "kl": Metric(
        "KL divergence",
        False,
        "It is measured from the exact next-token distribution, in nats per token of the test set.",
    ),
    "loss": Metric(
        "test loss", False, "It is the cross-entropy in nats per token of the test set."
    ),
}
_OF_TESTS = {
    "accuracy": Metric("accuracy", True, "It is the share of a test's items that are right."),
    "kl": _OF_LANGUAGE_MODELS["kl"],
    "loss": Metric("loss", False, "It is the cross-entropy in nats per token of a test."),
}


class ScoreReader:
    """A reader of main scores from the report's tables, which `guides` explain."""

    def __init__(
        self, results: Results, tables: Mapping[str, pd.DataFrame], guides: Mapping[str, Record]
    ) -> None:
        self._results, self._tables, self._guides = results, tables, guides

    def _rows(self, table: str, runs: pd.DataFrame) -> pd.DataFrame:
        """Return a built-in table's rows for the final weights of these runs, which share a study.

        The added column `variant` gives the settings of the measure that differ within a run.
        """
        frame = self._tables.get(table, pd.DataFrame())
        if "run" not in frame or self._guides[table]["is_users"]:
            return pd.DataFrame()
        frame = frame[frame["study"].isin(runs["study"]) & frame["run"].isin(runs["run"])]
        if "at" in frame and frame["at"].isna().any():
            frame = frame[frame["at"].isna()]
        variant = pd.Series("", frame.index, object)
        for name in self._guides[table]["coordinates"]:
            is_setting = name in frame and name not in ("test", "collection")
            if is_setting and frame.groupby("run")[name].nunique(dropna=False).max() > 1:
                variant += [f", {name} = {number(v)}" if pd.notna(v) else "" for v in frame[name]]
        return frame.assign(variant=variant)

    def _pooled_tests(self, rows: pd.DataFrame, column: str) -> pd.DataFrame:
        """Return each run's score on each test, with the mean for the files of one pattern.

        A run has no mean until all of the pattern's files are scored.
        """
        planned = defaultdict(set)
        for output in self._results.outputs["tests"]:
            if (where := output.coordinates)["study"] == rows["study"].iloc[0]:
                planned[where.get("collection", where["test"])].add(where["test"])
        names = rows.get("collection", rows["test"]).fillna(rows["test"])
        pooled = []
        for (run, name, variant), scores in rows.groupby(["run", names, "variant"], sort=False):
            files = len(planned[name])
            test = f"mean of the {files} tests in {name}" if files > 1 else f"test {name}"
            if len(scores) == files:
                pooled.append((run, test + variant, scores[column].mean(skipna=False)))
        return pd.DataFrame(pooled, columns=["run", "test", "value"])

    def of_tests(self, runs: pd.DataFrame) -> Iterator[Scores]:
        """Yield the scores of these runs on their study's named test sets, a metric at a time."""
        if len(rows := self._rows("tests", runs)):
            for column, of_metric in rows.groupby("metric", sort=False):
                yield Scores(_OF_TESTS[column], self._pooled_tests(of_metric, column))

    def of_task(self, runs: pd.DataFrame) -> Scores:
        """Return the main score of these runs, which share a study and a task."""
        if len(rows := self._rows("whole_test_strings", runs)):
            right = rows["accepted"].eq(rows["legal"]).fillna(False).astype(float)
            rows = rows.assign(right=right).groupby(["run", "variant"], as_index=False)["right"]
            metric, rows, column = _WHOLE_TEST, rows.mean(), "right"
        elif len(rows := self._rows("language_model", runs)):
            column = "kl" if rows["entropy"].notna().all() else "loss"
            metric = _OF_LANGUAGE_MODELS[column]
        else:
            column = _OF_TASK.get(runs["task"].iloc[0], "test_loss")
            metric, rows = _OF_RUNS[column], runs.assign(variant="")
        test = rows["variant"].str.removeprefix(", ")
        return Scores(metric, rows[["run"]].assign(test=test, value=rows[column]))
