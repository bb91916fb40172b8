"""The style that figures share. The colours, Okabe & Ito's and viridis, suit
colour-blind readers.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from syntaxlab.report.results import Results

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "osD^v<>P"
GREY = "#666666"
MOST_PANELS = 12
DOT: dict[str, Any] = {"marker": "o", "markersize": 3}
THEME = {
    **sns.axes_style("ticks"),
    **sns.plotting_context("paper", font_scale=1.05),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "pdf.fonttype": 42,
}


class Captioned(NamedTuple):
    """A figure and its caption."""

    figure: Figure
    caption: str


def literal(text: object) -> str:
    """Escape a user's text, so that Matplotlib shows it as written.

    Otherwise Matplotlib would read `$` as the start of mathematics, and would leave a label that
    begins with an underscore out of the legend.
    """
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def panels(
    count: int, columns: int = 3, size: tuple[float, float] = (3.4, 2.8), **shared: Any
) -> tuple[Figure, list[Axes]]:
    """Return a new figure and a list of its `count` axes, laid out with `columns` to a row.

    `size` is the width and height of each panel in inches. `shared` holds further arguments for
    Matplotlib's `subplots`, such as `sharey=True`.
    """
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure((max(5.0, size[0] * columns), size[1] * rows + 0.3), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def shades(values: Iterable[Any]) -> dict[Any, Any]:
    """Return a colour for each distinct value, from dark for the least to light for
    the greatest.
    """
    ordered = sorted(set(values))
    colours = sns.color_palette("viridis", as_cmap=True)(np.linspace(0, 0.88, len(ordered)))
    return dict(zip(ordered, colours, strict=True))


def error_bars(rows: pd.DataFrame, value: str) -> np.ndarray:
    """Return Matplotlib's `yerr`, of shape [2, rows], from columns `value`, `low` and `high`."""
    return np.abs(rows[["low", "high"]].to_numpy(float).T - rows[value].to_numpy(float))


def accuracy_axis(ax: Axes, label: str = "Balanced accuracy") -> None:
    """Label the y axis, and make it run from 0% to 100%."""
    ax.set(ylabel=label, ylim=(-0.03, 1.03))
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def mark_training_length(ax: Axes, results: Results, rows: pd.DataFrame) -> None:
    """Draw a vertical line at the length of the longest training string of each run in `rows`."""
    for length in set(results.training_lengths[results.runs["run"].isin(rows["run"])].dropna()):
        look = {"color": GREY, "linewidth": 0.8, "linestyle": "-.", "zorder": 0}
        ax.axvline(length, label="longest in training", **look)  # type: ignore[arg-type]


def log_ticks(ax: Axes, values: Iterable[float], label: str) -> None:
    """Make the x axis logarithmic, with this label and a tick at each of the values."""
    ticks = sorted(set(values))
    ax.set(xscale="log", xlabel=label)
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())


def legend(figure: Figure, columns: int = 6) -> None:
    """Add one legend below all the panels, with each label once."""
    found: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        found |= dict(zip(labels, handles, strict=True))
    if found:
        fits = int(figure.get_figwidth() / (0.65 + 0.065 * max(map(len, found))))
        columns = max(1, min(columns, fits))
        figure.legend(found.values(), found.keys(), loc="outside lower center", ncols=columns)
