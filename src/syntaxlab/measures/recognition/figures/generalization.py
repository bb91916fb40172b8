"""Accuracy beyond the lengths and depths of training: Figs. 1, 2, 7 and 9 of Wei 2026."""

from itertools import product
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from syntaxlab.measures.recognition.tables import accuracy
from syntaxlab.report.figures.context import notice
from syntaxlab.report.figures.series import (
    Facet,
    Series,
    facets,
    identify,
    mean_and_range,
    over_seeds,
    seed_dots,
)
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    accuracy_axis,
    error_bars,
    legend,
    literal,
    log_ticks,
    mark_training_length,
    panels,
)
from syntaxlab.report.results import Results

_NO_VERDICT = "A string with no verdict counts as wrong."
_INPUTS = {
    "pure": "Pure inputs",
    "mixed": "Mixed inputs",
    "short": "Mixed, within the training length",
    "flat": "Flat, as long as the mixed",
}
_BY_CLASS = {
    "accuracy": "Balanced accuracy",
    "legal_accuracy": "Legal strings accepted",
    "illegal_accuracy": "Illegal strings rejected",
}


def _draw_series(ax: Axes, each: Series, x: str, y: str) -> None:
    """Draw column `y` against column `x` for one model, as the mean and range over its seeds.

    With only one seed, draw its values instead, with confidence intervals if they are accuracies.
    """
    rows = each.rows.dropna(subset=y).sort_values(x)
    if rows["run"].nunique() > 1:
        seeds = rows.groupby(x)["run"].transform("nunique")
        mean_and_range(ax, rows[seeds == seeds.max()], x, y, label=each.label, **each.look)
        # Joining a mean over fewer seeds to the line would show a change that no model has.
        if len(fewer := rows[seeds < seeds.max()]):
            means = over_seeds(fewer, x, y)["mean"]
            (line,) = ax.plot(means, ls="", markerfacecolor="white", **each.look)
            identify(line, fewer, seeds=fewer.groupby(x).size())
            ax.plot([], "o", color=GREY, markerfacecolor="white", ms=4, label="fewer seeds")
    elif len(rows):
        bars = error_bars(rows, y) if y == "accuracy" else None
        look: dict[str, Any] = {"label": each.label, **each.look}
        seed_dots(ax, rows[x], rows[y], rows, yerr=bars, capsize=2, ls="-", **look)
        if bars is not None:
            notice("A line of one seed has 95% intervals over strings.")


def _language(panel: Facet, table: pd.DataFrame) -> str:
    """Return the name of a panel's language, or nothing if the figure shows only one."""
    return literal(panel.where["source"]) if table["source"].nunique() > 1 else ""


def _strings_tested(table: pd.DataFrame) -> str:
    """Return a sentence for a caption that gives the number of test strings at each length."""
    counts = table.groupby("length")["strings"].agg(["min", "max"])
    tested = ", ".join(
        f"{low if low == high else f'{low} to {high}'} at {n}"
        for n, (low, high) in counts.iterrows()
    )
    return f"Strings for each model, by length: {tested}."


def _by_length(results: Results, columns: dict[str, str]) -> Captioned:
    """Draw scores against string length, with a panel for each score and language.

    `columns` maps each score's column in the table of accuracies to its axis label.
    """
    table = results.without_repeats(accuracy.length(results))
    if (
        "convergence" in table
        and table.groupby(["run", "length"])["convergence"].nunique().max() < 2
    ):
        table = table.drop(columns="convergence")  # it changes no verdict, so it splits no line
    columns = {
        name: label
        for name, label in columns.items()
        if table[name].notna().any() or name == "accuracy"
    }
    shown = list(product(facets(results, table, ["source"], ["length"]), columns.items()))
    figure, axes = panels(len(shown), len(columns) if len(columns) > 1 else 3, (3.7, 3))
    for ax, (panel, (column, label)) in zip(axes, shown, strict=True):
        for each in panel.series:
            _draw_series(ax, each, "length", column)
        log_ticks(ax, panel.rows["length"], "Length (tokens)")
        mark_training_length(ax, results, panel.rows)
        ax.set_title(_language(panel, table))
        if column == "accuracy":
            ax.axhline(0.5, color=GREY, linestyle="--", linewidth=0.8, label="chance")
        if column == "mean_iterations":
            lengths = sorted({*table["length"], min(50, table["length"].max())})
            caps = [max(50, n) for n in lengths]
            ax.plot(lengths, caps, ":", color=GREY, label="cap on iterations", zorder=4)
            ax.set(yscale="log", ylabel=label)
            ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            ax.yaxis.set_major_formatter("{x:g}")
            ax.yaxis.set_minor_locator(NullLocator())
        else:
            accuracy_axis(ax, label)
    legend(figure)
    return Captioned(
        figure, f"{accuracy.negatives_used(table)} {_NO_VERDICT} {_strings_tested(table)}".strip()
    )


def length(results: Results) -> Captioned:
    """Draw a recogniser's balanced accuracy against string length.

    For a neural cellular automaton, also draw its mean number of iterations, and the share of
    strings on which it converged.
    """
    columns = {
        "accuracy": "Balanced accuracy",
        "mean_iterations": "Mean iterations",
        "converged_share": "Converged before the cap",
    }
    figure, method = _by_length(results, columns)
    caption = "Accuracy against length. A model that generalises stays at 100%."
    if results["length"]["iterations"].notna().any():
        caption += " For an NCA, see also whether its grid settles or runs to the cap."
    return Captioned(figure, f"{caption} {method}")


def length_by_class(results: Results) -> Captioned:
    """Draw balanced accuracy against length, beside the accuracies on legal and illegal strings."""
    figure, method = _by_length(results, _BY_CLASS)
    return Captioned(
        figure,
        "Accuracy against length, and for each class. See whether a model that falls to chance "
        f"accepts everything or rejects everything. {method}",
    )


def depth(results: Results) -> Captioned:
    """Draw accuracy against nesting depth: balanced, on legal strings and on illegal ones."""
    table = results.without_repeats(accuracy.depth(results))
    tests = facets(results, table, ["source", "inputs"], ["depth", "length"])
    shown = list(product(tests, _BY_CLASS.items()))
    figure, axes = panels(len(shown), size=(3.4, 2.5))
    for ax, (panel, (column, label)) in zip(axes, shown, strict=True):
        for each in panel.series:
            _draw_series(ax, each, "depth", column)
        title = ", ".join(filter(None, [_language(panel, table), _INPUTS[panel.where["inputs"]]]))
        accuracy_axis(ax, label)
        depths = sorted(set(table["depth"]))
        ax.set(xlabel="Depth", title=title, xticks=depths)
    legend(figure)
    return Captioned(
        figure,
        "Accuracy against depth of nesting. Pure inputs are the shortest strings of a depth, and "
        "mixed ones are longer. Accepting deep legal strings shows little unless illegal ones "
        f"are rejected. {accuracy.negatives_used(table)} {_NO_VERDICT}",
    )
