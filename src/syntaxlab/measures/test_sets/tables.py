"""The tables of a study's `tests`: by test, by phenomenon and by item."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.numerics.intervals import margin_over_strings, proportion
from syntaxlab.report.results import Results


def _weighted_mean(items: pd.DataFrame, column: str) -> tuple[float, float]:
    """Return the token-weighted mean of a column of scores, and its 95% interval's half-width.

    Items with no token count, as a recogniser's are, count equally. The mean is NaN if any item
    lacks the score, since a mean over the others would flatter the model.
    """
    values, weights = items[column].to_numpy(float), items["tokens"].fillna(1).to_numpy(float)
    with np.errstate(invalid="ignore"):  # a loss may be infinite
        mean = float(values @ weights / weights.sum())
        margin = margin_over_strings(values * weights, weights)
    return mean, margin if len(items) > 1 else np.nan


def _of_outputs(items: pd.DataFrame) -> dict[str, float]:
    """Return the scores of the task `transduction`, if the items are pairs of input and output."""
    if "exact_match" not in items or items["exact_match"].isna().all():
        return {}
    return {
        "exact_match": items["exact_match"].astype(float).mean(),
        "token_accuracy": items["right_tokens"].sum() / max(1, items["scored_tokens"].sum()),
        "first_token": items["first_token"].astype(float).mean(),
    }


def _scores(items: pd.DataFrame) -> dict[str, Any]:
    """Summarise the results on some test items as one row of accuracy, KL divergence and loss.

    `metric` names the first of those three that is available, and `low` and `high` give its 95%
    interval.
    """
    (loss, loss_margin), (kl, kl_margin) = (_weighted_mean(items, name) for name in ("loss", "kl"))
    accuracy = np.nan
    if items["correct"].notna().any():
        metric, (accuracy, low, high, _) = "accuracy", proportion(items["correct"].to_numpy(bool))
    elif items["kl"].notna().any():
        metric, low, high = "kl", np.maximum(0, kl - kl_margin), kl + kl_margin
    else:
        metric, low, high = "loss", loss - loss_margin, loss + loss_margin
    return {
        "examples": len(items),
        "metric": metric,
        "accuracy": accuracy,
        "kl": kl,
        "loss": loss,
        "low": low,
        "high": high,
        "chance": items["chance"].mean(),
        "ties": items["tie"].astype(float).sum(min_count=1),
        "all_predictions": items["all_predictions"].astype(float).mean(),
        "oracle_loss": _weighted_mean(items, "oracle_loss")[0],
        "perplexity": np.exp(loss) if items["tokens"].notna().any() else np.nan,
        "unknown_share": items["unknown_words"].sum() / max(1, items["words"].sum()),
        "seen_in_training": items["seen_in_training"].astype(float).mean(),
        "no_verdict": int(items["no_verdict"].sum()),
        **_of_outputs(items),
    }


def _table(groups: Iterable[tuple[dict[str, Any], pd.DataFrame]]) -> pd.DataFrame:
    return pd.DataFrame(where | _scores(rows) for where, rows in groups).astype({"ties": "Int64"})


def items(results: Results) -> pd.DataFrame:
    """Return a table with a row for each trained model, test set and item.

    A minimal pair that names no linguistic phenomenon gets its test's name in that column.
    """
    rows = results["tests"]
    is_judged = rows["tie"].notna()  # only pairs and suites have phenomena
    rows["phenomenon"] = rows["phenomenon"].where(rows["phenomenon"].notna(), rows["test"])
    rows["phenomenon"] = rows["phenomenon"].where(is_judged)
    flags = "correct", "all_predictions", "tie", "seen_in_training"
    return rows.astype(dict.fromkeys(flags, "boolean") | {"label": "Int64", "tokens": "Int64"})


def tests(results: Results) -> pd.DataFrame:
    """Return a table of each model's scores on each test set, at each saved step and at the end."""
    return _table(results.each(items(results)))


def phenomena(results: Results) -> pd.DataFrame:
    """Return a table of each trained model's scores on each linguistic phenomenon.

    Items are pooled over all the test files that one file pattern matched, such as those of BLiMP.
    Any other test is scored on its own.
    """
    rows = items(results).dropna(subset="phenomenon")
    if rows.empty:
        raise NotApplicable("no test has minimal pairs or a suite")
    rows["collection"] = rows.get("collection", rows["test"]).fillna(rows["test"])
    return _table(results.each(rows, "collection", "phenomenon", without=["test"]))
