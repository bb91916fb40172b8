"""Draw the exact floor under a loss curve."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.report.figures.context import notice
from syntaxlab.report.figures.series import Series, identify, over_seeds
from syntaxlab.report.tables.floors import FLOOR

_LABEL = "exact floor"


def draw_floors(ax: Axes, series: list[Series], x: str) -> None:
    """Draw the column `floor` of each series against `x`, as a dashed line.

    A floor that several series share is drawn once. If they all do it is black, and otherwise each
    has the colour of its series.
    """
    floors: dict[object, tuple[Series, pd.Series, bool]] = {}
    for each in series:
        rows = each.rows if each.rows[x].notna().any() else each.rows.assign(**{x: 0})
        curve = over_seeds(rows, x, FLOOR)["mean"].dropna()
        if len(curve):
            is_level = curve.round(9).nunique() == 1
            key = round(curve.iloc[0], 9) if is_level else tuple(curve.round(9).items())
            floors.setdefault(key, (each, curve, is_level))
    for each, curve, is_level in floors.values():
        look: dict[str, Any] = {"color": each.colour if len(floors) > 1 else "black"}
        look |= {"linestyle": "--", "linewidth": 0.9}
        line = ax.axhline(curve.iloc[0], **look) if is_level else ax.plot(curve, **look)[0]
        identify(line, each.rows, f"{_LABEL}: {each.label}" if len(floors) > 1 else _LABEL)
    if floors:
        ax.plot([], "--", color="black", linewidth=0.9, label=_LABEL)
        notice(
            "The exact floor (dashed) is the least loss that any model can expect. It is computed "
            "from the grammar, so a loss on a finite sample may fall a little below it."
        )
