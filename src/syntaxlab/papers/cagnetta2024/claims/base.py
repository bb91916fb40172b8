"""What the groups of claims share: their selections of runs, and how a rule becomes a claim."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

from syntaxlab.papers.cagnetta2024.rules import Rule
from syntaxlab.papers.rules import Claim, Null, Premise, pick
from syntaxlab.papers.selection import Selection
from syntaxlab.report.results import Results

Reader = Callable[..., pd.DataFrame]  # takes one `Results` for each of a claim's selections

FEWEST_SEEDS = 3
RHM = Selection({"builtin_source": "rhm", "n_c": None, "zipf": 0})
CURVES = RHM.of("summary", "rhm_theory", "bayes_floor", "log", task="last_token").across("P")


@lru_cache(maxsize=8)
def _table(make: Reader, results: Results) -> pd.DataFrame:
    """Make a table once, although a claim's value, premise and null all read it."""
    return make(results)


def rows_of(table: Reader, **where: Any) -> Reader:
    """Return a reader of the rows of `table` that have these values, for the first selection."""
    return lambda results, *_: pick(_table(table, results), **where)


def ruled(
    text: str,
    paper_value: float | None,
    rule: Rule,
    rows: Reader,
    selections: list[Selection],
    figure: str,
    null: Null | None = None,
    premises: Sequence[Premise] = (),
) -> Claim:
    """Return the claim that `rule` decides on `rows`, unless its models are undertrained.

    `premises` are further conditions without which the claim is inconclusive.
    """
    trained = Premise(
        "stop improving before their cap on steps",
        lambda *results: not rule.is_undertrained(rows(*results)),
    )
    return Claim(
        text,
        paper_value,
        rule.quantity,
        rule.band,
        lambda *results: rule.estimate(rows(*results)),
        selections,
        figure=figure,
        null=null,
        premises=[trained, *premises],
        fewest_seeds=FEWEST_SEEDS,
    )
