"""The sentences of a caption that are computed from the curves drawn."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from syntaxlab.papers.cagnetta2024.rules import Rule
from syntaxlab.papers.rules import INCONCLUSIVE, NOT_REPRODUCED, REPRODUCED
from syntaxlab.report.figures.panels import SOURCE
from syntaxlab.report.figures.series import series
from syntaxlab.report.results import Results

Conditions = Iterable[tuple[str, pd.DataFrame]]  # each has a label, and rows that a rule reads

_PAPERS_OPTIMISER = {"attention": "adam", "encoder": "adam", "cnn": "sgd"}
_OPTIMISERS = {"adam": "Adam", "sgd": "SGD", "muon": "Muon"}
_OUTCOMES = {
    REPRODUCED: "shows this",
    NOT_REPRODUCED: "shows its absence",
    INCONCLUSIVE: "does not decide it",
}


def conditions(results: Results, table: pd.DataFrame, *along: str) -> Conditions:
    """Split a table into conditions, within which only the seeds, P and `along` vary."""
    found = series(results, table, ["P", *along]) if len(table) else []
    return [(each.label, each.rows) for each in found]


def by_level(found: Conditions, noun: str = "level") -> Conditions:
    """Split each condition by its column `level`, which the labels then call `noun`."""
    return [
        (f"{label}, {noun} {level}", part)
        for label, rows in found
        for level, part in rows.groupby("level")
    ]


def longest_context(results: Results, table: pd.DataFrame) -> pd.DataFrame:
    """Keep the rows of the longest context that each grammar was trained with."""
    grammar = results.settings(table, SOURCE).fillna("")
    longest = table["t"].groupby([grammar[name] for name in grammar]).transform("max")
    return table[table["t"] == longest]


def _value(rule: Rule, rows: pd.DataFrame) -> str:
    """Return a rule's estimate on these rows as text, or the reason that there is none."""
    if rule.is_undertrained(rows):
        return "undertrained"
    value, low, high, n = rule.estimate(rows)
    if np.isnan(value):
        return "no value in this sweep"
    if np.isinf(high) and n == 1:
        return f"{value:.2g}, from one seed"
    if np.isinf(high) and value == low:
        return f"above {value:.2g}"
    return f"{value:.2g}" if low == high else f"{value:.2g} [{low:.2g}, {high:.2g}]"


def finding(effect: str, rule: Rule, found: Conditions, lead: str = "The paper predicts") -> str:
    """Return sentences that state an effect, and say where the figure shows it or its absence."""
    cases: dict[str, list[str]] = {verdict: [] for verdict in _OUTCOMES}
    for label, rows in found:
        cases[rule.verdict(rows)].append(f"{label} ({_value(rule, rows)})")
    outcomes = [f"The figure {_OUTCOMES[k]} for {'; '.join(v)}." for k, v in cases.items() if v]
    if not outcomes:
        return ""
    test = f"{lead} that {effect}. We measure {rule.quantity}, which should be {rule.band}."
    return " ".join([test, *outcomes])


def about_training(results: Results, rows: pd.DataFrame) -> str:
    """Return sentences on the undertrained runs in `rows`, and on optimisers unlike the paper's."""
    flags = rows.drop_duplicates("run").reindex(columns=["capped", "behind_ngram"])
    capped, behind = flags.astype(float).sum().astype(int)
    sentences = []
    if capped:
        sentences.append(
            f"Red rings mark runs that reached their cap on steps while still improving ({capped} "
            f"of {len(flags)}). The rules leave them out."
        )
    if behind:
        sentences.append(
            f"A network that loses to the n-gram at the largest P is undertrained, and decides "
            f"nothing. Red rings mark the {behind} such runs."
        )
    runs = results.runs[results.runs["run"].isin(rows["run"])]
    for kind, ours in runs.reindex(columns=["kind", "optimizer"]).dropna().drop_duplicates().values:
        if (theirs := _PAPERS_OPTIMISER.get(kind, ours)) != ours:
            sentences.append(
                f"Our {kind} model is trained with {_OPTIMISERS[ours]}, and the paper's with "
                f"{_OPTIMISERS[theirs]}."
            )
    return " ".join(sentences)


def caption(*sentences: str) -> str:
    """Join the parts of a caption, of which some may be empty."""
    return " ".join(filter(None, sentences))
