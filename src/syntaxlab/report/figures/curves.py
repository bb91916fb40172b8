"""Test loss against training set size, beside the Bayes loss: Figs. 2 and 6 of Cagnetta & Wyart."""

from collections.abc import Callable

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from syntaxlab.report.figures.floors import draw_floors
from syntaxlab.report.figures.numbers import describe
from syntaxlab.report.figures.panels import (
    SOURCE,
    source_title,
)
from syntaxlab.report.figures.series import (
    Facet,
    facets,
    mean_and_range,
    over_seeds,
)
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    legend,
    literal,
    panels,
    plain_log_axis,
)
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns
from syntaxlab.report.tables import curves
from syntaxlab.report.tables.floors import with_floor


def loss_axes(ax: Axes) -> None:
    """Set up log-log axes for test loss against the training set size P."""
    ax.set_xscale("log", base=2)
    ax.set(yscale="log", xlabel="Training examples, P", ylabel="Test loss (nats)")
    plain_log_axis(ax.yaxis)


def mark_thresholds(ax: Axes, levels: pd.DataFrame, height: float = 0) -> None:
    """Mark the training set size at which theory expects each level of a grammar to be learned.

    Each size, from the column `P_level`, gets a vertical line if it is within the axes. `height`
    places the labels, as a fraction of the axes' height.
    """
    low, high = ax.get_xlim()
    for level, P in levels.groupby("level")["P_level"].first().items():
        if low < P < high:
            line = ax.axvline(P, color=GREY, linewidth=0.6, zorder=0)
            describe(line, series=f"predicted size for level {level}")
            at_foot = "data", "axes fraction"
            label = ax.annotate(f"$P_{level}$", (P, height), (2, 14), at_foot, "offset points")
            label.set(color=GREY, bbox={"color": "white", "pad": 0.5})  # a line may pass behind it


def _draw_theory(ax: Axes, results: Results, panel: Facet) -> None:
    """Draw a Random Hierarchy Model's theoretical predictions on a panel of learning curves.

    These are the exact Bayes losses, their closed-form bounds, and the training set size at which
    each level of the grammar should be learned.
    """
    if (theory := results.get("rhm_theory")).empty or panel.rows["bayes_loss"].isna().all():
        draw_floors(ax, panel.series, "P")
        return
    floors, bounds = set(), set()
    for each in panel.series:
        rows = each.rows.drop_duplicates(["t", *seed_columns(each.rows)])
        floors |= set(over_seeds(rows, "t", "bayes_loss")["mean"].round(6).dropna())
        levels = curves.joined(results, rows.drop(columns="bayes_loss"), theory)
        levels = levels[levels["context"].between(1, panel.rows["t"].max())].astype({"level": int})
        levels = levels.drop_duplicates(["level", *seed_columns(levels)])
        floors |= set(over_seeds(levels, "level", "bayes_loss")["mean"].round(6))
        bounds |= set(levels["loss_bound"])
    for floor in sorted(floors):
        ax.axhline(floor, color="black", linestyle="--", linewidth=0.8, label="exact Bayes loss")
    if panel.where.get("zipf", "0") == "0":  # the closed forms assume equally likely rules
        for bound in sorted(bounds):
            ax.axhline(bound, color=GREY, linestyle=":", linewidth=0.8, label="bound of Eq. 10")
        mark_thresholds(ax, levels)


def _sweeps_context(results: Results, table: pd.DataFrame) -> bool:
    """Return whether some of the table's runs differ only in the context length t."""
    rest = results.keys(table, ["t", "run"])
    return "t" in table and bool(table.duplicated(rest).any())


def curve_panels(results: Results, table: pd.DataFrame, draw: Callable[..., object]) -> Figure:
    """Draw the learning curves in `table`, with a panel for each grammar or corpus.

    If the context length is swept, each model also gets panels of its own. `draw` draws one series,
    as `mean_and_range` does.
    """
    table = with_floor(results, table, "test_loss")
    by_model = _sweeps_context(results, table)
    groups = facets(results, table, [*SOURCE, "model"] if by_model else SOURCE, ["P"])
    figure, axes = panels(len(groups), 2 if len(groups) == 4 else 3, (4, 3.2), sharey=by_model)
    for ax, panel in zip(axes, groups, strict=True):
        for each in panel.series:
            draw(ax, each.rows, "P", "test_loss", label=each.label, **each.look)
        ax.set_xscale("log", base=2)
        _draw_theory(ax, results, panel)
        model = literal(f"{panel.where['model']}: ") if by_model else ""
        ax.set_title(model + source_title(panel.where))
    for ax in axes:
        loss_axes(ax)
    legend(figure)
    return figure


def learning_curves(results: Results) -> Captioned:
    """Draw test loss against training set size, with a panel for each grammar or corpus."""
    table = curves.learning_curves(results)
    figure = curve_panels(results, table, mean_and_range)
    steps = (
        " Dashed lines are the least loss that each context allows for the drawn grammars. "
        "See the loss fall from one to the next, in steps near the thresholds P_ℓ."
        if table["bayes_loss"].notna().any()
        else " See how much data each context and model needs."
    )
    return Captioned(figure, f"Test loss against training set size.{steps}")
