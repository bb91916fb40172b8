"""Language by model, on the same test strings."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.recognition.tables.accuracy import BASELINES, with_baselines
from syntaxlab.report.results import Results


def marked(results: Results) -> pd.DataFrame:
    """Each test string with `right`. One with no verdict is wrong, so all face one set."""
    strings, keys = with_baselines(results["whole_test"]), ["study", "run"]
    runs = results.runs.reindex(columns=[*keys, "max_length", "parameters"]).drop_duplicates(keys)
    strings = strings.merge(runs.rename(columns={"max_length": "trained_to"}), on=keys)
    return strings.assign(right=strings["accepted"].eq(strings["legal"]).astype(float))


@dataclass(frozen=True)
class _Entry:
    where: dict[str, Any]
    name: str
    strings: pd.DataFrame

    @property
    def by_seed(self) -> pd.Series:
        return self.strings.groupby("seed")["right"].mean()


def _contests(results: Results) -> Iterator[list[_Entry]]:
    """The entries of each study, source and test."""
    strings = marked(results)
    pooled, shared = results.replicates(strings), {"study", "source", "up_to", "strings", "kinds"}
    for _, rows in results.each(strings, without=set(results.coordinates) - shared):
        names = results.labels(rows, results.unswept(rows))
        groups = results.each(rows, without=pooled)
        yield [_Entry(where, names[mine.index[0]], mine) for where, mine in groups]


def paired_test(ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, Any]:
    """Student's t over the seeds that both have; with one, McNemar's exact test over strings."""
    seeds = sorted(set(ours["seed"]) & set(theirs["seed"]))
    a, b = (
        rows[rows["seed"].isin(seeds)].sort_values(["seed", "string", "legal"], kind="stable")
        for rows in (ours, theirs)
    )
    if not seeds or a["string"].tolist() != b["string"].tolist():
        return {"difference": np.nan, "p_value": np.nan, "paired_over": None}
    gaps = pd.Series(a["right"].to_numpy() - b["right"].to_numpy())
    if len(seeds) == 1:
        wins, losses = int((gaps > 0).sum()), int((gaps < 0).sum())
        p = min(1.0, 2 * special.bdtr(min(wins, losses), wins + losses, 0.5))
    else:
        means = gaps.groupby(a["seed"].to_numpy()).mean()
        t = abs(means.mean()) / max(means.sem(), 1e-300)
        p = 2 * special.stdtr(len(seeds) - 1, -t)
    over = "strings" if len(seeds) == 1 else "seeds"
    return {"difference": gaps.mean(), "p_value": float(p), "paired_over": over}


def _scores(entry: _Entry) -> dict[str, Any]:
    rows, scores = entry.strings, entry.by_seed
    longer = rows["tokens"] > rows["trained_to"].astype(float)
    return {
        "parameters": int(rows["parameters"].max()),
        "seeds": len(scores),
        "mean": scores.mean(),
        "sd": scores.std(),
        "best": scores.max(),
        "within_training_length": rows["right"][~longer].mean(),
        "beyond_training_length": rows["right"][longer].mean(),
        "test_strings": len(rows) // rows["run"].nunique(),
        "no_verdict": int(rows["accepted"].isna().sum()),
        **{f"baseline_{name}": (rows[name] == rows["legal"]).mean() for name in BASELINES},
    }


def comparison(results: Results) -> pd.DataFrame:
    """Each model is tested against the one with the best mean."""
    rows = []
    for entries in _contests(results):
        leader = max(entries, key=lambda entry: entry.by_seed.mean())
        for entry in entries:
            test = paired_test(entry.strings, leader.strings)
            rows.append(entry.where | _scores(entry) | {"against": leader.name} | test)
    return pd.DataFrame(rows)


def pairs(results: Results) -> pd.DataFrame:
    rows = [
        ours.where | {"against": theirs.name} | paired_test(ours.strings, theirs.strings)
        for entries in _contests(results)
        for ours, theirs in combinations(entries, 2)
    ]
    if not rows:
        raise NotApplicable("no language has two models")
    return pd.DataFrame(rows)
