"""The few lines with which a run of the workflow ends."""

from collections import Counter
from collections.abc import Iterable, Iterator

from syntaxlab.numerics.durations import in_words
from syntaxlab.plan.build import Plan
from syntaxlab.plan.skipped import skipped_measures
from syntaxlab.schedule.job_logs import warnings_in
from syntaxlab.schedule.records import Job, Pack
from syntaxlab.store import attempts

MOST_WARNINGS = 5
_NOUNS = {
    "data": "data set",
    "train": "run",
    "measure": "measurement",
    "tables": "table",
    "figures": "figure",
}


def _what_was_made(plan: Plan, finished: list[Job], seconds: float) -> str:
    counts: Counter[str] = Counter()
    for job in finished:
        made = sum(unit.is_done(plan.root) for unit in job.units) if isinstance(job, Pack) else 1
        counts[job.name.partition("/")[0]] += made
    parts = [f"{n:,} {noun}{'s' * (n > 1)}" for kind, noun in _NOUNS.items() if (n := counts[kind])]
    if not parts:
        return f"Ended after {in_words(seconds)}."
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return f"Made {listed} in {in_words(seconds)}."


def closing_lines(plan: Plan, jobs: Iterable[Job], seconds: float) -> Iterator[str]:
    """Yield the lines of the summary that is printed when the workflow ends after `seconds`.

    They say what the finished `jobs` made, which measurements were skipped, and what warnings the
    jobs logged.
    """
    finished = list(jobs)
    yield _what_was_made(plan, finished, seconds)
    yield from (f"note: {note}" for note in skipped_measures(plan))
    logs = (plan.root / attempts.log_of(job.name) for job in finished)
    warnings = list(dict.fromkeys(warning for log in logs for warning in warnings_in(log)))
    yield from (f"warning: {warning}" for warning in warnings[:MOST_WARNINGS])
    if more := len(warnings[MOST_WARNINGS:]):
        yield f"warning: {more} more warnings are in the logs under {plan.root / 'logs'}."
