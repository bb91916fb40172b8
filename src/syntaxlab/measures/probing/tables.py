"""The table `locality`, which summarises each attention map in two scores."""

import pandas as pd

from syntaxlab.report.results import Results


def locality_score(cells: pd.DataFrame) -> float:
    """Return the attention-weighted mean distance from query to key, divided by the length.

    `cells` is one attention map, with a row for each `query` and `key` position and its `weight`.
    """
    distance = (cells["weight"] * (cells["query"] - cells["key"]).abs()).sum()
    return float(distance / (cells["query"].max() + 1) ** 2)


def sink_share(cells: pd.DataFrame) -> float:
    """Return the share of all attention that goes to the three most attended keys."""
    return float(cells.groupby("key")["weight"].sum().nlargest(3).sum() / cells["weight"].sum())


def locality(results: Results) -> pd.DataFrame:
    """Return a table with two scores for each attention map of each trained model.

    `locality` is the mean distance from query to key, as a share of the string's length.
    `sink_share` is the share of attention that goes to the three most attended keys.
    """
    maps = results.each(results["attention"], "probe", "string", "layer")
    return pd.DataFrame(
        where | {"locality": locality_score(cells), "sink_share": sink_share(cells)}
        for where, cells in maps
    )
