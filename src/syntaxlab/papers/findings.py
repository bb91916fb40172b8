"""The table `findings`: means over seeds of the controls and the studies beyond the papers."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.language_model import tables as language_model
from syntaxlab.measures.recognition.tables import accuracy
from syntaxlab.numerics.intervals import Estimate, mean
from syntaxlab.papers.wei2026 import tables as wei
from syntaxlab.report.results import Results
from syntaxlab.report.tables import curves
from syntaxlab.report.tables.curves import largest_sample

Rows = Iterator[tuple[str, str, float, float, float, int, str]]
#: The regular languages that serve as controls for the context-free ones of Wei 2026.
REGULAR_CONTROLS = "flat_arithmetic", "parity"
COLUMNS = ["topic", "setting", "mean", "low", "high", "seeds", "study"]


def _estimate(rows: pd.DataFrame, value: str) -> Estimate:
    """Return the mean of `value` over seeds. A single seed keeps its own interval over strings."""
    if len(rows) == 1 and {"low", "high"} <= set(rows):
        return Estimate._make([*rows.iloc[0][[value, "low", "high"]], 1])
    return mean(rows[value])


def _over_seeds(results: Results, topic: str, frame: pd.DataFrame, value: str, *by: str) -> Rows:
    """Yield the mean of `value` over seeds, for each condition and each value of the
    columns `by`.
    """
    if (frame := frame.dropna(subset=value)).empty:
        return
    frame = results.without_repeats(frame)
    for (label, *values), rows in frame.groupby([results.labels(frame, by), *by], sort=False):
        named = (f"{name} = {value}" for name, value in zip(by, values, strict=True))
        yield topic, ", ".join([label, *named]), *_estimate(rows, value), rows["study"].iloc[0]


def _alignment(results: Results) -> Rows:
    """Yield the grid's correlation with the CKY chart, and that of its main controls."""
    shown = "model", "end tokens", "model, partial", "untrained, partial"
    table = results["alignment_controls"].loc[lambda rows: rows["predictor"].isin(shown)]
    yield from _over_seeds(results, "r with the CKY chart", table, "r", "sample", "predictor")


def _near_misses(results: Results) -> Rows:
    """Yield the accuracy on near misses, and the share rejected of those that pass
    all baselines.
    """
    topic, table = "Balanced accuracy on near misses", accuracy.near_misses(results)
    overall = table[table["kind"] == "all"]
    yield from _over_seeds(results, topic, overall, "accuracy", "shape", "length")
    strings = accuracy.with_baselines(results["near_misses"])
    if len(hard := strings[strings["together"] & ~strings["legal"]]):
        topic = "Share rejected of the near misses that pass all three baselines"
        table = accuracy.by_length(results, hard)
        yield from _over_seeds(results, topic, table, "accuracy", "shape", "length")


def _depth(results: Results) -> Rows:
    """Yield the accuracy at the greatest depth that each study tested."""
    table = accuracy.depth(results)
    deepest = table[table["depth"] == table.groupby(["study", "source"])["depth"].transform("max")]
    topic = "Balanced accuracy at the greatest depth tested"
    yield from _over_seeds(results, topic, deepest, "accuracy", "inputs", "depth")


def _minimal_pairs(results: Results) -> Rows:
    """Yield the accuracy on each of the commonest kinds of minimal pair, at the largest P."""
    kinds = largest_sample(results, language_model.pairs_by_kind(results))
    table = language_model.commonest_kinds(kinds)
    topic = f"Accuracy on each kind of minimal pair, where chance is {language_model.CHANCE}"
    yield from _over_seeds(results, topic, table, "accuracy", "kind")


def _regular(results: Results) -> Rows:
    """Yield the grid's variance and its correlation with the chart, for the regular controls."""
    table = wei.languages(results)
    sources = (results.builtin("source", row) for row in table.to_dict("records"))
    table = table[[source in REGULAR_CONTROLS for source in sources]]
    yield from _over_seeds(results, "Grid variance of regular languages", table, "variance")
    yield from _over_seeds(results, "r with the chart for regular languages", table, "r")


def _tree(results: Results) -> Rows:
    """Yield the better channel's correlation with an RHM's tree at each level, and the accuracy."""
    table = largest_sample(results, results["tree_alignment"]).query("question == 'intact'")
    table = table.drop(columns=["low", "high"]).assign(r=table["r"].abs())
    each_run = [*results.keys(table), "trained", "level"]
    best = table.sort_values("r", ascending=False).drop_duplicates(each_run)
    best = best.sort_index().sort_values(["level", "trained"]).drop(columns="channel")
    topic = "|r| with the intact constituents of an RHM, at the largest P"
    yield from _over_seeds(results, topic, best, "r", "level", "trained")
    runs = results["summary"].loc[lambda rows: rows["run"].isin(best["run"])]
    topic = "Accuracy on membership of that RHM"
    yield from _over_seeds(results, topic, runs, "test_accuracy")


def _recursive(results: Results) -> Rows:
    """Yield the last-token loss on a general grammar for each context, at the largest P."""
    if "sentence_length" in (
        runs := results["summary"]
    ):  # a setting of general grammars, not the RHM
        studies = runs.dropna(subset="sentence_length")["study"]
        table = largest_sample(results, curves.learning_curves(results))
        table = table[table["study"].isin(studies)]
        topic = "Last-token loss on a recursive grammar, at the largest P"
        yield from _over_seeds(results, topic, table, "test_loss", "t")


def findings(results: Results) -> pd.DataFrame:
    """Return a row for each finding and condition, with its mean over seeds and its interval."""
    topics = {
        _alignment: ["alignment_controls"],
        _near_misses: ["near_misses"],
        _depth: ["depth"],
        _minimal_pairs: ["minimal_pairs"],
        _regular: ["variance", "alignment"],
        _tree: ["tree_alignment"],
        _recursive: ["bayes_floor"],
    }
    rows: list[tuple] = []
    for topic, measures in topics.items():
        with suppress(NotApplicable):
            rows += topic(results.of_measures(*measures))
    return pd.DataFrame(rows, columns=COLUMNS)
