"""Average a study's scores over seeds, and group the rows that can be compared with one another."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from syntaxlab.numerics.intervals import Estimate, mean
from syntaxlab.report.results import Results
from syntaxlab.report.sections.scores import Scores
from syntaxlab.report.sweep import seed_columns

#: Two scores that differ by less than this differ only by rounding.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Row:
    """One model with one choice of settings, and its score on one test for each seed."""

    label: str  # it tells the row from all others of the study
    rival: str  # it tells the row from those that it is compared with
    values: np.ndarray  # [seeds that have a score]
    planned: int  # the number of seeds that should have one
    is_pretrained: bool = False

    @property
    def estimate(self) -> Estimate:
        with np.errstate(invalid="ignore"):  # a loss may be infinite
            return mean(self.values)

    @property
    def mean(self) -> float:
        return float(self.estimate.value)

    @property
    def sd(self) -> float:
        is_defined = len(self.values) > 1 and np.isfinite(self.values).all()
        return float(self.values.std(ddof=1)) if is_defined else np.nan

    def in_words(self, decimals: int) -> str:
        """Return the row's mean and its label, such as '0.52 (lstm)'."""
        return f"{self.mean:.{decimals}f} ({self.label})"


class Contest(NamedTuple):
    """Rows that can be compared with one another, best first, and then those with no score."""

    rows: list[Row]

    @property
    def scored(self) -> list[Row]:
        return [row for row in self.rows if len(row.values)]

    @property
    def best(self) -> list[Row]:
        """Return the rows that share the best mean, or none if no row is behind them."""
        leaders = [
            row for row in self.scored if np.isclose(row.mean, self.rows[0].mean, 0, ROUNDING)
        ]
        return leaders if len(leaders) < len(self.scored) else []

    @property
    def has_clear_lead(self) -> bool:
        """Return whether the best row is ahead of the next by more than the spread over seeds."""
        first, second = self.rows[:2]
        a, b = first.estimate, second.estimate
        spread = np.max([first.sd, second.sd])
        is_apart = a.low > b.high or b.low > a.high
        return bool(is_apart and abs(a.value - b.value) > spread > ROUNDING)


class _Data(NamedTuple):
    """What decides whether two conditions can be compared."""

    source: str
    size: Any  # the number of training examples, as the config gives it
    settings: list[str]  # the values of the other settings of the source and the task
    test_sets: dict[int, set[str]]  # by seed, the hashes of the trained runs' test examples

    def matches(self, other: "_Data") -> bool:
        """Return whether the source and size agree, and each shared seed has the same test set.

        A pretrained model has no hash, and nor has a run that has not ended. Then the settings
        decide.
        """
        ours, theirs = self.test_sets, other.test_sets
        if seeds := ours.keys() & theirs.keys():
            is_same_test = all(ours[seed] & theirs[seed] for seed in seeds)
        else:
            is_same_test = self.settings == other.settings
        return is_same_test and (self.source, self.size) == (other.source, other.size)


def _data_groups(
    results: Results, conditions: list[pd.DataFrame], data_settings: Collection[str]
) -> list[int]:
    """Return for each condition a number that it shares with those that it can be compared with.

    A condition is the runs of one study that differ only in their seeds. A pretrained model takes
    the `P` of the trained models, if they all have the same one.
    """
    study = conditions[0]["study"].iloc[0]
    sizes = {
        each.coordinates["run"]: each.settings["given"].get("P")
        for each in results.outputs["summary"]
        if each.coordinates["study"] == study and each.coordinates["P"]
    }
    several_sizes = len(set(sizes.values())) > 1
    groups: list[_Data] = []
    numbers = []
    for runs in conditions:
        first, tested = runs.iloc[0], runs.dropna(subset="test_set")
        data = _Data(
            first["source"],
            sizes.get(first["run"], 0) if several_sizes else None,
            [str(first.get(name)) for name in data_settings],
            {seed: set(hashes) for seed, hashes in tested.groupby("seed")["test_set"]},
        )
        number = next((k for k, group in enumerate(groups) if group.matches(data)), len(groups))
        if number == len(groups):
            groups.append(data)
        groups[number].test_sets.update(data.test_sets)
        numbers.append(number)
    return numbers


def contests_of(
    results: Results, runs: pd.DataFrame, scores: Scores, data_settings: Collection[str]
) -> list[Contest]:
    """Return a row for each condition of a study's `runs` and each test, in comparable groups.

    `data_settings` names the settings that shape a run's examples.
    """
    conditions = [rows for _, rows in results.across(runs, *seed_columns(runs))]
    groups = _data_groups(results, conditions, data_settings)
    firsts = pd.concat(rows[:1] for rows in conditions)
    labels = results.labels(firsts)
    rivals = results.labels(firsts, panel=pd.Series(groups, firsts.index))
    found: dict[tuple[int, str], list[Row]] = {}
    for rows, group, label, rival in zip(conditions, groups, labels, rivals, strict=True):
        if scores.sources and rows["source"].iloc[0] not in scores.sources:
            continue
        mine = scores.values[scores.values["point"].isin(rows["point"])]
        for test in dict.fromkeys(mine["test"]) or [""]:
            values = mine.loc[mine["test"] == test, "value"].dropna().to_numpy(float)
            name = ", ".join(filter(None, [label, test]))
            row = Row(name, rival, values, len(rows), rows["status"].eq("pretrained").all())
            found.setdefault((group, test), []).append(row)
    sign = -1 if scores.metric.higher_is_better else 1
    return [
        Contest(sorted(rows, key=lambda row: (0, sign * row.mean) if len(row.values) else (1, 0)))
        for rows in found.values()
    ]
