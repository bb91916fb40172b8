"""Where the loss falls in steps (Figs. 7 to 9 of Cagnetta & Wyart), and P* for the root task."""

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.figures.captions import (
    about_training,
    caption,
    conditions,
    finding,
)
from syntaxlab.papers.cagnetta2024.figures.marks import marked_curve
from syntaxlab.papers.cagnetta2024.tables import steps as tables
from syntaxlab.report.figures.curves import loss_axes
from syntaxlab.report.figures.numbers import describe
from syntaxlab.report.figures.panels import (
    SOURCE,
    source_title,
)
from syntaxlab.report.figures.series import (
    facets,
    mean_and_range,
    seed_dots,
    series,
)
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    legend,
    panels,
)
from syntaxlab.report.results import Results
from syntaxlab.report.tables import curves

_TOP = 1.5


def _curves_with_drop_left(results: Results, level: int) -> pd.DataFrame:
    """Return the learning curves, with a column `left` for the share of a loss drop still to come.

    The loss drops once for each level of a hierarchical grammar that is learnt, and `level` selects
    the drop. `left` is the test loss, rescaled to be 1 at the optimal loss before that level is
    learnt and 0 at the optimal loss after.
    """
    theory = results["rhm_theory"]
    table = tables.loss_curves(results).drop(columns="bayes_loss")
    if level > theory["level"].max():
        raise NotApplicable(f"the grammar has no level {level}")
    above = curves.joined(results, table, theory[theory["level"] == level - 1])
    below = curves.joined(results, table, theory[theory["level"] == level])
    height = above["bayes_loss"] - below["bayes_loss"]
    return below.assign(left=(below["test_loss"] - below["bayes_loss"]) / height)


def _draw_rescaled(results: Results, level: int, by_context: bool) -> Captioned:
    """Draw test loss against training set size, both raw and rescaled around one drop in loss.

    The drop is the one that comes from learning this `level` of the grammar. Sizes are divided by
    the size at which theory predicts it and, with `by_context`, also by the context length plus
    one.
    """
    table = _curves_with_drop_left(results, level)
    table["scaled"] = table["P"] / table["P_level"] / (table["t"] + 1 if by_context else 1)
    scale = f"$P / ((t + 1) P_{level})$" if by_context else f"$P / P_{level}$"
    figure, (raw, scaled) = panels(2, size=(3.8, 3))
    for each in series(results, table, ["P"]):
        marked_curve(raw, each.rows, "P", "test_loss", label=each.label, **each.look)
        marked_curve(scaled, each.rows, "scaled", "left", **each.look)
    loss_axes(raw)
    for height in 0, 1:
        scaled.axhline(height, color=GREY, linestyle="--", linewidth=0.8)
    scaled.set(xscale="log", xlabel=f"Rescaled size, {scale}")
    scaled.set(ylabel=f"Share of step {level} still to take", ylim=(-0.3, _TOP))
    if (shown := table.loc[table["left"] < _TOP, "scaled"]).size:  # earlier steps lie above the top
        scaled.set_xlim(left=shown.min() / 2)
    legend(figure)
    rule, swept = (rules.SCALES_WITH_T, "t") if by_context else (rules.SCALES_WITH_M, "m")
    effect = f"the P of step {level} is proportional to {'t + 1' if by_context else f'P_{level}'}"
    steps = tables.loss_steps(results).loc[lambda rows: rows["level"] == level]
    lead = "The paper finds" if by_context else "The paper predicts"
    near = f"step {level} comes near P_{level}"
    text = caption(
        "Learning curves, and the same with the loss scaled between the exact plateaus on either "
        f"side of step {level}, so that the curves should coincide between the dashed lines.",
        finding(effect, rule, conditions(results, steps, swept), lead),
        "" if by_context else finding(near, rules.STEP_IS_NEAR, conditions(results, steps)),
        about_training(results, table),
    )
    return Captioned(figure, text)


def first_step(results: Results) -> Captioned:
    """Draw learning curves to test whether the first drop in loss comes where theory predicts.

    One panel shows test loss against training set size. The other divides that size by the size
    predicted for learning the grammar's first level, so that the drops should coincide.
    """
    return _draw_rescaled(results, 1, by_context=False)


def second_step(results: Results) -> Captioned:
    """Draw learning curves to test whether the second drop in loss comes where theory predicts.

    One panel shows test loss against training set size. The other divides that size by the size
    predicted for learning the grammar's second level, so that the drops should coincide.
    """
    return _draw_rescaled(results, 2, by_context=False)


def context_first_step(results: Results) -> Captioned:
    """Draw learning curves to test whether a longer context delays the first drop in loss.

    One panel shows test loss against the training set size P. The other plots against P / (P₁ (t +
    1)), where P₁ is the size at which theory predicts the drop and t is the context length. The
    drops coincide there if the delay is proportional to t + 1.
    """
    return _draw_rescaled(results, 1, by_context=True)


def sample_complexity(results: Results) -> Captioned:
    """Draw how much data models need to classify a sentence by the root symbol of its tree.

    One panel shows test error against training set size, divided by the size that theory predicts.
    The other compares the predicted size with the size at which the error falls to a tenth of the
    error of guessing.
    """
    found, runs = tables.sample_complexity(results), results["summary"]
    classes = runs["n_c"].astype("Float64").fillna(runs["v"]).astype(float)
    runs = runs.assign(
        scaled=runs["P"] / (classes * runs["m"] ** runs["L"]),
        error=(1 - runs["test_accuracy"]) / (1 - 1 / classes),
    )
    figure, (left, right) = panels(2, size=(3.8, 3))
    for grammar in facets(results, runs, SOURCE, ["P"], most=len(runs)):
        for each in grammar.series:
            line = mean_and_range(left, each.rows, "scaled", "error", color=each.colour, lw=1)
            describe(line, grammar=source_title(grammar.where))
    for grammar in facets(results, found, SOURCE, ["P"], most=len(found)):
        for each in grammar.series:
            dodged = each.rows["predicted"] * 1.1**each.place
            dots = seed_dots(
                right, dodged, each.rows["P_star"], each.rows, label=each.label, **each.look
            )
            describe(dots, x=each.rows["predicted"], grammar=source_title(grammar.where))
    span = np.array([found["predicted"].min() / 1.3, found["predicted"].max() * 1.3])
    right.plot(span, span, "--", color=GREY, label="$P^* = n_c m^L$")
    left.axhline(0.1, color=GREY, linestyle=":")
    left.set(
        xscale="log", xlabel="Training examples, $P / (n_c m^L)$", ylabel="Test error over chance's"
    )
    right.set(xscale="log", yscale="log", xlabel="Predicted size, $n_c m^L$")
    right.set_ylabel("Measured size, $P^*$")
    legend(figure)
    missing = found["P_star"].isna().sum()
    return Captioned(
        figure,
        "The root task. The first panel has test error against rescaled training set size, with a "
        "curve for each grammar. The second has P*, where the error falls to a tenth of chance's. "
        "Points parallel to the dashed line need data in proportion to n_c·m^L. "
        f"{missing} of {len(found)} curves do not cross that level within the sweep.",
    )
