"""The tables of the task `transduction`: scores by test, by length, over seeds and by rule."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.measures.transduction.specs import LONGER
from syntaxlab.numerics.intervals import proportion
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns

SCORES = "exact_match", "token_accuracy", "first_token"
BASELINES = "copy", "commonest"
BASELINE_SCORES = [f"baseline_{name}_{score}" for name in BASELINES for score in SCORES]
RULE_SCORES = [
    f"{rule}_{score}"
    for score in ("first_token", "exact_match")
    for rule in ("hierarchical", "linear")
]


def items(results: Results) -> pd.DataFrame:
    """Return a row for each run and pair, from the source's own tests and from named ones."""
    own, named = results["transduction"], results.get("tests")
    if "exact_match" not in named:
        return own
    columns = list(dict.fromkeys([*own, *results.keys(named)]))
    return pd.concat([own, named.dropna(subset="exact_match").filter(columns)], ignore_index=True)


def _token_accuracy(rows: pd.DataFrame, prefix: str) -> float:
    """Return the share of tokens that are right.

    In the test `longer` it is the mean of that share at each length, as DeepMind's score is.
    """
    counts = rows[[f"{prefix}right_tokens", f"{prefix}scored_tokens"]].astype(float)
    lengths = rows["input_length"].where(rows["test"] == LONGER, 0)
    right, scored = (column for _, column in counts.groupby(lengths).sum().items())
    return float((right / scored).mean())


def _accuracies(rows: pd.DataFrame, prefix: str = "") -> dict[str, float]:
    """Return the three scores of the model, or of the baseline whose columns have this prefix."""
    return {
        "exact_match": rows[f"{prefix}exact_match"].astype(float).mean(),
        "token_accuracy": _token_accuracy(rows, prefix),
        "first_token": rows[f"{prefix}first_token"].astype(float).mean(),
    }


def summarise(rows: pd.DataFrame) -> dict[str, Any]:
    """Summarise one run's pairs as a row. `low` and `high` bound the exact match."""
    is_exact, is_seen = (rows[name].to_numpy(bool) for name in ("exact_match", "seen_in_training"))
    _, low, high, examples = proportion(is_exact)
    return {
        "examples": examples,
        **_accuracies(rows),
        "low": low,
        "high": high,
        **{
            f"baseline_{name}_{score}": value
            for name in BASELINES
            for score, value in _accuracies(rows, f"{name}_").items()
        },
        "seen_in_training": is_seen.mean(),
        "unseen_accuracy": proportion(is_exact[~is_seen]).value,
        "no_verdict": int(rows["no_verdict"].sum()),
    }


def _published(results: Results, table: pd.DataFrame) -> list[float]:
    """Return DeepMind's score for each row of the test `longer` that follows their protocol."""
    protocols = results.settings(table, ["output_mode", "max_length"]).to_numpy()
    return [
        results.published("token_accuracy", row, *protocol) if row["test"] == LONGER else np.nan
        for row, protocol in zip(table.to_dict("records"), protocols, strict=True)
    ]


def by_test(results: Results) -> pd.DataFrame:
    """Return a table of each run's scores on each test, beside the baselines."""
    groups = results.each(items(results), "test")
    table = pd.DataFrame(where | summarise(rows) for where, rows in groups)
    return table.assign(paper_token_accuracy=_published(results, table))


def by_length(results: Results) -> pd.DataFrame:
    """Return a table of each run's scores on each test, for each length of input."""
    groups = results.each(items(results).sort_values("input_length"), "test", "input_length")
    table = pd.DataFrame(where | summarise(rows) for where, rows in groups)
    return table.sort_values(["study", "source", "run", "test", "input_length"], ignore_index=True)


def _over_seeds(
    results: Results, table: pd.DataFrame, scores: Iterable[str], beside: Iterable[str] = ()
) -> pd.DataFrame:
    """Return a row for each condition and test, with the mean and the best of `scores` over seeds.

    The columns in `beside` get only their mean.
    """
    rows = []
    for where, runs in results.across(table, *seed_columns(table)):
        for test, part in runs.groupby("test", sort=False):
            row = where | {"test": test, "seeds": len(part)}
            for score in scores:
                row |= {f"mean_{score}": part[score].mean(), f"best_{score}": part[score].max()}
            rows.append(row | {name: part[name].mean() for name in beside})
    return pd.DataFrame(rows)


def summary(results: Results) -> pd.DataFrame:
    """Return a table of the mean and the best of each score over seeds, on each test."""
    beside = "paper_token_accuracy", *BASELINE_SCORES, "seen_in_training"
    return _over_seeds(results, by_test(results), SCORES, beside)


def rules(results: Results) -> pd.DataFrame:
    """Return a table of how often each run's questions follow each rule, on each test.

    The two rules agree on the test `held_out`. `other_first_token` is the share of questions that
    begin as neither rule says.
    """
    table = []
    for where, rows in results.each(results["question_formation"], "test"):
        is_other = ~(rows["hierarchical_first_token"] | rows["linear_first_token"])
        shares = {name: rows[name].mean() for name in RULE_SCORES}
        table.append(
            where | {"examples": len(rows), **shares, "other_first_token": is_other.mean()}
        )
    return pd.DataFrame(table)


def rules_summary(results: Results) -> pd.DataFrame:
    """Return a table of the mean and the highest share of each rule over seeds."""
    return _over_seeds(results, rules(results), RULE_SCORES, ["other_first_token"])
