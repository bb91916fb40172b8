"""Rank a study's models by a main score, and state the outcome in a sentence.

Only rows that can be compared are ranked against each other. A lead is called larger than the
spread over seeds only if it clearly is, so that the sentence never claims more than the seeds show.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from syntaxlab.numerics.intervals import Estimate, mean
from syntaxlab.report.results import Results
from syntaxlab.report.sections.scores import Metric, ScoreReader, Scores
from syntaxlab.report.sweep import seed_columns


@dataclass(frozen=True, eq=False)
class Row:
    """One model with one choice of settings, and its score on one test for each seed."""

    label: str  # it tells the row from all others of the study
    rival: str  # it tells the row from those that it is compared with
    values: np.ndarray  # [seeds that have a score]
    planned: int  # the number of seeds that should have one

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
        leaders = [row for row in self.scored if np.isclose(row.mean, self.rows[0].mean, 0, 1e-12)]
        return leaders if len(leaders) < len(self.scored) else []

    @property
    def has_clear_lead(self) -> bool:
        """Return whether the best row is ahead of the next by more than the spread over seeds."""
        first, second = self.rows[:2]
        a, b = first.estimate, second.estimate
        spread = np.max([first.sd, second.sd])
        is_apart = a.low > b.high or b.low > a.high
        return bool(is_apart and abs(a.value - b.value) > spread > 1e-12)


class MainResult(NamedTuple):
    """A table of one metric for the models of one study, with a sentence that sums it up."""

    metric: Metric
    contests: list[Contest]
    sentence: str
    decimals: int  # with which to print the scores


class _Data(NamedTuple):
    """What decides whether two conditions can be compared."""

    source: str
    size: Any  # the number of training examples, as the config gives it
    test_sets: dict[int, set[str]]  # by seed, the hashes of the finished runs' test examples

    def matches(self, other: "_Data") -> bool:
        """Return whether the source and size agree, and each shared seed has the same test set."""
        ours, theirs = self.test_sets, other.test_sets
        if ours and theirs:
            shared = ours.keys() & theirs.keys()
            if not shared or any(ours[seed].isdisjoint(theirs[seed]) for seed in shared):
                return False
        return (self.source, self.size) == (other.source, other.size)


def _data_groups(results: Results, conditions: list[pd.DataFrame]) -> list[int]:
    """Return for each condition a number that it shares with those that it can be compared with.

    A condition is the runs of one study that differ only in their seeds.
    """
    study = conditions[0]["study"].iloc[0]
    sizes = {
        each.coordinates["run"]: each.settings["given"].get("P")
        for each in results.outputs["summary"]
        if each.coordinates["study"] == study
    }
    groups: list[_Data] = []
    numbers = []
    for runs in conditions:
        first, tested = runs.iloc[0], runs.dropna(subset="test_set")
        test_sets = {seed: set(hashes) for seed, hashes in tested.groupby("seed")["test_set"]}
        data = _Data(str(first.get("source")), sizes[first["run"]], test_sets)
        number = next((k for k, group in enumerate(groups) if group.matches(data)), len(groups))
        if number == len(groups):
            groups.append(data)
        groups[number].test_sets.update(test_sets)
        numbers.append(number)
    return numbers


def _contests(results: Results, runs: pd.DataFrame, scores: Scores) -> list[Contest]:
    """Average the scores of a study's runs over seeds, and group the rows that can be compared."""
    conditions = [rows for _, rows in results.across(runs, *seed_columns(runs))]
    groups = _data_groups(results, conditions)
    firsts = pd.concat(rows[:1] for rows in conditions)
    labels = results.labels(firsts)
    rivals = results.labels(firsts, panel=pd.Series(groups, firsts.index))
    found: dict[tuple[int, str], list[Row]] = {}
    for rows, group, label, rival in zip(conditions, groups, labels, rivals, strict=True):
        mine = scores.values[scores.values["run"].isin(rows["run"])]
        for test in dict.fromkeys(mine["test"]) or [""]:
            values = mine.loc[mine["test"] == test, "value"].dropna().to_numpy(float)
            row = Row(", ".join(filter(None, [label, test])), rival, values, len(rows))
            found.setdefault((group, test), []).append(row)
    sign = -1 if scores.metric.higher_is_better else 1
    return [
        Contest(sorted(rows, key=lambda row: (0, sign * row.mean) if len(row.values) else (1, 0)))
        for rows in found.values()
    ]


def _decimals(contests: list[Contest]) -> int:
    """Return how many decimals keep each best row from the next, and every mean from 0 and 1."""
    means = [row.mean for each in contests for row in each.scored]
    pairs = [(value, end) for value in means for end in (0.0, 1.0)]
    pairs += [(each.rows[0].mean, each.rows[len(each.best)].mean) for each in contests if each.best]
    distinct = [(a, b) for a, b in pairs if a != b]
    return next((n for n in (3, 4, 5) if all(round(a, n) != round(b, n) for a, b in distinct)), 6)


def _about_the_gap(contest: Contest) -> str:
    """Return a sentence on what the seeds say of the gap between the two best rows."""
    first, second = contest.rows[:2]
    if (seeds := min(len(first.values), len(second.values))) == 1:
        return "One seed cannot show whether that gap is more than chance."
    if contest.has_clear_lead:
        return "That gap is larger than the spread over seeds."
    if max(first.sd, second.sd) <= 1e-12:
        return (
            "Neither varies over seeds, so they cannot show whether that gap is more than chance."
        )
    if abs(first.mean - second.mean) <= max(first.sd, second.sd):
        return "That gap lies within the spread over seeds, so it may be chance."
    return f"{seeds} seeds are too few to show that the gap is more than chance."


def _about_one_contest(metric: Metric, contest: Contest, decimals: int) -> str:
    """Return two sentences on the best of some rows that can be compared, and on its lead."""
    first, second = contest.rows[:2]
    best = f"The {'highest' if metric.higher_is_better else 'lowest'} {metric.name} is"
    if len(contest.best) != 1:
        ties = len(contest.best or contest.scored)
        return f"{best} {first.mean:.{decimals}f}, which {ties} rows share."
    ranks = f"{best} {first.in_words(decimals)}, and the next is {second.in_words(decimals)}."
    return f"{ranks} {_about_the_gap(contest)}"


def _about_several_contests(contests: list[Contest]) -> str:
    """Return a sentence or two on which model is most often the best of its group of rows."""
    won = [each for each in contests if len(each.best) == 1]
    counts = Counter(each.rows[0].rival for each in won).most_common(2)
    if not counts or (len(counts) > 1 and counts[0][1] == counts[1][1]):
        return f"In {len(contests)} comparisons, no one model is the best most often."
    winner, wins = counts[0]
    its_own = [each for each in won if each.rows[0].rival == winner]
    if clear := sum(each.has_clear_lead for each in its_own):
        lead = f"In {clear} of them, its lead is larger than the spread over seeds."
    elif all(len(each.rows[0].values) == 1 for each in its_own):
        lead = "One seed cannot show whether its lead is more than chance."
    else:
        lead = "The seeds do not show that its lead in any of them is more than chance."
    return f"In {wins} of {len(contests)} comparisons, the best is {winner}. {lead}"


def _sentence(metric: Metric, contests: list[Contest], decimals: int) -> str:
    """Return the main result in words."""
    scored = [row for each in contests for row in each.scored]
    if not scored:
        return f"No run has a value for the {metric.name}."
    if len(scored) == 1:
        seeds = len(scored[0].values)
        over = "with one seed" if seeds == 1 else f"as a mean over {seeds} seeds"
        return f"The {metric.name} is {scored[0].in_words(decimals)}, {over}."
    least, most = min(scored, key=lambda row: row.mean), max(scored, key=lambda row: row.mean)
    if least.mean == most.mean:
        return f"The {metric.name} is {least.mean:.{decimals}f} in every row."
    held = [each for each in contests if len(each.scored) > 1]
    if len(held) == 1 and len(held[0].scored) == len(scored):
        return _about_one_contest(metric, held[0], decimals)
    span = f"The {metric.name} runs from {least.in_words(decimals)} to {most.in_words(decimals)}."
    if not held:
        return f"{span} The rows differ in their data or their test, so none is marked as the best."
    if len(held) == 1:
        among = f"Only {len(held[0].scored)} rows have the same data and test, and are compared."
        return f"{span} {among} {_about_one_contest(metric, held[0], decimals)}"
    return f"{span} {_about_several_contests(held)}"


def ranked(results: Results, runs: pd.DataFrame, scores: Scores) -> MainResult:
    """Return the table and the sentence for one metric of these runs, which share a task."""
    contests = _contests(results, runs, scores)
    sentence = _sentence(scores.metric, contests, decimals := _decimals(contests))
    rows = [row for each in contests for row in each.rows]
    if any(len(r.values) for r in rows) and any(len(r.values) < r.planned for r in rows):
        sentence += " Some runs have no score, and are left out."
    return MainResult(scores.metric, contests, sentence, decimals)


def main_results(results: Results, reader: ScoreReader, study: str) -> Iterator[MainResult]:
    """Yield a study's results on its named test sets, and then on each of its tasks."""
    if (runs := results.get("summary")).empty:
        return
    for _, of_task in runs[runs["study"] == study].groupby("task", sort=False, dropna=False):
        of_tests, own = list(reader.of_tests(of_task)), reader.of_task(of_task)
        shown = [*of_tests, own] if own.values["value"].notna().any() else of_tests or [own]
        yield from (ranked(results, of_task, scores) for scores in shown)
