"""The figure `mechanism`: what can be decoded from a grid, and which cells carry its verdict."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from syntaxlab.report.figures.panels import panel_legend, titled_panels
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    accuracy_axis,
    dots,
    mean_and_range,
    panels,
    series_by,
    shades,
)
from syntaxlab.report.results import Results


def _decoding(ax: Axes, rows: pd.DataFrame) -> None:
    for each in series_by(rows, rows["features"]):
        dots(ax, each, "target", list(rows["target"].unique()), "accuracy")
    ax.axhline(0.5, color=GREY, linestyle=":", linewidth=0.8)
    accuracy_axis(ax, "Decoded: balanced accuracy")
    ax.set_ylim(0.3, 1.03)


def _patching(ax: Axes, rows: pd.DataFrame) -> None:
    when = rows["once_at"].map(" at step {:.0f}".format, na_action="ignore").fillna("")
    rows = rows.assign(region=rows["region"] + when)
    into = rows["into_legal"].map({True: "into a member", False: "into its illegal twin"})
    for each in series_by(rows, into):
        dots(ax, each, "region", list(rows["region"].unique()), "flipped")
    accuracy_axis(ax, "Patched: verdicts flipped")


def _steps(ax: Axes, rows: pd.DataFrame) -> None:
    members = rows[rows["legal"]].dropna(subset="steps")
    for depth, colour in shades(members["depth"]).items():
        look = {"color": colour, "marker": "o", "markersize": 3, "label": f"depth {depth}"}
        mean_and_range(ax, members[members["depth"] == depth], "tokens", "steps", **look)
    ax.set(xlabel="Length (tokens)", ylabel="Steps to accept a member", ylim=(0, None))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))


def draw_mechanism(
    decoding: pd.DataFrame, patching: pd.DataFrame, steps: pd.DataFrame
) -> Captioned:
    groups = titled_panels(decoding)
    figure, axes = panels(3 * len(groups), 3, (3.7, 3.5))
    for k, (title, first) in enumerate(groups):
        drawings = (_decoding, decoding), (_patching, patching), (_steps, steps)
        for ax, (draw, table) in zip(axes[3 * k :], drawings, strict=False):
            mine = table.merge(first[["study", "source"]][:1]) if len(table) else table
            if len(mine):
                draw(ax, mine)
            else:
                ax.set_axis_off()
            above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 2}
            panel_legend(ax, **above if draw is _patching else {})  # its dots may be anywhere
        axes[3 * k].set_title(title, loc="left", weight="bold")
    return Captioned(
        figure,
        "What the grid computes. Left: a decoder is fitted on members within the training length "
        "and tested on long ones. It sees the tokens around a cell, with the trained grid, an "
        "untrained one or none. Middle: cells are taken, at every step or once, from the grid of a "
        "string of the other class. Dots are runs, with 95% intervals over strings. Right: the "
        "mean and range over runs of the step from which a right verdict stands.",
    )


def mechanism(results: Results) -> Captioned:
    return draw_mechanism(results["decoding"], *map(results.get, ["patching", "verdict_steps"]))
