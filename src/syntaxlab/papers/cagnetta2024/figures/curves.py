"""Learning curves on the Random Hierarchy Model: Figs. 2 and 6, and `cnn` against `lcn`."""

from contextlib import suppress

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.figures.captions import (
    Conditions,
    about_training,
    by_level,
    caption,
    conditions,
    finding,
    longest_context,
)
from syntaxlab.papers.cagnetta2024.figures.marks import marked_curve
from syntaxlab.papers.cagnetta2024.tables.steps import loss_curves, loss_steps
from syntaxlab.report.figures.curves import curve_panels
from syntaxlab.report.figures.style import Captioned
from syntaxlab.report.results import Results


def _steps(results: Results, *levels: int) -> Conditions:
    """Return these steps of each condition at its longest context, under equally likely rules."""
    with suppress(NotApplicable):
        steps = longest_context(results, loss_steps(results))
        is_uniform = results.settings(steps, ["zipf"])["zipf"] == "0"
        return conditions(results, steps[is_uniform & steps["level"].isin(levels)])
    return []


def _with_findings(results: Results, *findings: str) -> Captioned:
    """Draw test loss against training set size, with these findings in the caption."""
    table = loss_curves(results)
    description = (
        "Test loss against training set size. Dashed lines are the exact Bayes loss of the drawn "
        "grammars with each level known."
    )
    text = caption(description, *findings, about_training(results, table))
    return Captioned(curve_panels(results, table, marked_curve), text)


def _near(results: Results) -> str:
    """Return sentences on whether the first two steps come where Eq. 12 predicts."""
    found = by_level(_steps(results, 1, 2), "step")
    return finding("step ℓ comes near P_ℓ", rules.STEP_IS_NEAR, found)


def steps(results: Results) -> Captioned:
    """Draw learning curves, and say whether they fall in steps near P_1 and P_2 (Fig. 2)."""
    effect = "a plateau separates the first two steps"
    plateau = finding(effect, rules.PLATEAU, _steps(results, 1))
    return _with_findings(results, plateau, _near(results))


def third_step(results: Results) -> Captioned:
    """Draw learning curves, and say whether their third step comes before P_3 (Fig. 6)."""
    effect, found = "a CNN takes step 3 before P_3", _steps(results, 3)
    cnns = [(label, rows) for label, rows in found if _model(results, rows) == "cnn"]
    early = finding(effect, rules.STEP_IS_EARLY, cnns, "The paper finds")
    return _with_findings(results, early, _near(results))


def _model(results: Results, rows: pd.DataFrame) -> str | None:
    """Return the name of the built-in model whose results these rows hold."""
    return results.builtin("model", rows.iloc[0].to_dict())


def weight_sharing(results: Results) -> Captioned:
    """Draw learning curves, and say whether the third step comes later without weight sharing.

    Each `lcn` is compared with the `cnn` of the same study and swept settings.
    """
    found, pairs = _steps(results, 2, 3), []
    for label, rows in found:
        settings = results.keys(rows, ["model"])
        for _, control in found:
            is_pair = (_model(results, rows), _model(results, control)) == ("lcn", "cnn")
            if is_pair and len(rows[settings].merge(control[settings])):
                pairs.append((label, rules.beside_control(rows, control)))
    effect = "weight sharing brings a CNN's third step forward"
    answer = finding(effect, rules.SHARING_EXPLAINS, pairs, "The paper conjectures")
    description = "The `lcn` is the `cnn` with separate weights at each position."
    return _with_findings(results, description, answer)
