"""The training set size at which each context saturates, on characters and on words."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.figures.captions import about_training, caption, finding
from syntaxlab.papers.cagnetta2024.figures.marks import marked_curve
from syntaxlab.papers.cagnetta2024.tables import saturation as tables
from syntaxlab.papers.cagnetta2024.tables.collapses import matching, text_runs
from syntaxlab.report.figures.context import at_most
from syntaxlab.report.figures.layout import BELOW, panel_legend
from syntaxlab.report.figures.numbers import describe
from syntaxlab.report.figures.series import Series, facets, seed_dots
from syntaxlab.report.figures.style import (
    DOT,
    GREY,
    Captioned,
    literal,
    log_ticks,
    panels,
    shades,
)
from syntaxlab.report.results import Results

_MOST_CORPORA = 6
_STYLES = ("-", "solid"), (":", "dotted")


def _draw_gains(ax: Axes, models: list[Series]) -> None:
    """Draw what longer contexts save against P, with a curve for each context of two models."""
    colours = shades(t for each in models for t in each.rows["t"])
    models = sorted(models, key=lambda each: each.label)  # so that styles agree between corpora
    for each, (style, name) in zip(at_most(2, models, "models' curves"), _STYLES, strict=False):
        for t, rows in each.rows[~each.rows["is_longest"]].groupby("t"):
            label = f"t = {t}" if style == "-" else None
            line = marked_curve(
                ax, rows, "P", "gain", color=colours[t], ls=style, label=label, **DOT
            )
            describe(line, series=f"{each.label}, t = {t}")
        ax.plot([], style, color="black", label=f"{each.label} ({name})")
    ax.axhline(tables.GAIN, color=GREY, lw=0.8, ls="--")
    ax.set_xscale("log", base=2)
    ax.set(xlabel="Training examples, P", ylabel="Loss saved by a longer context")
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def _draw_sizes(ax: Axes, each: Series, sizes: pd.DataFrame, z: float) -> None:
    """Draw each seed's size of saturation against t, with the slope `z` from the first context."""
    t, is_bound = sizes["t"].astype(float), sizes["P_step"].isna() & (sizes["P_least"] > 0)
    x = t * 1.1**each.place
    known = sizes[~is_bound]
    dots = seed_dots(ax, x[~is_bound], known["P_step"], known, label=each.label, **each.look)
    describe(dots, x=t[~is_bound])
    arrow: dict[str, Any] = {"marker": r"$\uparrow$", "markersize": 9, "color": each.colour}
    if len(bounds := sizes[is_bound]):
        arrows = seed_dots(ax, x[is_bound], bounds["P_least"], bounds, **arrow)
        describe(arrows, series=f"lower bound: {each.label}", x=t[is_bound])
    start, ends = np.exp(np.log(sizes["P_step"][t == t.min()]).mean()), t.agg(["min", "max"])
    if np.isfinite(start * z):
        (line,) = ax.plot(ends, start * (ends / t.min()) ** z, "--", color=each.colour, lw=0.9)
        describe(line, series=f"slope 2β: {each.label}")


def context_scaling(results: Results) -> Captioned:
    """Draw when each context saturates, with a row of two panels for each corpus and unit."""
    sizes, fits = tables.saturation(results), tables.context_scaling(results)
    shown = facets(results, tables.gains(results), ["source", "unit"], ["P", "t"], _MOST_CORPORA)
    figure, axes = panels(2 * len(shown), 2, (4.4, 3))
    found = []
    for left, right, panel in zip(axes[::2], axes[1::2], shown, strict=True):
        title = f"{panel.where['source']}, by {panel.where.get('unit', 'character')}"
        _draw_gains(left, panel.series)
        for each in panel.series:
            where = each.rows.iloc[0].to_dict() | {"t": None}
            if len(fit := matching(results, fits, where)):
                _draw_sizes(right, each, matching(results, sizes, where), fit["predicted"].iloc[0])
                found.append((f"{each.label} on {title}", fit))
        right.plot([], "--", color=GREY, lw=0.9, label="slope 2β")
        right.set_yscale("log", base=2)
        log_ticks(right, panel.rows.loc[~panel.rows["is_longest"], "t"], "Context length, t")
        right.set_ylabel("Training examples to saturate")
        for ax in left, right:
            ax.set_title(literal(title))
            panel_legend(ax, **BELOW)
    text = caption(
        "For each corpus, the first panel has the share of the loss with t tokens of context that "
        f"the best longer context saves. A context saturates where this passes {tables.GAIN:.0%} "
        "for good. The second has that size for each seed. An arrow marks the largest P of a "
        "context that has not saturated.",
        finding("the usable context grows as P^(1/2β)", rules.CONTEXT_GROWS, found),
        "The paper tests this on characters only.",
        about_training(results, text_runs(results)),
    )
    return Captioned(figure, text)
