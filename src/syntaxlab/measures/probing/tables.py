"""The table `locality`, which summarises each attention map in two scores."""

import pandas as pd

from syntaxlab.report.results import Results


def locality_score(cells: pd.DataFrame) -> float:
    """Return the attention-weighted mean distance from query to key, divided by the length."""
    distance = (cells["weight"] * (cells["query"] - cells["key"]).abs()).sum()
    return float(distance / (cells["query"].max() + 1) ** 2)


def sink_share(cells: pd.DataFrame) -> float:
    """Return the share of all attention that goes to the three most attended keys."""
    return float(cells.groupby("key")["weight"].sum().nlargest(3).sum() / cells["weight"].sum())


def locality(results: Results) -> pd.DataFrame:
    """Return the locality score and the sink share of each run's attention maps."""
    maps = results.each(results["attention"], "probe", "string", "layer")
    return pd.DataFrame(
        where | {"locality": locality_score(cells), "sink_share": sink_share(cells)}
        for where, cells in maps
    )
