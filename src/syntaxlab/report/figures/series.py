"""Split rows into panels and series, and draw them. Figures average only through this module.

`series` and `facets` give each condition (see `report.sweep`) a series of its own, and mark its
rows. `over_seeds` refuses rows of several series, and rows that repeat a seed at one point.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.report.figures.style import COLOURS, GREY, MARKERS, MOST_PANELS, error_bars, literal
from syntaxlab.report.sweep import Sweep, seed_columns

#: The column that marks the series of a row.
_SERIES = "_series"


class Series(NamedTuple):
    """The rows that one entry of a legend stands for, with their colour and marker."""

    label: str
    rows: pd.DataFrame
    colour: str
    marker: str
    place: float  # an offset from -0.5 to 0.5, which sets series side by side
    share: float  # the width that it may take around that offset

    @property
    def look(self) -> dict[str, Any]:
        """Return the keyword arguments that give a Matplotlib line this series' style."""
        return {"color": self.colour, "marker": self.marker, "markersize": 4}

    def within(self, rows: pd.DataFrame) -> "Series":
        """Return a copy of this plotted series with only the rows whose index is in `rows`."""
        return self._replace(rows=self.rows[self.rows.index.isin(rows.index)])


class Facet(NamedTuple):
    """The contents of one panel: the values that define it, its rows, and its series."""

    where: dict[str, str]
    rows: pd.DataFrame
    series: list[Series]


def series_by(frame: pd.DataFrame, labels: pd.Series) -> list[Series]:
    """Group the rows by `labels` into series for plotting, each with its own colour and marker.

    The rows of such a series may differ in more than their seed. They can be drawn as separate
    dots, but `over_seeds`, which averages over seeds, raises an error if it is given them.
    """
    groups, found = frame.groupby(labels, sort=False), []
    for k, (label, rows) in enumerate(groups):
        look = COLOURS[k % len(COLOURS)], MARKERS[(k + k // len(COLOURS)) % len(MARKERS)]
        slot = (k + 0.5) / groups.ngroups - 0.5, 1 / groups.ngroups
        found.append(Series(literal(label), rows, *look, *slot))
    return found


def series(sweep: Sweep, frame: pd.DataFrame, along: Collection[str] = ()) -> list[Series]:
    """Group the rows into series for plotting, one for each combination of settings except seeds.

    `along` names the settings that are plotted along an axis, and so may vary within a series.
    """
    frame = sweep.without_repeats(frame)
    labels = sweep.labels(frame, along)
    return series_by(frame.assign(**{_SERIES: labels}), labels)


def facets(
    sweep: Sweep,
    frame: pd.DataFrame,
    by: Sequence[str],
    along: Collection[str] = (),
    most: int = MOST_PANELS,
) -> list[Facet]:
    """Split rows of results into figure panels, one for each combination of the settings in `by`.

    Only the first `most` panels are returned, and the rows of any others are dropped. Within a
    panel, each combination of the other settings becomes one plotted curve. The settings named in
    `along` may vary within a curve, because they are plotted along an axis. A legend label has the
    same colour in every panel.
    """
    frame = sweep.without_repeats(frame)
    places = sweep.settings(frame, by)
    panel = places.groupby(list(places), dropna=False, sort=False).ngroup()
    frame, panel = frame[panel < most], panel[panel < most]
    # Settings that follow from the source need no label, since the panel's title implies them.
    labels = sweep.labels(frame, [*by, *along], panel if "source" in by else None)
    every, found = series_by(frame.assign(**{_SERIES: labels}), labels), []
    for _, rows in frame.groupby(panel):
        present = [part for each in every if len((part := each.within(rows)).rows)]
        found.append(Facet(places.loc[rows.index[0]].dropna().to_dict(), rows, present))
    return found


def each_seed(rows: pd.DataFrame, *by: str) -> Any:
    """Group a series' rows by seed and by the columns `by`, to summarise each run on its own."""
    return rows.groupby([_SERIES, *seed_columns(rows), *by], dropna=False, as_index=False)


def over_seeds(rows: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    """Return the `mean`, `min` and `max` of column y over seeds, indexed by the values of x.

    Raise ValueError unless the rows come from one series, with one row for each seed and x.
    """
    if _SERIES not in rows or rows[_SERIES].nunique() > 1:
        raise ValueError(f"{y} can be averaged only within one result of series() or facets().")
    if rows.duplicated([x, *seed_columns(rows)]).any():
        raise ValueError(f"A mean of {y} at one {x} would pool rows that have the same seed.")
    return rows[y].astype(float).groupby(rows[x]).agg(["mean", "min", "max"])


def seed_mean(rows: pd.DataFrame, y: str) -> float:
    """Return the mean of column y over rows of one series that has one row for each seed."""
    return float(over_seeds(rows, _SERIES, y)["mean"].max())


def mean_and_range(ax: Axes, rows: pd.DataFrame, x: str, y: str, **look: Any) -> None:
    """Draw one series' mean over seeds as a line, and the range of the seeds as a band."""
    spread = over_seeds(rows, x, y)
    places = spread.index.astype(float)
    (line,) = ax.plot(places, spread["mean"], **look)
    ax.fill_between(places, spread["min"], spread["max"], color=line.get_color(), alpha=0.15, lw=0)


def baseline_curves(ax: Axes, curves: list[tuple[Series, pd.Series]], label: str) -> None:
    """Draw baselines as dashed lines, with a single legend entry named `label`.

    `curves` pairs each plotted series with its baseline's y values, indexed by x. If all the
    baselines are equal, one grey line is drawn. Otherwise each has the colour of its series.
    """
    shared = all(curve.round(9).equals(curves[0][1].round(9)) for _, curve in curves)
    for each, curve in curves[:1] if shared else curves:
        ax.plot(curve, "--", color=GREY if shared else each.colour, linewidth=0.9)
    ax.plot([], "--", color=GREY, linewidth=0.9, label=label)


def baseline_marks(ax: Axes, each: Series, scores: pd.Series, order: list, **look: Any) -> None:
    """Mark a baseline's score in each category of a dot plot with a short horizontal line.

    The lines lie behind the dots of the series `each`. `scores` is indexed by category, and `order`
    lists the categories along the x axis.
    """
    x = np.array([order.index(name) for name in scores.index]) + 0.8 * each.place
    ax.hlines(scores, x - 0.4 * each.share, x + 0.4 * each.share, zorder=0, **look)


def dots(
    ax: Axes, each: Series, category: str, order: list[Any], value: str, width: float = 0.3
) -> None:
    """Plot the column `value` of the series `each` as dots with error bars, grouped by `category`.

    `order` lists the categories along the x axis. The dots of one category are spread over `width`.
    """
    width = min(width, 0.8 * each.share)
    for name, rows in each.rows.groupby(category):
        spread = np.linspace(-width / 2, width / 2, len(rows) + 2)[1:-1]
        x, bars = order.index(name) + 0.8 * each.place + spread, error_bars(rows, value)
        ax.errorbar(x, rows[value], bars, ls="", elinewidth=0.8, label=each.label, **each.look)
    names = map(literal, order)
    ax.set_xticks(range(len(order)), names, rotation=30, ha="right", rotation_mode="anchor")
    ax.set_xlim(-0.6, len(order) - 0.4)


def first_run(sweep: Sweep, frame: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of results for just one training run, the first in the frame.

    If that run was measured with several settings, only the first combination is kept. If it was
    measured at several checkpoints, only the latest checkpoint is kept.
    """
    _, rows = next(sweep.each(frame, without=["at"]))
    saved = "at" in rows and rows["at"].notna().any()
    return rows[rows["at"] == rows["at"].max()] if saved else rows
