"""One set of weights for both length and depth: each run on three tests, against their targets."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.measures.recognition.tables.accuracy import SHORTCUTS, summarise
from syntaxlab.report.results import Results

#: Each holds at the greatest length or depth tested.
TARGETS = {"flat": 0.99, "depth": 0.95, "nested": 0.85}
AXES = ["length", "shape", "depth", "inputs"]


def verdicts(results: Results) -> pd.DataFrame:
    """The verdicts on single strings, each with its `test` and any `target`."""
    near, deep = results["near_misses"], results["depth"].query("inputs == 'mixed'")
    kinds = {
        "flat": (near[near["shape"] == "flat"], "length", "Flat, {} tokens"),
        "depth": (deep, "depth", "Depth {}"),
        "nested": (near[near["shape"] == "nested"], "length", "Nested, {} tokens"),
    }
    parts = []
    for kind, (strings, axis, title) in kinds.items():
        for size, rows in strings.groupby(axis):
            target = TARGETS[kind] if size == strings[axis].max() else np.nan
            first_study = rows.groupby("run")["study"].transform("first")  # others may repeat it
            named = rows[rows["study"] == first_study].assign(test=title.format(size))
            parts.append(named.assign(target=target))
    return pd.concat(parts, ignore_index=True)


def past_shortcuts(strings: pd.DataFrame) -> pd.DataFrame:
    """The illegal strings that all three shortcuts accept."""
    return strings[~strings["legal"] & strings[list(SHORTCUTS)].all(axis=1)]


def _rows(results: Results) -> Iterator[dict[str, Any]]:
    for where, strings in results.each(verdicts(results), "test", "target", without=AXES):
        scores, hard = summarise(strings), past_shortcuts(strings)
        yield {
            **where,
            **scores,
            "met": scores["accuracy"] >= where["target"],
            "past_shortcuts": len(hard),
            "past_shortcuts_rejected": int(hard["accepted"].eq(False).sum()),
        }


def tradeoff(results: Results) -> pd.DataFrame:
    return pd.DataFrame(_rows(results))
