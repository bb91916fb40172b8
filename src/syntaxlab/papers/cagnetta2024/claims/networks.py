"""The claims about the learning curves and representations of networks on the RHM."""

from collections.abc import Iterator

from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.claims.base import CURVES, rows_of, ruled
from syntaxlab.papers.cagnetta2024.tables.steps import loss_curves, loss_steps
from syntaxlab.papers.cagnetta2024.tables.symbols import sensitivity_curves, sensitivity_falls
from syntaxlab.papers.rules import Claim, Null
from syntaxlab.papers.selection import Selection

# The second value in each pair is the smaller grammar of config.yaml.
_ATTENTION = CURVES.replace(builtin_model="attention", L=3, s=2, v=(32, 16), m=(8, 4))
_WHOLE_CNN = CURVES.replace(builtin_model="cnn", L=3, s=(3, 2), v=(11, 24), m=(8, 6), t=(26, 7))
_TERNARY = CURVES.replace(builtin_model="cnn", L=3, s=3, v=11)
_SENSITIVITY = CURVES.of(
    "sensitivity", "rhm_theory", "log", builtin_model="cnn", L=4, s=2, v=16, m=4, t=15, at=None
)


def _step_is_near(subject: str, level: int, runs: Selection, figure: str) -> Claim:
    """Return the claim that a step comes near P_l, beside where a smooth curve would put it."""
    rows = rows_of(loss_steps, level=level)
    null = Null(
        "a power law fitted to the same curve",
        lambda results: rows(results)["ratio_if_smooth"].median(),
    )
    text = f"{subject} takes step {level} near P_{level}"
    return ruled(text, 1, rules.STEP_IS_NEAR, rows, [runs], figure, null=null)


def _transformer() -> Iterator[Claim]:
    """Yield the claims of Fig. 2."""
    figure = "rhm_learning_curves"
    for subject, runs in (
        ("The transformer", _ATTENTION.replace(t=7)),
        ("At m = 11, the transformer", _ATTENTION.replace(t=7, v=32, m=11)),
    ):
        for level in 1, 2:
            yield _step_is_near(subject, level, runs, figure)
        text = f"{subject} has a plateau between steps 1 and 2"
        yield ruled(text, None, rules.PLATEAU, rows_of(loss_steps, level=1), [runs], figure)
    for t in 1, 3:
        text = f"With context {t}, the transformer's loss saturates at its plateau"
        runs = _ATTENTION.replace(t=t)
        yield ruled(text, 0, rules.REACHES_BAYES_LOSS, rows_of(loss_curves), [runs], figure)


def _sensitivity() -> Iterator[Claim]:
    """Yield the claims of Fig. 3."""
    figure = "rhm_sensitivity"
    for level in 1, 2, 3:
        text = f"The last layer comes to ignore the rules of level {level} near P_{level + 1}"
        rows = rows_of(sensitivity_falls, level=level, layer=4)
        yield ruled(text, 1, rules.FALL_IS_NEAR, rows, [_SENSITIVITY], figure)
    for level in 1, 2:
        text = f"Only the layers above {level} come to ignore the rules of level {level}"
        rows = rows_of(sensitivity_curves, level=level)
        yield ruled(text, None, rules.ONLY_LAYERS_ABOVE, rows, [_SENSITIVITY], figure)


def _cnn() -> Iterator[Claim]:
    """Yield the claims of Figs. 6 to 9."""
    figure, third = "cnn_learning_curves", rows_of(loss_steps, level=3)
    for level in 1, 2:
        yield _step_is_near("The CNN", level, _WHOLE_CNN, figure)
    text = "The CNN takes step 3 before P_3"
    yield ruled(text, None, rules.STEP_IS_EARLY, third, [_WHOLE_CNN], figure)
    text, runs = "An n-gram with the same data does not take step 3", _WHOLE_CNN
    runs = runs.replace(builtin_model="ngram")
    yield ruled(text, None, rules.STEP_IS_MISSED, third, [runs], figure)
    for level, figure in (1, "cnn_first_step"), (2, "cnn_second_step"):
        text = f"The CNN's step {level} scales with m as P_{level} does"
        rows = rows_of(loss_steps, level=level)
        yield ruled(text, 1, rules.SCALES_WITH_M, rows, [_TERNARY.across("m", "P")], figure)
    text, runs = "The first step's P grows as t + 1", _TERNARY.replace(m=11).across("t", "P")
    first = rows_of(loss_steps, level=1)
    yield ruled(text, 1, rules.SCALES_WITH_T, first, [runs], "context_first_step")


def claims() -> Iterator[Claim]:
    for group in _transformer, _sensitivity, _cnn:
        yield from group()
