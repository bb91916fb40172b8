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
    """Return the mean of the column `value`, with its 95% interval, given one row for each seed.

    If there is only one row, and it has columns `low` and `high`, those give the interval.
    """
    if len(rows) == 1 and {"low", "high"} <= set(rows):
        return Estimate._make([*rows.iloc[0][[value, "low", "high"]], 1])
    return mean(rows[value])


def _over_seeds(results: Results, topic: str, frame: pd.DataFrame, value: str, *by: str) -> Rows:
    """Yield rows of the table `findings`, each with a mean over seeds of the column `value`.

    There is a row for each experimental condition in `frame` and each combination of values of the
    columns `by`. Every row is labelled with `topic`.
    """
    if (frame := frame.dropna(subset=value)).empty:
        return
    frame = results.without_repeats(frame)
    for (label, *values), rows in frame.groupby([results.labels(frame, by), *by], sort=False):
        named = (f"{name} = {value}" for name, value in zip(by, values, strict=True))
        yield topic, ", ".join([label, *named]), *_estimate(rows, value), rows["study"].iloc[0]


def _alignment(results: Results) -> Rows:
    """Yield summary rows for the correlation between an NCA's cell states and the CKY chart.

    The controls are a predictor that sees only a span's first and last tokens, and the partial
    correlations of the trained and an untrained NCA, given those tokens and the span's length.
    """
    shown = "model", "end tokens", "model, partial", "untrained, partial"
    table = results["alignment_controls"].loc[lambda rows: rows["predictor"].isin(shown)]
    yield from _over_seeds(results, "r with the CKY chart", table, "r", "sample", "predictor")


def _near_misses(results: Results) -> Rows:
    """Yield summary rows for accuracy on near misses (illegal strings that are almost legal).

    Further rows give the share that the model rejects among the hardest near misses: those that
    pass all three simple checks, of length, token counts and bigrams.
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
    """Yield summary rows for the accuracy at the greatest nesting depth that each study tested."""
    table = accuracy.depth(results)
    deepest = table[table["depth"] == table.groupby(["study", "source"])["depth"].transform("max")]
    topic = "Balanced accuracy at the greatest depth tested"
    yield from _over_seeds(results, topic, deepest, "accuracy", "inputs", "depth")


def _minimal_pairs(results: Results) -> Rows:
    """Yield summary rows for language models' accuracy on minimal pairs, by kind of pair.

    A minimal pair is a grammatical sentence and a slightly altered, ungrammatical one. Only the
    commonest kinds of pair, and the models with the largest training set, are included.
    """
    kinds = largest_sample(results, language_model.pairs_by_kind(results))
    table = language_model.commonest_kinds(kinds)
    topic = f"Accuracy on each kind of minimal pair, where chance is {language_model.CHANCE}"
    yield from _over_seeds(results, topic, table, "accuracy", "kind")


def _regular(results: Results) -> Rows:
    """Yield summary rows for NCAs trained on regular languages, which serve as controls.

    They give the variance of the NCA's final cell states, and those states' correlation with the
    CKY chart.
    """
    table = wei.languages(results)
    sources = (results.builtin("source", row) for row in table.to_dict("records"))
    table = table[[source in REGULAR_CONTROLS for source in sources]]
    yield from _over_seeds(results, "Grid variance of regular languages", table, "variance")
    yield from _over_seeds(results, "r with the chart for regular languages", table, "r")


def _tree(results: Results) -> Rows:
    """Yield summary rows for how well an NCA's cells track a Random Hierarchy Model's tree.

    Each channel of the neural cellular automaton (NCA) is correlated with whether a constituent
    still parses after the string is corrupted. A row gives the largest absolute correlation over
    channels, for one level of the tree. Further rows give the same models' test accuracy. Only the
    models with the largest training set are included.
    """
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
    """Yield summary rows for the loss on the last token of a recursive grammar's strings.

    There is a row for each context length, from the models with the largest training set.
    """
    if "sentence_length" in (
        runs := results["summary"]
    ):  # a setting of general grammars, not the RHM
        studies = runs.dropna(subset="sentence_length")["study"]
        table = largest_sample(results, curves.learning_curves(results))
        table = table[table["study"].isin(studies)]
        topic = "Last-token loss on a recursive grammar, at the largest P"
        yield from _over_seeds(results, topic, table, "test_loss", "t")


def findings(results: Results) -> pd.DataFrame:
    """Return a summary table of the control experiments and of the studies that extend the papers.

    A row gives one quantity (`topic`) in one experimental condition (`setting`), as a mean over
    seeds with its 95% interval.
    """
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
