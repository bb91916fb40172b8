"""The figure `readings`: the verdict on each claim under each reading of the paper."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from syntaxlab.papers.rules import INCONCLUSIVE, NOT_REPRODUCED, REPRODUCED
from syntaxlab.papers.wei2026 import readings as table
from syntaxlab.report.figures.style import (
    Captioned,
    literal,
)
from syntaxlab.report.results import Results

_FILLS = {REPRODUCED: "#8ec4e8", NOT_REPRODUCED: "#f6b98c", INCONCLUSIVE: "#dddddd"}


def draw(rows: pd.DataFrame) -> Captioned:
    """Draw a matrix of verdicts: a row for each claim, and a column for each reading of a paper.

    A reading is a choice of values for the settings that the paper does not specify. `rows` is the
    table `readings`, which has a row for each claim, reading and seed.
    """
    claims = list(dict.fromkeys(rows["claim"]))
    by_reading = rows.groupby("reading", sort=False)
    order = by_reading.agg(decides=("decides", "sum"), claims=("claim", "nunique"))
    readings = list(order.sort_values(["decides", "claims"], ascending=False, kind="stable").index)
    figure = Figure((5.4 + 0.42 * len(readings), 2.4 + 0.185 * len(claims)), layout="constrained")
    ax = figure.subplots()
    for (claim, reading), seeds in rows.groupby(["claim", "reading"]):
        x, y = readings.index(reading), claims.index(claim)
        fill = _FILLS[seeds["verdict"].iloc[0]]
        ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=fill, edgecolor="white"))
        count = f"{seeds['holds'].sum()}/{len(seeds)}"
        weight = "bold" if seeds["decides"].any() else "normal"
        ax.text(x, y, count, ha="center", va="center_baseline", fontsize=7.5, weight=weight)
    ax.set(xlim=(-0.5, len(readings) - 0.5), ylim=(len(claims) - 0.5, -0.5), axisbelow=True)
    ax.set_yticks(range(len(claims)), claims, fontsize=8)
    ax.xaxis.tick_top()
    names = [literal(name).replace(", ", ",\n") for name in readings]
    slant: dict[str, Any] = {
        "rotation": 60,
        "ha": "left",
        "va": "center",
        "rotation_mode": "anchor",
    }
    ax.set_xticks(range(len(readings)), names, fontsize=8, **slant)
    ax.tick_params(length=0)
    ax.grid(axis="y", color="#eeeeee")
    ax.spines[:].set_visible(False)
    keys = [Patch(facecolor=fill, label=verdict) for verdict, fill in _FILLS.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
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
