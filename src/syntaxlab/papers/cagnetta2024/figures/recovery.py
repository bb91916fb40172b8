"""The sizes at which correlations reveal each level, beside those at which models take its step."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.figures.captions import (
    about_training,
    by_level,
    caption,
    conditions,
    finding,
    longest_context,
)
from syntaxlab.papers.cagnetta2024.tables.steps import loss_curves, loss_steps
from syntaxlab.papers.cagnetta2024.tables.symbols import level_recovery
from syntaxlab.report.figures.numbers import describe
from syntaxlab.report.figures.panels import SOURCE, source_title
from syntaxlab.report.figures.series import Series, facets, seed_dots
from syntaxlab.report.figures.style import GREY, Captioned, legend, panels
from syntaxlab.report.results import Results


def _draw_sizes(ax: Axes, each: Series, rows: pd.DataFrame, label: str, fill: str) -> None:
    """Draw each seed's size for each step, or an arrow at the bound on a size that is unknown."""
    look: dict[str, Any] = {"ls": "", "color": each.colour, "mfc": fill}
    x = rows["level"] + 0.7 * each.place + 0.2 * each.share * (1 if fill == "none" else -1)
    is_bound = rows["P_step"].isna() & (rows["P_least"] > 0)
    known, bounds = rows[~is_bound], rows[is_bound]
    dot = {"marker": each.marker, "markersize": 5, "label": label}
    describe(seed_dots(ax, x[~is_bound], known["P_step"], known, **dot, **look), x=known["level"])
    if len(bounds):
        arrow = {"marker": r"$\uparrow$", "markersize": 9}
        arrows = seed_dots(ax, x[is_bound], bounds["P_least"], bounds, **arrow, **look)
        describe(arrows, series=f"lower bound: {label}", x=bounds["level"])


def recovery_and_steps(results: Results) -> Captioned:
    """Draw the P at which `grouping` recovers each level, and at which each model takes each step.

    The symbols of level l are what step l + 1 needs, so they are drawn at that step.
    """
    recovery = level_recovery(results)
    steps = longest_context(results, loss_steps(results))
    both = pd.concat(
        [steps.assign(is_step=True), recovery.assign(is_step=False, level=recovery["level"] + 1)],
        ignore_index=True,
    )
    shown = facets(results, both, SOURCE, ["P"])
    figure, axes = panels(len(shown), 2 if len(shown) == 4 else 3, (4, 3.2))
    for ax, panel in zip(axes, shown, strict=True):
        predicted = panel.rows.groupby("level")["P_level"].first()
        ends = predicted.index - 0.4, predicted.index + 0.4
        ax.hlines(predicted, *ends, color=GREY, lw=1, label=r"$P_\ell$ (Eq. 12)")
        for each in panel.series:
            is_step = each.rows["is_step"]
            _draw_sizes(ax, each, each.rows[is_step], f"{each.label}: loss", each.colour)
            if not is_step.all():
                _draw_sizes(ax, each, each.rows[~is_step], f"{each.label}: symbols", "none")
        ax.set_yscale("log", base=2)
        ax.set(xticks=predicted.index, xlabel=r"Step, $\ell$", ylabel="Training examples, P")
        ax.set_title(source_title(panel.where))
    legend(figure)
    later_steps = by_level(conditions(results, steps[steps["level"] > 1]), "step")
    effect = "correlations reveal the symbols of level ℓ near P_(ℓ+1)"
    text = caption(
        "Filled marks are the P at which each seed's loss is halfway through step ℓ. Hollow marks "
        "are the P at which grouping tuples by their correlations recovers half of the symbols of "
        "level ℓ − 1, which that step needs. An arrow marks the largest P at which a step was "
        "not taken, leaving out runs that were still improving at their cap on steps. This shows "
        "whether correlations suffice, and not that networks use them.",
        finding(effect, rules.RECOVERY_IS_NEAR, by_level(conditions(results, recovery))),
        finding("the loss takes step ℓ near P_ℓ", rules.STEP_IS_NEAR, later_steps),
        about_training(results, loss_curves(results).drop(columns="capped")),
    )
    return Captioned(figure, text)
