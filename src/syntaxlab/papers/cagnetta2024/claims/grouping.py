"""The claims on the learner of §4.1: that correlations suffice, and not that networks use them."""

from collections.abc import Iterator

from syntaxlab.grammar.rhm import Shape
from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.claims.base import CURVES, rows_of, ruled
from syntaxlab.papers.cagnetta2024.tables.exponent import loss_exponent
from syntaxlab.papers.cagnetta2024.tables.steps import loss_curves
from syntaxlab.papers.cagnetta2024.tables.symbols import level_recovery
from syntaxlab.papers.rules import Claim
from syntaxlab.theory.closed_forms import alpha

_GROUPING = CURVES.replace(builtin_model="grouping", s=2)
_DEEP = Shape(L=6, s=2, v=16, m=4)


def claims() -> Iterator[Claim]:
    """Yield the claims on what correlations suffice for, and on the exponent of Eq. 13."""
    figure = "recovery_and_steps"
    for m in 8, 11:
        runs, suffice = _GROUPING.replace(L=3, v=32, m=m, t=7), f"At m = {m}, correlations suffice"
        text, rows = f"{suffice} to reach the Bayes loss", rows_of(loss_curves)
        yield ruled(text, 0, rules.REACHES_BAYES_LOSS, rows, [runs], figure)
        for level in 1, 2:
            text = f"{suffice} to recover level {level} from about P_{level + 1} on"
            rows, recovery = rows_of(level_recovery, level=level), runs.of("symbol_recovery")
            yield ruled(text, 1, rules.RECOVERY_IS_NEAR, rows, [recovery], figure)
    yield ruled(
        "Learning from correlations gives the exponent of Eq. 13 on a deep grammar",
        alpha(_DEEP),
        rules.exponent(alpha(_DEEP)),
        rows_of(loss_exponent),
        [_GROUPING.replace(L=_DEEP.L, v=_DEEP.v, m=_DEEP.m, t=_DEEP.length - 1)],
        "loss_exponent",
    )
