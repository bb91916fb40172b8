"""The table `parsing`: each run's accuracy on flat, deep, nested and rearranged strings."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from syntaxlab.measures.recognition.tables.accuracy import TEST_NEGATIVES, summarise
from syntaxlab.report.results import Results
from syntaxlab.store.columns import OF_MEASURE
from syntaxlab.tasks.membership.mixture import REARRANGED

#: The settings that a test's name gives, and the other settings of the two measures.
_AXES = "length", "shape", "depth", "inputs"
_OPTIONS = TEST_NEGATIVES, "extra", "convergence", "shortcuts"


def _tests(results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield (test's name, results on each string) for each trained model and test of nesting.

    A name gives the type of string and the number of tokens in the legal ones, such as "depth 3,
    19" or "flat, 11". The exception is "rearranged", a test that pools all lengths, and whose
    illegal strings are legal ones with their tokens reordered.
    """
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
    """Return a table row with one trained model's settings and scores on the named test.

    `strings` holds its result on each string of that test.
    """
    where = strings.iloc[0][results.keys(strings, set(_AXES) - {"inputs"})].to_dict()
    kinds = strings.loc[~strings["legal"], "kind"].value_counts().sort_index()
    negatives = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    return {**where, "test": test, "negative_counts": negatives, **summarise(strings)}


def _full_test_names(table: pd.DataFrame) -> pd.Series:
    """Return each row's test name, with settings appended where different tests share a name."""
    names = table["test"]
    for column in table.columns.intersection(["inputs", *_OPTIONS]):
        differs = table.groupby(["study", "source", names])[column].transform("nunique") > 1
        setting = f", {column.removeprefix(OF_MEASURE)} = " + table[column].astype(str)
        names = names.mask(differs, names + setting)
    return names


def parsing(results: Results) -> pd.DataFrame:
    """Return a table of each trained recogniser's accuracy on tests of nested structure.

    The tests use strings of a set nesting depth, the least nested strings ("flat"), and strings
    drawn with the grammar's probabilities ("nested"). A further test, "rearranged", has illegal
    strings that pass all checks of length, token counts and bigrams. The column `recipe` names the
    model and its training settings.
    """
    table = pd.DataFrame(_row(results, *test) for test in _tests(results))
    panels = table.groupby(["study", "source"])
    recipes = pd.concat(results.labels(rows, [*_AXES, *_OPTIONS]) for _, rows in panels)
    return table.assign(test=_full_test_names(table), recipe=recipes)
