"""Each run on flat, deep, nested and rearranged strings."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from syntaxlab.measures.recognition.tables.accuracy import summarise
from syntaxlab.report.results import Results
from syntaxlab.tasks.membership.mixture import REARRANGED

_AXES = "length", "shape", "depth", "inputs"


def _tests(results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    """A test is named by its members' length, which may not be the one asked for."""
    near = results["near_misses"]
    for strings in results.get("depth"), near.sort_values("shape", kind="stable"):
        for where, rows in results.each(strings) if len(strings) else ():
            shape = where["shape"] if "shape" in where else f"depth {where['depth']}"
            yield f"{shape}, {rows['tokens'].iloc[rows['legal'].argmax()]}", rows
    hard = near[(near["legal"] | near["kind"].isin(REARRANGED)) & (near["shape"] == "nested")]
    for _, rows in results.each(hard, without=_AXES):
        if rows["legal"].nunique() == 2:
            yield "rearranged", rows


def _row(results: Results, test: str, strings: pd.DataFrame) -> dict[str, Any]:
    where = strings.iloc[0][results.keys(strings, _AXES)].to_dict()
    kinds = strings.loc[~strings["legal"], "kind"].value_counts().sort_index()
    negatives = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    return {**where, "test": test, "negative_counts": negatives, **summarise(strings)}


def parsing(results: Results) -> pd.DataFrame:
    """`rearranged` pools the nested tests' members with those negatives that no shortcut tells."""
    table = pd.DataFrame(_row(results, *test) for test in _tests(results))
    panels = table.groupby(["study", "source"])
    return table.assign(recipe=pd.concat(results.labels(rows) for _, rows in panels))
