"""Choose the main scores of a study, and read each run's value of them from the tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from syntaxlab.report.labels import as_text, setting_in_words
from syntaxlab.report.results import Results
from syntaxlab.store import Record
from syntaxlab.store.columns import OF_MODEL, OF_RUN


class Metric(NamedTuple):
    """A kind of score."""

    name: str  # as it stands in a sentence
    higher_is_better: bool
    note: str  # a sentence on what it is measured on


class Scores(NamedTuple):
    """The values of one metric for the runs of one study."""

    metric: Metric
    #: It has the columns `point`, `test` and `value`. `test` tells a point's several values apart.
    values: pd.DataFrame
    sources: frozenset[str] | None = None  # those that have the test, if only some may


_HELD_OUT = "on held-out examples that are drawn like those of training."
_TEST_LOSS = Metric("test loss", False, f"It is the cross-entropy in nats {_HELD_OUT}")
_TEST_ACCURACY = Metric("test accuracy", True, f"It is the share of right answers {_HELD_OUT}")
_EXACT_MATCH = Metric("exact match", True, f"It is the share of wholly right outputs {_HELD_OUT}")
#: By task, the column of the table `runs` that holds its score. Any other has the test loss.
_OF_TASK = {
    "membership": ("test_accuracy", _TEST_ACCURACY),
    "root": ("test_accuracy", _TEST_ACCURACY),
    "transduction": ("test_accuracy", _EXACT_MATCH),
}
_VALIDATION_LOSS = Metric("validation loss", False, "It is given because there is no test set.")
_WHOLE_TEST = Metric(
    "accuracy on the whole test set",
    True,
    "That set is the same for every seed, and may have longer strings than training has.",
)
_KL = Metric(
    "KL divergence",
    False,
    "It is measured from the exact next-token distribution, in nats per token.",
)
_LOSS = Metric("test loss", False, "It is the cross-entropy in nats per token.")
_MINIMAL_PAIRS = Metric(
    "accuracy on minimal pairs", True, "It is the share of pairs whose legal string is preferred."
)
#: By the `metric` of a named test.
_OF_TESTS = {
    "accuracy": Metric("accuracy", True, "It is the share of a test's items that are right."),
    "kl": _KL._replace(
        note="It is measured from the full grammar's next-token distribution, in nats per token. "
        "That includes any continuation that was withheld from training, so a model with a lower "
        "loss can have a higher KL."
    ),
    "loss": _LOSS,
}
#: The tests of generalisation that sources of `transduction` provide, each with its usual score.
_OF_TRANSDUCTION = {
    ("withheld", "first_token"): Metric(
        "first-word accuracy on the withheld questions",
        True,
        "It is the share that begin with the main auxiliary, as the hierarchical rule says.",
    ),
    ("longer", "token_accuracy"): Metric(
        "token accuracy on longer inputs",
        True,
        "It is a mean over test lengths that are all beyond those of training.",
    ),
}


def _scores(metric: Metric, rows: pd.DataFrame, values: pd.Series) -> Scores:
    """Return the mean of `values`, one for each of `rows`, for each `point` and `variant`."""
    tests = rows["variant"].str.removeprefix(", ")
    scored = rows[["point"]].assign(test=tests, value=values.astype(float))
    return Scores(metric, scored.groupby(["point", "test"], sort=False).mean().reset_index())


class ScoreReader:
    """A reader of one study's main scores from the report's tables, which `guides` explain."""

    def __init__(
        self,
        results: Results,
        study: str,
        tables: Mapping[str, pd.DataFrame],
        guides: Mapping[str, Record],
    ) -> None:
        self._results, self._study, self._tables, self._guides = results, study, tables, guides
        planned = (each.coordinates for each in results.outputs["summary"])
        names = {name for where in planned if where["study"] == study for name in where}
        self._of_runs = sorted(name for name in names if not name.startswith(OF_MODEL))

    def with_points(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the study's rows of a table, with a column `point` that says which run each is of.

        The column `run` would not do, since a pretrained model has one run for all sources.
        """
        frame = frame[frame["study"] == self._study]
        names = [OF_RUN + name if OF_RUN + name in frame else name for name in self._of_runs]
        places = frame.reindex(columns=names).itertuples(index=False)
        points = [repr([None if pd.isna(x) else as_text(x) for x in place]) for place in places]
        return frame.assign(point=pd.Series(points, frame.index, object))

    def _rows(self, table: str, runs: pd.DataFrame) -> pd.DataFrame:
        """Return a built-in table's rows for the final weights of these runs.

        The added column `variant` gives the settings of the measure that differ within a run.
        """
        frame = self._tables.get(table, pd.DataFrame())
        if "run" not in frame or self._guides[table]["is_users"]:
            return pd.DataFrame()
        frame = self.with_points(frame).loc[lambda rows: rows["point"].isin(runs["point"])]
        if "at" in frame and frame["at"].isna().any():
            frame = frame[frame["at"].isna()]
        variant = pd.Series("", frame.index, object)
        for name in self._guides[table]["coordinates"]:
            is_setting = name in frame and name not in ("test", "collection")
            if is_setting and frame.groupby("point")[name].nunique(dropna=False).max() > 1:
                variant += [
                    "" if pd.isna(value) else f", {setting_in_words(name, as_text(value))}"
                    for value in frame[name]
                ]
        return frame.assign(variant=variant)

    def _pooled_tests(self, rows: pd.DataFrame, column: str) -> pd.DataFrame:
        """Return each run's score on each test, with the mean for the files of one pattern.

        A run has no mean until all of the pattern's files are scored.
        """
        planned = defaultdict(set)
        for output in self._results.outputs["tests"]:
            if (where := output.coordinates)["study"] == self._study:
                planned[where.get("collection", where["test"])].add(where["test"])
        names = rows.get("collection", rows["test"]).fillna(rows["test"])
        pooled = []
        for (point, name, variant), scores in rows.groupby(["point", names, "variant"], sort=False):
            files = len(planned[name])
            test = f"mean of the {files} tests in {name}" if files > 1 else f"test {name}"
            if len(scores) == files:
                pooled.append((point, test + variant, scores[column].mean(skipna=False)))
        return pd.DataFrame(pooled, columns=["point", "test", "value"])

    def _of_tests(self, runs: pd.DataFrame) -> Iterator[Scores]:
        """Yield the scores on the study's named tests, and on those that a source provides."""
        if len(rows := self._rows("tests", runs)):
            for column, of_metric in rows.groupby("metric", sort=False):
                values = self._pooled_tests(of_metric, column)
                yield Scores(_OF_TESTS[column], values, frozenset(of_metric["source"]))
        if len(rows := self._rows("transduction", runs)):
            for (test, column), metric in _OF_TRANSDUCTION.items():
                if len(of_test := rows[rows["test"] == test]):
                    scores = _scores(metric, of_test, of_test[column])
                    yield scores._replace(sources=frozenset(of_test["source"]))

    def _of_task(self, runs: pd.DataFrame) -> Iterator[Scores]:
        """Yield the scores that may stand for the runs' task, with the most telling one first."""
        if len(rows := self._rows("whole_test_strings", runs)):
            yield _scores(_WHOLE_TEST, rows, rows["accepted"].eq(rows["legal"]).fillna(False))
        if len(rows := self._rows("language_model", runs)):
            is_exact = rows["kl"].notna().eq(rows["loss"].notna()).all()
            yield _scores(_KL, rows, rows["kl"]) if is_exact else _scores(_LOSS, rows, rows["loss"])
        column, metric = _OF_TASK.get(runs["task"].iloc[0], ("test_loss", _TEST_LOSS))
        yield _scores(metric, plain := runs.assign(variant=""), runs[column])
        if len(rows := self._rows("in_context", runs)):
            yield _scores(_KL, rows, rows["kl"])
        if len(rows := self._rows("minimal_pair_strings", runs)):
            yield _scores(_MINIMAL_PAIRS, rows, rows["right"].fillna(0))
        if runs["test_examples"].eq(0).any():
            yield _scores(_VALIDATION_LOSS, plain, runs["validation_loss"])

    def main_scores(self, runs: pd.DataFrame) -> list[Scores]:
        """Return the main scores of these runs, which share a task and have their `point`.

        Those on any tests come first. The list is never empty, even if no run has a score yet.
        """
        of_tests, of_task = list(self._of_tests(runs)), list(self._of_task(runs))
        known = [each for each in of_task if each.values["value"].notna().any()]
        return [*of_tests, *known[:1]] or of_task[:1]
