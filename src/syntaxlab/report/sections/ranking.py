"""State a study's main results, each as a ranked table and a sentence.

Only rows that can be compared are ranked against each other. A lead is called larger than the
spread over seeds only if it clearly is, so that the sentence never claims more than the seeds show.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from syntaxlab.report.results import Results
from syntaxlab.report.sections.contests import ROUNDING, Contest, contests_of
from syntaxlab.report.sections.scores import Metric, ScoreReader

_NO_SEEDS = "A pretrained model has no seeds, so only the tables' intervals can show whether"


class MainResult(NamedTuple):
    """A table of one metric for the models of one study, with a sentence that sums it up."""

    metric: Metric
    contests: list[Contest]
    sentence: str
    decimals: int  # with which to print the scores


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
    if first.is_pretrained or second.is_pretrained:
        return f"{_NO_SEEDS} that gap is more than chance."
    if (seeds := min(len(first.values), len(second.values))) == 1:
        return "One seed cannot show whether that gap is more than chance."
    if contest.has_clear_lead:
        return "That gap is larger than the spread over seeds."
    if max(first.sd, second.sd) <= ROUNDING:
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
    elif any(row.is_pretrained for each in its_own for row in each.rows[:2]):
        lead = f"{_NO_SEEDS} its lead is more than chance."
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
        (row,), seeds = scored, len(scored[0].values)
        over = ", with one seed" if seeds == 1 else f", as a mean over {seeds} seeds"
        return f"The {metric.name} is {row.in_words(decimals)}{'' if row.is_pretrained else over}."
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


def _summed_up(metric: Metric, contests: list[Contest]) -> MainResult:
    sentence = _sentence(metric, contests, decimals := _decimals(contests))
    rows = [row for each in contests for row in each.rows]
    if any(len(r.values) for r in rows) and any(len(r.values) < r.planned for r in rows):
        sentence += " Some runs have no score, and are left out."
    return MainResult(metric, contests, sentence, decimals)


def main_results(
    results: Results, study: str, tables: Mapping[str, pd.DataFrame], contents: Mapping[str, Any]
) -> Iterator[MainResult]:
    """Yield a study's results on its tests and on its task, or nothing if it has no model.

    `tables` holds the report's tables by name, and `contents` is the plan's record of the report.
    """
    if (runs := results.get("summary")).empty:
        return
    reader = ScoreReader(results, study, tables, contents["guides"])
    for _, of_task in reader.with_points(runs).groupby("task", sort=False):
        for scores in reader.main_scores(of_task):
            contests = contests_of(results, of_task, scores, contents["data_settings"])
            yield _summed_up(scores.metric, contests)
