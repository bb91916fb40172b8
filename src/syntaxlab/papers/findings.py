"""The table `findings`: means over seeds of the controls and the studies beyond the papers."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.grid.tables import start_alignment
from syntaxlab.measures.language_model import tables as language_model
from syntaxlab.measures.recognition.tables import accuracy
from syntaxlab.numerics.intervals import Estimate, mean, mean_over_seeds, wilson
from syntaxlab.papers.wei2026 import tables as wei
from syntaxlab.report.results import Results
from syntaxlab.report.tables import curves
from syntaxlab.report.tables.curves import largest_sample

Rows = Iterator[tuple[str, str, float, float, float, int, str]]
#: The regular languages that serve as controls for the context-free ones of Wei 2026.
REGULAR_CONTROLS = "flat_arithmetic", "parity"
#: The least and the greatest value of each quantity. An interval is cut off at these.
_RANGES = {"r": (-1, 1), "|r|": (0, 1), "accuracy": (0, 1), "variance": (0, np.inf)}
COLUMNS = ["topic", "setting", "mean", "low", "high", "seeds", "study"]


def _estimate(rows: pd.DataFrame, value: str) -> Estimate:
    """Return the mean of the column `value`, given one row for each seed, and the number of seeds.

    Its 95% interval covers strings as well as seeds, wherever the rows give their own intervals.
    """
    if {"low", "high"} <= set(rows):
        count = next((name for name in ("strings", "pairs") if name in rows), None)
        columns = rows[value], rows["low"], rows["high"], rows[count] if count else [1] * len(rows)
        pooled = mean_over_seeds(list(map(Estimate, *columns)), value == "accuracy" and bool(count))
    else:
        pooled = mean(rows[value])
    least, most = _RANGES.get(value, (-np.inf, np.inf))
    return Estimate(pooled.value, max(pooled.low, least), min(pooled.high, most), len(rows))


def _absolute(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with a column `|r|`, and with its interval in place of that of `r`."""
    low, high = rows["low"], rows["high"]
    nearest, furthest = np.maximum(low, -high).clip(lower=0), np.maximum(-low, high)
    return rows.assign(**{"|r|": rows["r"].abs()}, low=nearest, high=furthest)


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
    Only a trained channel 0 is supervised. Any other is as likely to take either sign, so its
    absolute value is averaged.
    """
    shown = "model", "end tokens", "model, partial", "untrained, partial"
    table = results["alignment_controls"].loc[lambda rows: rows["predictor"].isin(shown)]
    other_channel = table["predictor"].str.startswith("model") & (table["channel"] != 0)
    unsigned = other_channel | table["predictor"].str.startswith("untrained")
    for name, rows in ("r", table[~unsigned]), ("|r|", _absolute(table[unsigned])):
        by = "channel", "sample", "predictor"
        yield from _over_seeds(results, f"{name} with the CKY chart", rows, name, *by)


def _stripes(results: Results) -> Rows:
    """Yield summary rows for how closely an NCA's channel 0 follows stripes by row parity."""
    if "r_with_stripes" in (table := start_alignment(results)):
        table = table.assign(**{"|r|": table["r_with_stripes"].abs()})
        # The interval is that of another correlation, and the example string plays no part here.
        table = table.drop(columns=["low", "high", "example"], errors="ignore")
        yield from _over_seeds(results, "|r| with stripes by row parity", table, "|r|")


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
    for value, name in ("variance", "Grid variance of"), ("r", "r with the chart for"):
        bounded = table.rename(columns={f"{value}_low": "low", f"{value}_high": "high"})
        yield from _over_seeds(results, f"{name} regular languages", bounded, value)


def _tree(results: Results) -> Rows:
    """Yield summary rows for how well an NCA's cells track a Random Hierarchy Model's tree.

    Each channel of the neural cellular automaton (NCA) is correlated with whether a constituent
    still parses after the string is corrupted. A row gives the largest absolute correlation over
    channels, for one level of the tree. Further rows give the same models' test accuracy. Only the
    models with the largest training set are included.
    """
    table = largest_sample(results, results["tree_alignment"]).query("question == 'intact'")
    table = table.drop(columns=["low", "high"]).assign(**{"|r|": table["r"].abs()})
    each_run = [*results.keys(table), "trained", "level"]
    best = table.sort_values("|r|", ascending=False).drop_duplicates(each_run)
    best = best.sort_index().sort_values(["level", "trained"]).drop(columns="channel")
    topic = "|r| with the intact constituents of an RHM, at the largest P"
    yield from _over_seeds(results, topic, best, "|r|", "level", "trained")
    runs = results["summary"].loc[lambda rows: rows["run"].isin(best["run"])]
    scores = map(wilson, runs["test_accuracy"], runs["test_examples"])
    columns = pd.DataFrame(scores, runs.index, ["accuracy", "low", "high", "strings"])
    topic = "Accuracy on membership of that RHM"
    yield from _over_seeds(results, topic, runs.assign(**columns), "accuracy")


def _recursive(results: Results) -> Rows:
    """Yield summary rows for the loss on the last token of a recursive grammar's strings.

    There is a row for each context length, from the models with the largest training set.
    """
    runs = results["summary"]
    if "sentence_length" in runs:  # a setting of general grammars, not the RHM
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
        _stripes: ["alignment"],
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
