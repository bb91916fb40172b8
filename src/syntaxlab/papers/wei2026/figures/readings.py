"""The figure `readings`: the verdict on each claim under each reading of the paper."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from syntaxlab.papers.rules import INCONCLUSIVE, NOT_REPRODUCED, REPRODUCED
from syntaxlab.papers.wei2026 import readings as table
from syntaxlab.report.figures.context import current
from syntaxlab.report.figures.layout import legend, longest_name, panels
from syntaxlab.report.figures.numbers import describe, name_columns
from syntaxlab.report.figures.style import (
    Captioned,
    literal,
)
from syntaxlab.report.labels import in_legend
from syntaxlab.report.results import Results

_FILLS = {REPRODUCED: "#8ec4e8", NOT_REPRODUCED: "#f6b98c", INCONCLUSIVE: "#dddddd"}
#: The inches that a column needs, and that a line of a claim's text needs.
_COLUMN, _LINE = 0.38, 0.125


def _in_words(reading: str) -> str:
    """Return a reading such as 'max_depth = null' in words, with a line for each setting."""
    parts = (part.partition(" = ") for part in reading.split(", "))
    words = (
        f"{in_legend(name)}{equals}{value.replace('null', 'none')}" for name, equals, value in parts
    )
    return literal(",\n".join(words))


def _draw_matrix(ax: Axes, rows: pd.DataFrame, readings: list[str]) -> None:
    """Draw a cell for each claim in `rows` under each of these readings."""
    claims = list(rows["claim"].unique())
    cells = rows.groupby(["claim", "reading"]).agg(
        holds=("holds", "sum"),
        tried=("holds", "size"),
        verdict=("verdict", "first"),
        decides=("decides", "any"),
    )
    cells = cells.reindex(pd.MultiIndex.from_product([claims, readings]))
    codes = cells["verdict"].map({verdict: k for k, verdict in enumerate(_FILLS)}).to_numpy(float)
    edges = (np.arange(len(each) + 1) - 0.5 for each in (readings, claims))
    look: dict[str, Any] = {"cmap": ListedColormap([*_FILLS.values()]), "vmin": -0.5, "vmax": 2.5}
    mesh = ax.pcolormesh(*edges, codes.reshape(len(claims), -1), edgecolors="white", **look)
    describe(mesh, value=cells["holds"], seeds_tried=cells["tried"], verdict=cells["verdict"])
    name_columns(ax, x="Reading", y="Claim", value="Seeds in which it holds")
    for cell in cells.dropna().itertuples():
        x, y = readings.index(cell.Index[1]), claims.index(cell.Index[0])
        weight, count = "bold" if cell.decides else "normal", f"{cell.holds:.0f}/{cell.tried:.0f}"
        ax.text(x, y, count, ha="center", va="center_baseline", size="small", weight=weight)
    ax.invert_yaxis()
    ax.set_yticks(range(len(claims)), map(literal, claims))
    ax.xaxis.tick_top()
    ax.set_xticks(range(len(readings)), map(_in_words, readings), rotation=90)
    ax.tick_params(length=0)
    ax.grid(axis="y", color="#eeeeee")
    ax.spines[:].set_visible(False)


def draw(rows: pd.DataFrame) -> Captioned:
    """Draw a matrix of verdicts: a row for each claim, and a column for each reading of a paper.

    A reading is a choice of values for the settings that the paper does not specify. `rows` is the
    table `readings`, which has a row for each claim, reading and seed. If the readings do not fit
    side by side, the rest continue in further panels.
    """
    by_reading = rows.groupby("reading", sort=False)
    order = by_reading.agg(decides=("decides", "sum"), claims=("claim", "nunique"))
    readings = list(order.sort_values(["decides", "claims"], ascending=False, kind="stable").index)
    width = current().width
    across = max(1, int(max(width - 4.5, 0.45 * width) / _COLUMN)) if width else len(readings)
    groups = [readings[k : k + across] for k in range(0, len(readings), across)]
    parts = [rows[rows["reading"].isin(group)] for group in groups]
    counts = [part["claim"].nunique() for part in parts]
    lines = math.ceil(rows["claim"].str.len().max() / longest_name())
    size = 4.6 + 0.45 * len(readings), 0.8 + _LINE * (lines + 0.4) * float(np.mean(counts))
    figure, axes = panels(len(parts), 1, size, height_ratios=counts)
    for ax, part, group in zip(axes, parts, groups, strict=True):
        _draw_matrix(ax, part, group)
    legend(figure, entries={verdict: Patch(facecolor=fill) for verdict, fill in _FILLS.items()})
    return Captioned(
        figure,
        "Each claim of Wei 2026 as written (“primary”), and under other readings. A cell counts "
        "the seeds in which the claim holds, and its colour is the verdict. Bold "
        "cells decide the claim. A blank one was not tried, or that choice cannot affect it.",
    )


def readings(results: Results) -> Captioned:
    """Draw whether each claim of Wei 2026 is reproduced under each reading of the paper tried.

    A reading is a choice of values for the settings that the paper does not specify.
    """
    return draw(table.readings(results))
