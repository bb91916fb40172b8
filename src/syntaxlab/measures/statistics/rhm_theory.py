"""What theory says of each level of a Random Hierarchy Model, beside the drawn grammar's truth."""

import pyarrow as pa

from syntaxlab.measures.statistics.specs import BayesFloor
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.sources.specs import Rhm
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.theory import closed_forms
from syntaxlab.theory.exact import bayes_loss

LEVELS = schema(
    "level:int context:int P_level:float loss_bound:float bayes_loss:float alpha:float beta:float"
)
FLOOR = schema("bayes_loss:float")


def levels(source: Rhm) -> pa.Table:
    """Return a table of theoretical values for each level of a Random Hierarchy Model.

    A row gives the training set size predicted to learn the level. It also gives the least possible
    loss in predicting the last token from the rest of its subtree at that level, both exactly and
    as a closed-form upper bound.
    """
    rhm, rows = rhm_of(source), []
    shape = rhm.shape
    for level in range(shape.L + 1):
        context = shape.s**level - 1
        rows.append(
            {
                "level": level,
                "context": context,
                "P_level": closed_forms.sample_complexity(shape, level) if level else None,
                "loss_bound": closed_forms.loss_bound(shape, level),
                "bayes_loss": bayes_loss(rhm, context),
                "alpha": closed_forms.alpha(shape),
                "beta": closed_forms.beta(shape),
            }
        )
    return from_rows(rows, LEVELS)


def floor(source: Rhm, spec: BayesFloor) -> pa.Table:
    """Return a one-row table of the least possible loss on a Random Hierarchy Model's last token.

    The token is predicted from the `spec.t` tokens before it.
    """
    return from_rows([{"bayes_loss": bayes_loss(rhm_of(source), spec.t)}], FLOOR)
