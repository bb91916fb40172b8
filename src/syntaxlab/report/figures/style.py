"""The theme and the small drawing helpers that figures share."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, NullLocator, PercentFormatter

from syntaxlab.report.figures.colours import COLOURS, GREY, shades
from syntaxlab.report.figures.layout import legend, panels
from syntaxlab.report.results import Results

__all__ = ["COLOURS", "GREY", "legend", "panels", "shades"]

MOST_PANELS = 12
DOT: dict[str, Any] = {"marker": "o", "markersize": 3}
#: The ticks in each decade of a logarithmic axis whose ends differ by less than each factor.
_LOG_TICKS = (10, (1, 1.5, 2, 3, 5, 7)), (60, (1, 2, 5)), (1000, (1, 3))
#: Every size of text is relative to `font.size`, so that a user's style can change them all.
THEME = {
    **sns.axes_style("ticks"),
    **sns.plotting_context("paper"),
    **dict.fromkeys(["axes.labelsize", "axes.titlesize", "figure.titlesize"], "medium"),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], "small"),
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 10,
    "image.cmap": "viridis",
    "legend.frameon": False,
    "legend.title_fontsize": "small",
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
}
#: The changes to the theme for a printed page. The smallest text is then 7 points.
FOR_PRINT = {
    "font.size": 8.5,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "lines.markersize": 3.5,
    "savefig.dpi": 300,
    **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 3),
    **dict.fromkeys(["xtick.minor.size", "ytick.minor.size"], 1.8),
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
        ax.axvline(length, label="longest training string", **look)  # type: ignore[arg-type]


def plain_log_axis(axis: Axis) -> None:
    """Label a logarithmic axis with plain numbers, at round values that suit its range."""
    low, high = axis.get_view_interval()
    if high < 3 * low:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_minor_locator(NullLocator())
    else:
        fine = next((subs for ratio, subs in _LOG_TICKS if high < ratio * low), (1,))
        axis.set_major_locator(LogLocator(subs=fine))
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_formatter(NullFormatter())


def log_ticks(ax: Axes, values: Iterable[float], label: str) -> None:
    """Make the x axis logarithmic, with this label and a tick at each of the values."""
    ticks = sorted(set(values))
    ax.set(xscale="log", xlabel=label)
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
