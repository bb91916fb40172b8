"""The table `locality`, which summarises each attention map in two scores."""

import pandas as pd

from syntaxlab.report.results import Results


def locality_score(cells: pd.DataFrame) -> float:
    """The attention-weighted mean distance from query to key, over the length."""
    distance = (cells["weight"] * (cells["query"] - cells["key"]).abs()).sum()
    return float(distance / (cells["query"].max() + 1) ** 2)


def sink_share(cells: pd.DataFrame) -> float:
    """The share of all attention that goes to the three keys which get the most."""
    return float(cells.groupby("key")["weight"].sum().nlargest(3).sum() / cells["weight"].sum())


def locality(results: Results) -> pd.DataFrame:
    maps = results.each(results["attention"], "probe", "string", "layer")
    return pd.DataFrame(
        where | {"locality": locality_score(cells), "sink_share": sink_share(cells)}
        for where, cells in maps
    )
