"""Draw any column of a table against another, as a figure from the config asks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from syntaxlab.report.figures.colours import shades
from syntaxlab.report.figures.context import at_most, notice
from syntaxlab.report.figures.floors import draw_floors
from syntaxlab.report.figures.layout import BELOW, legend, panel_legend, panels
from syntaxlab.report.figures.numbers import leave_out, name_columns
from syntaxlab.report.figures.series import (
    Series,
    as_series,
    describe_means,
    identify,
    mean_and_range,
    over_seeds,
    seed_mean,
    seeds_of,
)
from syntaxlab.report.figures.style import Captioned, literal, plain_log_axis
from syntaxlab.report.fits import fitted
from syntaxlab.report.labels import as_text, in_legend, on_axis
from syntaxlab.report.plots import LABEL, MOST_SERIES, PANEL, Plot, arranged, is_numeric
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns
from syntaxlab.store import Record
from syntaxlab.store.columns import published_names

MOST_PANELS = 24
#: An axis with up to this many values has a tick at each.
_MOST_TICKS = 8
_PLACE = "_place"


def _series(plot: Plot) -> list[Series]:
    """Return the plot's series. If only a number tells them apart, their colours are in order."""
    shown = at_most(MOST_SERIES, plot.rows[LABEL].unique().tolist(), "series")
    rows = plot.rows[plot.rows[LABEL].isin(shown)]
    every, hue = as_series(rows, rows[LABEL]), plot.hue
    if (
        hue
        and is_numeric(rows[hue])
        and rows[hue].notna().all()
        and rows[hue].nunique() == len(every)
    ):
        colours = shades(rows[hue])
        return [each._replace(colour=colours[each.rows[hue].iloc[0]]) for each in every]
    return every


def _has_categories(plot: Plot) -> bool:
    """Return whether x has names and not numbers. A setting's value `null` counts as a name."""
    has_value = plot.rows[plot.x].notna().groupby([plot.rows[PANEL], plot.rows[LABEL]])
    return not is_numeric(plot.rows[plot.x]) or bool((has_value.any() != has_value.all()).any())


def _draw_seeds(ax: Axes, each: Series, places: pd.Series, y: str, **about: Any) -> Artist:
    """Draw a dot for each of a series' rows, at these places along the x axis."""
    look = {"color": each.colour, "marker": each.marker, "label": each.label, "linewidth": 0}
    sns.scatterplot(
        x=places.to_numpy(float), y=each.rows[y].to_numpy(), **look, legend=False, ax=ax
    )
    identify(ax.collections[-1], each.rows, **seeds_of(each.rows), **about)
    return ax.collections[-1]


def _draw_curve(ax: Axes, each: Series, plot: Plot) -> None:
    """Draw a series' mean over seeds against x, with the range of the seeds as a band."""
    rows, x, y = each.rows.astype({plot.x: float}), plot.x, plot.y
    look = {"label": each.label, "markeredgecolor": each.colour, **each.look}
    if len(over_seeds(rows, x, y)) == 1:
        mean_and_range(ax, rows, x, y, **look)
        return
    bands, band = len(ax.collections), ("pi", 100) if rows.duplicated(x).any() else None
    spread = {"errorbar": band, "err_kws": {"alpha": 0.15, "linewidth": 0}}
    sns.lineplot(rows[[x, y]], x=x, y=y, **spread, **look, legend=False, ax=ax)
    describe_means(ax.lines[-1], rows, x, y, each.label)
    leave_out(*ax.collections[bands:])


def _draw_fit(ax: Axes, each: Series, plot: Plot) -> None:
    """Draw each seed of a series, and the power law that is fitted to them all."""
    fit, x = fitted(plot, each.rows), each.rows[plot.x].astype(float)
    dots = _draw_seeds(ax, each, x, plot.y)
    if np.isnan(exponent := fit["exponent"]):
        notice("A series with fewer than two positive points along x has no fit.")
        return
    dots.set_label(None)  # the line's entry in the legend has their marker
    interval = f" [{fit['low']:.3g}, {fit['high']:.3g}]" if np.isfinite(fit["low"]) else ""
    if not interval:
        notice("An exponent has no interval unless several seeds cover the values of x.")
    used = x[(x > 0) & (each.rows[plot.y] > 0)]
    ends, label = np.array([used.min(), used.max()]), f"exponent {exponent:.3g}{interval}"
    look = {"label": f"{each.label}: {label.replace('-', '−')}", "markevery": [], **each.look}
    (line,) = ax.plot(ends, fit["prefactor"] * ends**exponent, **look)
    identify(line, each.rows, f"fit: {each.label}")


def _draw_level(ax: Axes, each: Series, plot: Plot) -> None:
    """Draw a series that has no value of x, such as a model with no such setting, as a level."""
    line = ax.axhline(seed_mean(each.rows, plot.y), color=each.colour, label=each.label)
    identify(line, each.rows, seeds=len(each.rows))
    notice(f"A level line stands for runs that have no {in_legend(plot.x)}.")


def _is_geometric(values: np.ndarray) -> bool:
    """Return whether sorted positive values are spaced more evenly on a logarithmic axis."""
    if len(values) < 2 or values[-1] < 4 * values[0]:
        return False
    plain, logs = (gaps.max() / gaps.sum() for gaps in (np.diff(values), np.diff(np.log(values))))
    return bool(logs <= plain)


def _set_up_x(ax: Axes, values: np.ndarray, is_fitted: bool) -> None:
    """Give a numeric x axis the scale and the ticks that suit its sorted, distinct values."""
    positive = values[values > 0]
    is_geometric = _is_geometric(positive)
    if is_fitted or (is_geometric and values[0] > 0):
        ax.set_xscale("log", nonpositive="mask")
        plain_log_axis(ax.xaxis)
        values = positive
    elif is_geometric and values[0] == 0 and positive[-1] >= 10 * positive[0]:
        ax.set_xscale("symlog", linthresh=positive[0], linscale=0.7)
    elif not (values % 1).any():
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    if len(values) <= _MOST_TICKS:
        ax.set_xticks(values, [f"{v:,.0f}" if v >= 1000 else f"{v:.3g}" for v in values])
        ax.xaxis.set_minor_locator(NullLocator())


def _draw_numbers(ax: Axes, series: list[Series], plot: Plot, is_fitted: bool) -> None:
    """Draw a panel whose x axis has numbers."""
    for each in series:
        has_x = each.rows[plot.x].notna().any()
        known = each._replace(rows=each.rows.dropna(subset=plot.x)) if has_x else each
        (_draw_level if not has_x else _draw_fit if is_fitted else _draw_curve)(ax, known, plot)
    draw_floors(ax, series, plot.x)


def _draw_categories(ax: Axes, series: list[Series], plot: Plot) -> None:
    """Draw a panel whose x axis has names, with a dot for each seed and a bar at their mean."""
    values = pd.concat(each.rows[plot.x] for each in series).sort_index()
    values = values.sort_values() if is_numeric(values) else values
    names = values.astype(object).map(lambda value: "none" if pd.isna(value) else as_text(value))
    order = names.unique().tolist()
    places, labels = names.map(order.index), plot.rows[LABEL][names.index]
    # The series that have a category share its width, and the seeds of each are spread over half.
    ranks = labels.map({each: k for k, each in enumerate(plot.rows[LABEL].unique())}).groupby(
        places
    )
    width = 0.8 / ranks.transform("nunique")
    middle = places - 0.4 + (ranks.rank(method="dense") - 0.5) * width
    seeds = places.groupby([places, labels])
    x = middle + 0.5 * width * ((seeds.cumcount() + 0.5) / seeds.transform("size") - 0.5)
    series = [each._replace(rows=each.rows.assign(**{_PLACE: places})) for each in series]
    for each in series:
        index = each.rows.index
        _draw_seeds(ax, each, x[index], plot.y, x=names[index])
        if places[index].duplicated().any():
            once = places[index].drop_duplicates().sort_values().index
            ends = middle[once] - 0.4 * width[once], middle[once] + 0.4 * width[once]
            means = over_seeds(each.rows, _PLACE, plot.y)["mean"]
            bars = ax.hlines(means, *ends, colors=each.colour, linewidth=1)
            identify(bars, each.rows, f"mean: {each.label}", x=names[once])
            notice("A horizontal bar is the mean over seeds.")
    draw_floors(ax, series, _PLACE)
    ax.set_xticks(range(len(order)), map(literal, order))
    ax.set_xlim(-0.6, len(order) - 0.4)


def _set_up_y(ax: Axes, y: str, values: pd.Series, is_fitted: bool) -> None:
    """Make the y axis logarithmic for a fit or a wide range, and show an accuracy in percent."""
    if is_fitted or ("accuracy" not in y and 0 < 30 * values.min() < values.max()):
        ax.set_yscale("log", nonpositive="mask")
        plain_log_axis(ax.yaxis)
    elif "accuracy" in y and values.between(0, 1).all():
        ax.yaxis.set_major_formatter(PercentFormatter(1))


def _caption(plot: Plot, has_dots: bool, is_fitted: bool) -> str:
    """Return the caption's sentences on what is plotted, and on the fit if there is one."""
    y, models = in_legend(plot.y), plot.rows.get("model", pd.Series()).dropna().unique()
    subject = f" of {models[0]}" if len(models) == 1 else ""
    each = f", for each value of {in_legend(plot.hue)}" if plot.hue not in (None, "model") else ""
    sentences = [f"{y[:1].upper()}{y[1:]}{subject} against {in_legend(plot.x)}{each}."]
    if has_dots and seed_columns(plot.rows):
        sentences.append("Each dot is one seed.")
    if is_fitted:
        sentences.append(
            "Each solid line is a power law, fitted to all the dots of its colour by least squares "
            "in logarithms. Brackets give the exponent's 95% interval over seeds."
        )
        if count := (plot.rows[[plot.x, plot.y]].astype(float) <= 0).any(axis=1).sum():
            sentences.append(
                f"The fits leave out {count} of {len(plot.rows)} points, which are not positive."
            )
    return " ".join([*sentences, *plot.notices])


def plot_of_table(
    results: Results, table: Record, columns: Mapping[str, str], fit: str | None = None
) -> Captioned:
    """Draw one column of a table against another, with a panel for each source.

    `table` and `columns` are as in `report.plots.arranged`. With `fit`, each series gets a power
    law.
    """
    plot, is_fitted = arranged(results, table, columns), fit is not None
    has_categories, every = _has_categories(plot) and not is_fitted, _series(plot)
    groups = at_most(MOST_PANELS, list(plot.rows.groupby(PANEL, sort=False)), "panels")
    alone, shares_y = len(groups) == 1, plot.rows["source"].nunique() == 1 or "accuracy" in plot.y
    size = (5.0, 3.4) if alone else (3.4, 2.8)
    figure, axes = panels(len(groups), 2 if len(groups) == 4 else 3, size, sharey=shares_y)
    names = published_names(plot.rows)
    for ax, (title, rows) in zip(axes, groups, strict=True):
        series = [part for each in every if len((part := each.within(rows)).rows)]
        if has_categories and series:
            _draw_categories(ax, series, plot)
        else:
            _draw_numbers(ax, series, plot, is_fitted)
        ax.set(title=literal(title), xlabel=literal(on_axis(plot.x)))
        ax.set_ylabel(literal(on_axis(plot.y)))
        name_columns(ax, x=names[plot.x], y=names[plot.y])
    for ax, (_, rows) in zip(axes, groups, strict=True):  # seaborn would average in logarithms
        if not has_categories:
            _set_up_x(ax, np.unique(rows[plot.x].dropna().astype(float)), is_fitted)
        _set_up_y(ax, plot.y, (plot.rows if shares_y else rows)[plot.y], is_fitted)
        if is_fitted and not alone:
            panel_legend(ax, **BELOW)
    legend(figure)
    return Captioned(figure, _caption(plot, has_categories or is_fitted, is_fitted))
