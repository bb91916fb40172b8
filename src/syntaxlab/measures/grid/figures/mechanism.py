"""The figure `mechanism`: what can be decoded from a grid, and which cells carry its verdict."""

from itertools import zip_longest

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from syntaxlab.report.figures.context import at_most
from syntaxlab.report.figures.layout import BELOW
from syntaxlab.report.figures.panels import (
    by_study_and_source,
    panel_legend,
)
from syntaxlab.report.figures.series import (
    Series,
    dots,
    mean_and_range,
    series,
    series_by,
)
from syntaxlab.report.figures.style import (
    GREY,
    MOST_PANELS,
    Captioned,
    accuracy_axis,
    panels,
    shades,
)
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import Sweep


def _draw_decoding(ax: Axes, rows: pd.DataFrame) -> None:
    """Draw probes' accuracy on each target that they predict, such as the CKY chart.

    Three kinds of probe are compared. They read a trained NCA's grid, an untrained NCA's grid, or
    only the input tokens.
    """
    for each in series_by(rows, rows["features"]):
        dots(ax, each, "target", list(rows["target"].unique()), "accuracy")
    ax.axhline(0.5, color=GREY, linestyle=":", linewidth=0.8)
    accuracy_axis(ax, "Decoded: balanced accuracy")
    ax.set_xlabel("What is decoded")
    ax.set_ylim(0.3, 1.03)


def _draw_patching(ax: Axes, rows: pd.DataFrame) -> None:
    """Draw how often activation patching of each region of an NCA's grid flips its answer."""
    when = rows["once_at"].map(lambda step: "" if pd.isna(step) else f" at step {step:.0f}")
    rows = rows.assign(region=rows["region"] + when)
    into = rows["into_legal"].map({True: "into a member", False: "into its illegal twin"})
    for each in series_by(rows, into):
        dots(ax, each, "region", list(rows["region"].unique()), "flipped")
    accuracy_axis(ax, "Patched: verdicts flipped")
    ax.set_xlabel("Region that is patched")


def _draw_steps(ax: Axes, rows: pd.DataFrame) -> None:
    """Draw the iterations that an NCA takes to accept a legal string, against the string's length.

    There is a line for each nesting depth.
    """
    members = rows[rows["legal"]].dropna(subset="steps")
    # Two requested lengths may give strings of the same real length.
    members = members.drop_duplicates(["run", "depth", "tokens"])
    for depth, colour in shades(members["depth"]).items():
        look = {"color": colour, "marker": "o", "markersize": 3, "label": f"depth {depth}"}
        mean_and_range(ax, members[members["depth"] == depth], "tokens", "steps", **look)
    ax.set(xlabel="Length (tokens)", ylabel="Steps to accept a member", ylim=(0, None))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))


def _conditions(sweep: Sweep, table: pd.DataFrame, along: list[str]) -> dict[tuple, list[Series]]:
    """Group a table of results into series to plot, and return them by (study, data source).

    A study is a named experiment in the config. A series is a set of rows that agree in every
    setting except the seed and the columns named in `along`. `sweep` describes which settings the
    experiments vary.
    """
    groups = table.groupby(["study", "source"], sort=False) if len(table) else []
    return {place: series(sweep, rows, along) for place, rows in groups}


def draw_mechanism(
    sweep: Sweep, decoding: pd.DataFrame, patching: pd.DataFrame, steps: pd.DataFrame
) -> Captioned:
    """Draw an NCA's probing accuracy, activation patching effects and iterations to a decision.

    The tables `decoding`, `patching` and `steps` fill one column of panels each, with a row for
    each experimental condition. `sweep` describes which settings the experiments vary.
    """
    columns = {
        _draw_decoding: _conditions(sweep, decoding, []),
        _draw_patching: _conditions(sweep, patching, []),
        _draw_steps: _conditions(sweep, steps, ["length", "depth"]),
    }
    rows = [
        (title, row)
        for title, first in by_study_and_source(decoding)
        for place in [tuple(first.iloc[0][["study", "source"]])]
        for row in zip_longest(*(column.get(place, []) for column in columns.values()))
    ]
    rows = at_most(MOST_PANELS, rows, "combinations of settings")
    figure, axes = panels(3 * len(rows), 3, (3.7, 2.7))
    for k, (title, row) in enumerate(rows):
        for ax, draw, each in zip(axes[3 * k :], columns, row, strict=False):
            if each is None:
                ax.set_axis_off()
                continue
            draw(ax, each.rows)
            ax.set_title(f"{title}: {each.label}")
            panel_legend(ax, **BELOW)
    return Captioned(
        figure,
        "What the grid computes. A decoder is fitted on members within the training length and "
        "tested on long ones. It sees the tokens around a cell, with the trained grid, an "
        "untrained one or none. In patching, cells are taken, at every step or once, from the grid "
        "of a string of the other class. Dots are seeds, with 95% intervals over strings. The "
        "steps to accept a member are those after which a right verdict stays fixed.",
    )


def mechanism(results: Results) -> Captioned:
    """Draw an NCA's probing accuracy, activation patching effects and iterations to a decision."""
    return draw_mechanism(
        results, results["decoding"], *map(results.get, ["patching", "verdict_steps"])
    )
