"""Split rows into panels and series, and draw them. Figures average only through this module.

`series` and `facets` give each condition (see `report.sweep`) a series of its own, and mark its
rows. `over_seeds` refuses rows of several series, and rows that repeat a seed at one point.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from syntaxlab.report.figures.colours import GREY, distinct_looks, model_looks
from syntaxlab.report.figures.context import notice
from syntaxlab.report.figures.numbers import describe, leave_out
from syntaxlab.report.figures.style import MOST_PANELS, error_bars, literal
from syntaxlab.report.labels import setting_in_words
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
        return {"color": self.colour, "marker": self.marker}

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
    groups = list(frame.groupby(labels, sort=False))
    models: list[Any] = [
        rows["model"].dropna().unique() if "model" in rows else [] for _, rows in groups
    ]
    is_of_models = all(len(each) == 1 for each in models)
    looks = model_looks([m for (m,) in models]) if is_of_models else distinct_looks(len(groups))
    return [
        Series(literal(label), rows, *looks[k], (k + 0.5) / len(groups) - 0.5, 1 / len(groups))
        for k, (label, rows) in enumerate(groups)
    ]


def as_series(frame: pd.DataFrame, labels: pd.Series) -> list[Series]:
    """Group the rows by `labels` into series that may be averaged.

    The caller vouches that rows with the same label differ only in their seeds and along an axis.
    """
    return series_by(frame.assign(**{_SERIES: labels}), labels)


def series(sweep: Sweep, frame: pd.DataFrame, along: Collection[str] = ()) -> list[Series]:
    """Group the rows into series for plotting, one for each combination of settings except seeds.

    `along` names the settings that are plotted along an axis, and so may vary within a series.
    """
    frame = sweep.without_repeats(frame)
    return as_series(frame, sweep.labels(frame, along))


def _name_hidden_panels(places: pd.DataFrame) -> None:
    """Make the caption name the panels that are left out, given a row of settings for each."""
    names = [
        ", ".join(setting_in_words(name, value) for name, value in place.dropna().items())
        for _, place in places.iterrows()
    ]
    if names:
        more = f"; and {len(names) - MOST_PANELS} more" if len(names) > MOST_PANELS else ""
        notice(f"There is no room for the panels of: {'; '.join(names[:MOST_PANELS])}{more}.")


def facets(
    sweep: Sweep,
    frame: pd.DataFrame,
    by: Sequence[str],
    along: Collection[str] = (),
    most: int = MOST_PANELS,
) -> list[Facet]:
    """Split rows of results into figure panels, one for each combination of the settings in `by`.

    Only the first `most` panels are returned, and the caption names any others. Within a
    panel, each combination of the other settings becomes one plotted curve. The settings named in
    `along` may vary within a curve, because they are plotted along an axis. A legend label has the
    same colour in every panel.
    """
    frame = sweep.without_repeats(frame)
    places = sweep.settings(frame, by)
    panel = places.assign(_all=0).groupby([*places, "_all"], dropna=False, sort=False).ngroup()
    _name_hidden_panels(places.loc[panel >= most, places.nunique() > 1].drop_duplicates())
    frame, panel = frame[panel < most], panel[panel < most]
    # Settings that follow from the source need no label, since the panel's title implies them.
    labels = sweep.labels(frame, [*by, *along], panel if "source" in by else None)
    every, found = as_series(frame, labels), []
    for _, rows in frame.groupby(panel):
        present = [part for each in every if len((part := each.within(rows)).rows)]
        if "model" in by and len(every) == 1:  # the panel has one model, and nothing else to colour
            present = as_series(rows, labels[rows.index])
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


def seeds_of(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the column `seed`, and any other kind of seed whose values differ from it."""
    seeds = rows[seed_columns(rows)].dropna(axis=1, how="all").astype("Int64")
    return {n: seeds[n] for n in seeds if n == "seed" or not seeds[n].equals(seeds.get("seed"))}


def identify(artist: Artist, rows: pd.DataFrame, label: str | None = None, **more: Any) -> None:
    """Tell the figure's table the source and the series of the `rows` that an artist draws.

    `label` replaces the name of their series. If the artist has a point for each row, pass
    `**seeds_of(rows)` too.
    """
    own = {"source": "source", _SERIES: "series"}
    shared = {own[n]: rows[n].iloc[0] for n in own if n in rows and rows[n].nunique() == 1}
    describe(artist, **shared | ({"series": label} if label else {}) | more)


def seed_dots(ax: Axes, x: Any, y: Any, rows: pd.DataFrame, **look: Any) -> Line2D:
    """Draw a dot for each of `rows`, and return them. `look` may hold `xerr` or `yerr`."""
    look = {"ls": "", "elinewidth": 0.8, **look}
    line: Line2D = ax.errorbar(x, y, **look).lines[0]
    identify(line, rows, look.get("label"), **seeds_of(rows))
    return line


def describe_means(line: Line2D, rows: pd.DataFrame, x: str, y: str, label: str | None) -> None:
    """Tell the figure's table the number of seeds, and their range, at each point of a mean."""
    counts = rows[y].astype(float).groupby(rows[x]).count()
    band = over_seeds(rows, x, y)[["min", "max"]] if counts.max() > 1 else {}
    identify(line, rows, label, **band, **({"seeds": counts} if seed_columns(rows) else {}))


def mean_and_range(ax: Axes, rows: pd.DataFrame, x: str, y: str, **look: Any) -> Line2D:
    """Draw one series' mean over seeds as a line, and the range of several seeds as a band.

    Return the line. The caption gets a sentence on what the lines and bands are.
    """
    spread = over_seeds(rows, x, y)
    places, is_known = spread.index.astype(float), spread["mean"].notna()
    is_alone = (
        is_known & ~is_known.shift(1, fill_value=False) & ~is_known.shift(-1, fill_value=False)
    )
    if is_alone.any():  # a line needs two neighbouring points to be seen
        look.setdefault("marker", "o")
    (line,) = ax.plot(places, spread["mean"], **look)
    describe_means(line, rows, x, y, look.get("label"))
    if (spread["min"] < spread["max"]).any():
        band: dict[str, Any] = {"color": line.get_color(), "alpha": 0.15}
        leave_out(ax.fill_between(places, spread["min"], spread["max"], lw=0, **band))
        if is_alone.any():  # a band needs two neighbouring points to have a width
            ends = spread["min"][is_alone], spread["max"][is_alone]
            leave_out(ax.vlines(places[is_alone], *ends, lw=4, **band))
    return line


def baseline_curves(ax: Axes, curves: list[tuple[Series, pd.Series]], label: str) -> None:
    """Draw baselines as dashed lines, with a single legend entry named `label`.

    `curves` pairs each plotted series with its baseline's y values, indexed by x. If all the
    baselines are equal, one grey line is drawn. Otherwise each has the colour of its series.
    """
    shared = all(curve.round(9).equals(curves[0][1].round(9)) for _, curve in curves)
    for each, curve in curves[:1] if shared else curves:
        look: dict[str, Any] = {"marker": "_", "markersize": 12} if len(curve) == 1 else {}
        (line,) = ax.plot(curve, "--", color=GREY if shared else each.colour, lw=0.9, **look)
        identify(line, each.rows, label if shared else f"{label}: {each.label}")
    ax.plot([], "--", color=GREY, linewidth=0.9, label=label)


def baseline_marks(ax: Axes, each: Series, scores: pd.Series, order: list, **look: Any) -> None:
    """Mark a baseline's score in each category of a dot plot with a short horizontal line.

    The lines lie behind the dots of the series `each`. `scores` is indexed by category, and `order`
    lists the categories along the x axis.
    """
    x = np.array([order.index(name) for name in scores.index]) + 0.8 * each.place
    lines = ax.hlines(scores, x - 0.4 * each.share, x + 0.4 * each.share, zorder=0, **look)
    identify(lines, each.rows, f"{look.get('label', 'baseline')}: {each.label}")


def dots(
    ax: Axes, each: Series, category: str, order: list[Any], value: str, width: float = 0.3
) -> None:
    """Plot the column `value` of the series `each` as dots, grouped by `category`.

    `order` lists the categories along the x axis. The dots of one category are spread over `width`.
    If the rows have the columns `low` and `high`, each dot gets an error bar.
    """
    width = min(width, 0.8 * each.share)
    for name, rows in each.rows.groupby(category):
        spread = np.linspace(-width / 2, width / 2, len(rows) + 2)[1:-1]
        x = order.index(name) + 0.8 * each.place + spread
        bars = error_bars(rows, value) if "low" in rows else None
        seed_dots(ax, x, rows[value], rows, yerr=bars, label=each.label, **each.look)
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


def run_in_words(rows: pd.DataFrame) -> str:
    """Return a caption's name for the one run that these rows are from."""
    first = rows.iloc[0]
    return f"one run ({first['model']} on {first['source']}, seed {first['seed']})"
