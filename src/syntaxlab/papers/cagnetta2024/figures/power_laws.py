"""Whether learning curves follow a power law: on a deep grammar, and under Zipfian rules."""

from contextlib import suppress

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.errors import NotApplicable
from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.figures.captions import (
    Conditions,
    about_training,
    caption,
    conditions,
    finding,
)
from syntaxlab.papers.cagnetta2024.figures.marks import marked_curve
from syntaxlab.papers.cagnetta2024.tables import exponent
from syntaxlab.papers.cagnetta2024.tables.collapses import matching
from syntaxlab.papers.cagnetta2024.tables.steps import loss_curves, loss_steps
from syntaxlab.report.figures.curves import loss_axes
from syntaxlab.report.figures.panels import SOURCE, source_title
from syntaxlab.report.figures.series import Facet, facets, over_seeds
from syntaxlab.report.figures.style import Captioned, legend, literal, panels
from syntaxlab.report.results import Results

_EXCESS = "Test loss above the Bayes loss, against training set size."


def _draw_excess(ax: Axes, panel: Facet, title: str) -> None:
    """Draw each series' loss above the Bayes loss, on logarithmic axes."""
    for each in panel.series:
        marked_curve(ax, each.rows, "P", "excess_loss", label=each.label, **each.look)
    ax.set_yscale("log", nonpositive="mask")
    loss_axes(ax)
    ax.set(ylabel="Loss above the Bayes loss (nats)", title=title)


def _draw_prediction(ax: Axes, curve: pd.DataFrame, fit: pd.Series) -> None:
    """Draw the slope of Eq. 13 over the range of the fit, through the middle of one curve."""
    means = over_seeds(curve, "P", "excess_loss")["mean"].loc[fit["fit_from"] : fit["fit_to"]]
    if len(means := means[means > 0]):
        shape = means.index.to_numpy(float) ** -fit["predicted"]
        line = shape * np.exp(np.log(means.to_numpy() / shape).mean())
        ax.plot(means.index.astype(float), line, "--", color="black", lw=1, label="slope of Eq. 13")


def loss_exponent(results: Results) -> Captioned:
    """Draw each learning curve's excess loss, beside the power law of Eq. 13."""
    table, fits, findings = loss_curves(results), pd.DataFrame(), []
    with suppress(NotApplicable):
        fits = exponent.loss_exponent(results)
    shown = facets(results, table, SOURCE, ["P"])
    figure, axes = panels(len(shown), size=(4.6, 3.4))
    for ax, panel in zip(axes, shown, strict=True):
        _draw_excess(ax, panel, source_title(panel.where))
        for each in panel.series:
            if len(own := matching(results, fits, each.rows.iloc[0].to_dict())):
                _draw_prediction(ax, each.rows, fit := own.iloc[0])
                effect = f"the steps add up to a power law with α = {fit['predicted']:.2g} (Eq. 13)"
                rule = rules.exponent(fit["predicted"])
                findings.append(finding(effect, rule, [(each.label, own)]))
    legend(figure)
    fitted = "The exponent is fitted from P_2 to P_(L−2), which needs five levels or more."
    return Captioned(figure, caption(_EXCESS, fitted, *findings, about_training(results, table)))


def _zipfian_beside_uniform(results: Results) -> tuple[Conditions, list[str]]:
    """Return the first steps of each condition with Zipfian rules, beside its uniform control.

    A condition is left out if its control has no plateau, since it then has none to remove. The
    labels of those conditions are returned too.
    """
    steps, pairs, left_out = loss_steps(results).query("level == 1"), [], []
    is_uniform = results.settings(steps, ["zipf"])["zipf"] == "0"
    for label, rows in conditions(results, steps):
        control = matching(results, steps[is_uniform], rows.iloc[0].to_dict() | {"zipf": None})
        if control.empty or is_uniform[rows.index].any():
            continue
        if rules.lacks_plateau(control):
            left_out.append(label)
        else:
            pairs.append((label, rules.beside_control(rows, control)))
    return pairs, left_out


def zipf_steps(results: Results) -> Captioned:
    """Draw the excess loss for each Zipf exponent, with a panel for each model and grammar."""
    table = loss_curves(results)
    shown = facets(results, table, ["source", "model", "L", "s", "v", "m"], ["P"])
    figure, axes = panels(len(shown), size=(4, 3.3), sharey=True)
    for ax, panel in zip(axes, shown, strict=True):
        _draw_excess(ax, panel, f"{literal(panel.where['model'])}: {source_title(panel.where)}")
    legend(figure)
    (pairs, left_out), lead = _zipfian_beside_uniform(results), "A conjecture is"
    text = caption(
        _EXCESS,
        "Rule k of one level has the weight k^−(1 + a), where a is the Zipf exponent, except that "
        "a = 0 means equally likely rules. A power law is a straight line.",
        finding("Zipfian rules remove the plateau", rules.ZIPF_SMOOTHS, pairs, lead),
        finding("they leave a power law", rules.ZIPF_STRAIGHTENS, pairs, lead),
        *(
            f"The figure decides nothing for {label}, because that model has no plateau even with "
            "equally likely rules."
            for label in left_out
        ),
        "" if pairs or left_out else "There is no curve with equally likely rules to compare with.",
        about_training(results, table),
    )
    return Captioned(figure, text)
