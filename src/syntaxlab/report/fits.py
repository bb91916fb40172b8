"""The table `fits`: the power laws that figures from the config fit to their series."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import InputError, NotApplicable
from syntaxlab.numerics.power_law_over_seeds import power_law_over_seeds
from syntaxlab.report.plots import LABEL, PANEL, Plot, arranged, is_numeric
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns
from syntaxlab.store import Record


def fitted(plot: Plot, rows: pd.DataFrame) -> dict[str, Any]:
    """Fit a power law to the `rows` of one series of a plot, and return it as a row of `fits`.

    Rows whose x or y is not positive have no logarithm, and are counted in `left_out`.
    """
    if not is_numeric(plot.rows[plot.x]):
        raise InputError(f"fit: a power law needs numbers, and the column {plot.x} has others.")
    x, y = (rows[name].to_numpy(float, na_value=np.nan) for name in (plot.x, plot.y))
    usable = (x > 0) & (y > 0)
    seeds = rows.loc[usable, seed_columns(rows)].dropna(axis=1)
    fit = power_law_over_seeds(x[usable], y[usable], seeds.to_numpy(np.int64).T)
    counts = {"seeds": len(seeds.drop_duplicates()) if seeds.size else 0, "points": usable.sum()}
    return fit._asdict() | counts | {"left_out": (~usable).sum()}


def fits(results: Results, plots: Mapping[str, Record]) -> pd.DataFrame:
    """Return a row for each series of each figure in `plots`, with its fitted power law.

    `plots` holds each figure's `table` and `columns`, by the figure's name.
    """
    found, reasons = [], []
    for name, asked in plots.items():
        try:
            plot = arranged(results, asked["table"], asked["columns"])
        except NotApplicable as reason:
            reasons.append(str(reason))
            continue
        shown = dict.fromkeys(filter(None, ["study", "source", "model", plot.hue, plot.panel]))
        for (panel, label), rows in plot.rows.groupby([PANEL, LABEL], sort=False):
            where = {"figure": name, **{key: asked["columns"][key] for key in "xy"}}
            shared = {n: rows[n].iloc[0] for n in shown if n in rows and rows[n].nunique() == 1}
            found.append(where | {"panel": panel, "series": label} | shared | fitted(plot, rows))
    if not found:
        raise NotApplicable(reasons[0])
    table = pd.DataFrame(found)
    of_fit = list(found[0])[list(found[0]).index("exponent") :]
    return table[[*table.columns.drop(of_fit), *of_fit]]
