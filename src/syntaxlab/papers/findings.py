"""What the studies beyond the papers found."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.recognition.tables import accuracy, tradeoff
from syntaxlab.numerics.intervals import Estimate, mean, proportion
from syntaxlab.papers.wei2026 import tables as wei
from syntaxlab.report.results import Results
from syntaxlab.report.tables import curves

Rows = Iterator[tuple[str, str, float, float, float, int, str]]
COLUMNS = ["topic", "setting", "mean", "low", "high", "seeds", "study"]


def _estimate(rows: pd.DataFrame, value: str) -> Estimate:
    """Over seeds. A lone seed keeps its own interval, which is over strings."""
    if len(rows) == 1 and {"low", "high"} <= set(rows):
        return Estimate._make([*rows.iloc[0][[value, "low", "high"]], 1])
    return mean(rows[value])


def _over_seeds(results: Results, topic: str, frame: pd.DataFrame, value: str, *by: str) -> Rows:
    frame = frame.drop_duplicates([*results.keys(frame, ["study"]), *by]).dropna(subset=value)
    if frame.empty:
        return
    for (label, *values), rows in frame.groupby([results.labels(frame, by), *by], sort=False):
        named = (f"{name} = {value}" for name, value in zip(by, values, strict=True))
        yield topic, ", ".join([label, *named]), *_estimate(rows, value), rows["study"].iloc[0]


def _alignment(results: Results) -> Rows:
    shown = "model", "end tokens", "model, partial", "untrained, partial"
    table = results["alignment_controls"].loc[lambda rows: rows["predictor"].isin(shown)]
    yield from _over_seeds(results, "r with the CKY chart", table, "r", "sample", "predictor")


def _tests_tradeoff(results: Results) -> bool:
    """Whether depth, too, was tested on near misses."""
    return "unbalanced" in set(results.get("depth").get("kind", []))


def _near_misses(results: Results) -> Rows:
    topic, table = "Balanced accuracy on near misses", accuracy.near_misses(results)
    overall = table[table["kind"] == "all"]
    yield from _over_seeds(results, topic, overall, "accuracy", "shape", "length")


def _regular(results: Results) -> Rows:
    table = wei.languages(results)
    sources = (results.builtin("source", row) for row in table.to_dict("records"))
    table = table[[source in ("flat_arithmetic", "parity") for source in sources]]
    yield from _over_seeds(results, "Grid variance of regular languages", table, "variance")
    yield from _over_seeds(results, "r with the chart for regular languages", table, "r")


def _tradeoff(results: Results) -> Rows:
    topic, table = "Length and depth with one set of weights", tradeoff.tradeoff(results)
    yield from _over_seeds(results, topic, table, "accuracy", "test")
    topic = "Share rejected of the near misses that pass all three shortcuts, over strings"
    hard = tradeoff.past_shortcuts(tradeoff.verdicts(results))
    for label, rows in hard.groupby(results.labels(hard, tradeoff.AXES)):
        share, low, high, n = proportion(rows["accepted"].eq(False).to_numpy(bool))
        seeds, study = rows["run"].nunique(), rows["study"].iloc[0]
        yield topic, f"{label}, {n} strings", share, low, high, seeds, study


def _tree(results: Results) -> Rows:
    table = results["tree_alignment"].query("question == 'intact' and P == P.max()")
    table = table.drop(columns=["low", "high"]).assign(r=table["r"].abs())
    best = table.sort_values("r", ascending=False).drop_duplicates(["run", "trained", "level"])
    best = best.sort_index().sort_values(["level", "trained"]).drop(columns="channel")
    topic = "|r| with the intact constituents of an RHM, at the largest P"
    yield from _over_seeds(results, topic, best, "r", "level", "trained")
    runs = results["summary"].loc[lambda rows: rows["run"].isin(best["run"])]
    topic = "Accuracy on membership of that RHM"
    yield from _over_seeds(results, topic, runs, "test_accuracy")


def _recursive(results: Results) -> Rows:
    if "sentence_length" in (runs := results["summary"]):  # only general grammars have it
        studies = runs.dropna(subset="sentence_length")["study"]
        table = curves.learning_curves(results).loc[lambda rows: rows["study"].isin(studies)]
        topic = "Last-token loss on a recursive grammar, at the largest P"
        yield from _over_seeds(results, topic, table.query("P == P.max()"), "test_loss", "t")


def findings(results: Results) -> pd.DataFrame:
    rows: list[tuple] = []
    accuracies = _tradeoff if _tests_tradeoff(results) else _near_misses
    for topic in _alignment, accuracies, _regular, _tree, _recursive:
        with suppress(NotApplicable):
            rows += topic(results)
    return pd.DataFrame(rows, columns=COLUMNS)
