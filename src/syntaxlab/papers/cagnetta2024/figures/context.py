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
from syntaxlab.report.figures.panels import panel_legend
from syntaxlab.report.figures.series import Series, facets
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

_MOST_CORPORA = 4


def _draw_gains(ax: Axes, models: list[Series]) -> None:
    """Draw what longer contexts save against P, with a curve for each context of two models."""
    colours = shades(t for each in models for t in each.rows["t"])
    for each, style in zip(models, "-:", strict=False):
        for t, rows in each.rows[~each.rows["is_longest"]].groupby("t"):
            label = f"t = {t}" if style == "-" else None
            marked_curve(ax, rows, "P", "gain", color=colours[t], ls=style, label=label, **DOT)
        ax.plot([], style, color="black", label=each.label)
    ax.axhline(tables.GAIN, color=GREY, lw=0.8, ls="--")
    ax.set_xscale("log", base=2)
    ax.set(xlabel="Training examples, P", ylabel="Loss saved by a longer context")
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def _draw_sizes(ax: Axes, each: Series, sizes: pd.DataFrame, z: float) -> None:
    """Draw each seed's size of saturation against t, with the slope `z` from the first context."""
    t, is_bound = sizes["t"].astype(float), sizes["P_step"].isna() & (sizes["P_least"] > 0)
    x = t * 1.1**each.place
    ax.plot(x, sizes["P_step"], ls="", label=each.label, **each.look)
    arrow: dict[str, Any] = {"marker": r"$\uparrow$", "markersize": 9, "color": each.colour}
    ax.plot(x[is_bound], sizes["P_least"][is_bound], ls="", **arrow)
    start, ends = np.exp(np.log(sizes["P_step"][t == t.min()]).mean()), t.agg(["min", "max"])
    ax.plot(ends, start * (ends / t.min()) ** z, "--", color=each.colour, lw=0.9)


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
        log_ticks(right, panel.rows.loc[~panel.rows["is_longest"], "t"], "Context, t")
        right.set_ylabel("P at which it saturates")
        for ax in left, right:
            ax.set_title(literal(title))
            panel_legend(ax, ncols=2 if ax is left else 1)
    text = caption(
        "Left: the share of the loss with t tokens of context that the best longer context saves. "
        f"A context saturates where this passes {tables.GAIN:.0%} for good. Right: that size for "
        "each seed. An arrow marks the largest P of a context that has not saturated.",
        finding("the usable context grows as P^(1/2β)", rules.CONTEXT_GROWS, found),
        "The paper tests this on characters only.",
        about_training(results, text_runs(results)),
    )
    return Captioned(figure, text)
