"""What the studies beyond the papers found."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.intervals import mean
from syntaxlab.report.results import Results
from syntaxlab.report.tables import accuracy, curves, wei

TARGETS = {"Flat": 0.99, "Depth": 0.95, "Nested": 0.85}
Rows = Iterator[dict[str, Any]]


def tradeoff(results: Results) -> pd.DataFrame:
    """Each run's longest flat, deepest mixed and longest nested strings, against the targets."""
    near, deep = (
        accuracy.near_misses(results).query("kind == 'all'"),
        accuracy.depth(results).query("inputs == 'mixed'"),
    )
    tests = {
        "Flat": near[near["shape"] == "flat"],
        "Depth": deep,
        "Nested": near[near["shape"] == "nested"],
    }
    parts = []
    for name, rows in tests.items():
        axis = "depth" if name == "Depth" else "length"
        rows = rows[rows[axis] == rows[axis].max()]
        title = (
            f"Depth {rows[axis].max()}" if name == "Depth" else f"{name}, {rows[axis].max()} tokens"
        )
        parts.append(
            rows.assign(test=title, target=TARGETS[name], met=rows["accuracy"] >= TARGETS[name])
        )
    columns = [
        "test",
        "accuracy",
        "low",
        "high",
        "strings",
        "legal_accuracy",
        "illegal_accuracy",
        "baseline_by_bigrams",
        "target",
        "met",
    ]
    table = pd.concat(parts).drop_duplicates(["run", "test"]).reset_index(drop=True)
    return table[[*results.keys(table, ["length", "shape", "depth", "inputs"]), *columns]]


def _over_seeds(
    results: Results,
    topic: str,
    frame: pd.DataFrame,
    value: str,
    by: list[str],
    without: tuple[str, ...] = (),
) -> Rows:
    frame = frame.drop_duplicates([*results.keys(frame, ["study"]), *by]).dropna(subset=value)
    if frame.empty:
        return
    for (label, *_), rows in frame.groupby(
        [results.labels(frame, [*by, *without]), *by], sort=False
    ):
        setting = ", ".join([label, *(f"{name} = {rows[name].iloc[0]}" for name in by)])
        estimate = mean(rows[value])
        yield {
            "topic": topic,
            "setting": setting,
            "mean": estimate.value,
            "low": estimate.low,
            "high": estimate.high,
            "seeds": estimate.n,
        }


def _alignment(results: Results) -> Rows:
    table = results["alignment_controls"].query(
        "predictor in ('model', 'end tokens', 'model, partial', 'untrained, partial')"
    )
    yield from _over_seeds(results, "r with the CKY chart", table, "r", ["sample", "predictor"])


def _near_misses(results: Results) -> Rows:
    table = accuracy.near_misses(results).query("kind == 'all'")
    yield from _over_seeds(
        results, "Balanced accuracy on near misses", table, "accuracy", ["shape", "length"]
    )


def _regular(results: Results) -> Rows:
    table = wei.languages(results).query("source in ('flat_arithmetic', 'parity')")
    yield from _over_seeds(results, "Grid variance of regular languages", table, "variance", [])
    yield from _over_seeds(results, "r with the chart for regular languages", table, "r", [])


def _tradeoff(results: Results) -> Rows:
    if "unbalanced" in set(results["depth"]["kind"]):
        yield from _over_seeds(
            results,
            "Length and depth with one set of weights",
            tradeoff(results),
            "accuracy",
            ["test"],
        )


def _tree(results: Results) -> Rows:
    table = (
        results["tree_alignment"]
        .query("question == 'intact' and P == P.max()")
        .assign(r=lambda rows: rows["r"].abs())
    )
    best = (
        table.sort_values("r", ascending=False)
        .drop_duplicates(["run", "trained", "level"])
        .sort_index()
    )
    topic = "|r| with the intact constituents of an RHM, at the largest P"
    yield from _over_seeds(
        results, topic, best.sort_values(["level", "trained"]), "r", ["level", "trained"]
    )


def _recursive(results: Results) -> Rows:
    if "sentence_length" in (runs := results["summary"]):  # only general grammars have it
        studies = runs.dropna(subset="sentence_length")["study"]
        table = curves.learning_curves(results)
        table = table[table["study"].isin(studies)]
        topic = "Last-token loss on a recursive grammar, at the largest P"
        yield from _over_seeds(
            results, topic, table[table["P"] == table["P"].max()], "test_loss", ["t"]
        )


def findings(results: Results) -> pd.DataFrame:
    """Means over seeds, with t intervals."""
    rows: list[dict[str, Any]] = []
    for topic in _alignment, _near_misses, _regular, _tradeoff, _tree, _recursive:
        with suppress(NotApplicable):
            rows += topic(results)
    return pd.DataFrame(rows, columns=["topic", "setting", "mean", "low", "high", "seeds"])
