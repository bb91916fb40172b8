"""The tables `comparison` and `comparison_pairs`: models compared on the same test strings."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.recognition.tables.accuracy import BASELINES, is_right, with_baselines
from syntaxlab.numerics.significance import crossed_p_value, holm
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns

_NOT_TESTED = {"difference": np.nan, "p_value": np.nan, "paired_seeds": 0}


def scored_strings(results: Results) -> pd.DataFrame:
    """Return a row for each trained model and each string of its whole test set.

    Added columns say whether the model was `right` (1 or 0), and give its number of `parameters`
    and its longest training length, `trained_to`.
    """
    strings, keys = with_baselines(results["whole_test"]), ["study", "run"]
    runs = results.runs[[*keys, "parameters"]].assign(trained_to=results.training_lengths)
    strings = strings.merge(runs.drop_duplicates(keys), on=keys)
    return strings.assign(right=is_right(strings).astype(float))


@dataclass(frozen=True)
class _Model:
    """One model with one choice of settings, and its results on each test string for all seeds."""

    where: dict[str, Any]
    name: str
    strings: pd.DataFrame

    @property
    def accuracy_by_seed(self) -> pd.Series:
        return self.strings.groupby("seed")["right"].mean()


def _comparable_models(results: Results) -> Iterator[list[_Model]]:
    """Yield lists of models that share a study, a language and the same test strings."""
    strings = scored_strings(results)
    by_test: dict[tuple, list[tuple[dict[str, Any], pd.DataFrame]]] = {}
    for where, rows in results.across(strings, *seed_columns(strings)):
        test = frozenset(rows.loc[rows["run"] == rows["run"].iloc[0], "string"])
        by_test.setdefault((where["study"], where["source"], test), []).append((where, rows))
    for models in by_test.values():
        names = results.labels(pd.concat(rows[:1] for _, rows in models))
        yield [_Model(where, names[rows.index[0]], rows) for where, rows in models]


def paired_test(ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, Any]:
    """Return the mean accuracy of `ours` minus that of `theirs`, with an uncorrected p-value.

    Each table has one model's result for each seed and test string. Only shared seeds are used.
    Both values are NaN if the strings differ, and the p-value is NaN with only one seed.
    """
    seeds = sorted(set(ours["seed"]) & set(theirs["seed"]))
    order = ["seed", *(name for name in seed_columns(ours) if name != "seed"), "string", "legal"]
    a, b = (
        rows[rows["seed"].isin(seeds)].sort_values(order, kind="stable") for rows in (ours, theirs)
    )
    same_strings = a["string"].tolist() == b["string"].tolist()
    if not same_strings or a.groupby("seed").size().nunique() != 1:
        return dict(_NOT_TESTED)
    gaps = (a["right"].to_numpy() - b["right"].to_numpy()).reshape(len(seeds), -1)
    return {"difference": gaps.mean(), "p_value": crossed_p_value(gaps), "paired_seeds": len(seeds)}


def _all_pairs(models: list[_Model]) -> dict[tuple[int, int], dict[str, Any]]:
    """Return the accuracy difference and Holm-corrected p-value of each pair of models i < j."""
    tests = {
        (i, j): paired_test(models[i].strings, models[j].strings)
        for i, j in combinations(range(len(models)), 2)
    }
    corrected = holm(np.array([test["p_value"] for test in tests.values()]))
    return {
        pair: test | {"p_value": p, "uncorrected_p_value": test["p_value"]}
        for (pair, test), p in zip(tests.items(), corrected, strict=True)
    }


def _scores(model: _Model) -> dict[str, Any]:
    """Return one model's size, its accuracy statistics over seeds, and baseline accuracies."""
    rows, scores = model.strings, model.accuracy_by_seed
    longer, seen = rows["tokens"] > rows["trained_to"].astype(float), rows["seen_in_training"]
    return {
        "parameters": int(rows["parameters"].max()),
        "seeds": len(scores),
        "mean": scores.mean(),
        "sd": scores.std(),
        "best": scores.max(),
        "within_training_length": rows["right"][~longer].mean(),
        "beyond_training_length": rows["right"][longer].mean(),
        "seen_in_training": seen.mean(),
        "unseen_accuracy": rows[~seen].groupby("seed")["right"].mean().mean(),
        "test_strings": len(rows) // rows["run"].nunique(),
        "no_verdict": int(rows["accepted"].isna().sum()),
        **{f"baseline_{name}": is_right(rows, name).mean() for name in BASELINES},
    }


def comparison(results: Results) -> pd.DataFrame:
    """Return a table of each model's accuracy on each language, and its gap from the best model.

    The best model is picked after seeing the data, so the gap's p-value is corrected for all pairs
    of models.
    """
    rows = []
    for models in _comparable_models(results):
        tests = _all_pairs(models)
        best = int(np.argmax([model.accuracy_by_seed.mean() for model in models]))
        for k, model in enumerate(models):
            test = tests.get((min(k, best), max(k, best)), _NOT_TESTED | {"difference": 0.0})
            against = {
                "against": models[best].name,
                "difference": -test["difference"] if k > best else test["difference"],
                "p_value": test["p_value"],
            }
            rows.append(model.where | _scores(model) | against)
    return pd.DataFrame(rows)


def pairs(results: Results) -> pd.DataFrame:
    """Return the accuracy difference and p-value of each pair of models with the same test set."""
    rows = [
        models[i].where | {"against": models[j].name} | test
        for models in _comparable_models(results)
        for (i, j), test in _all_pairs(models).items()
    ]
    if not rows:
        raise NotApplicable("no language has two models")
    return pd.DataFrame(rows)
