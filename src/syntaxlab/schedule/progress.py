"""Survey a results folder for `syntaxlab status`: how far each study has got."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from syntaxlab.plan.build import Plan
from syntaxlab.plan.descriptions import units_in_words
from syntaxlab.plan.units import Unit
from syntaxlab.schedule.graph import with_ancestors
from syntaxlab.schedule.job_logs import last_step
from syntaxlab.schedule.state import is_done, is_running
from syntaxlab.store import attempts
from syntaxlab.store.parquet import read_table

STATES = ("done", "pending", "running", "failed", "diverged")


class Unfinished(NamedTuple):
    """A data set, training run, measurement, table, figure or report that is running or failed."""

    state: str
    what: str
    news: str  # why it failed, or how it is going
    log: Path


def _diverged(root: Path, run: Unit) -> bool:
    summary, _ = read_table(root / run.files[-1])
    return bool(summary["status"][0].as_py() == "diverged")


def survey(plan: Plan) -> tuple[dict[str, Counter[str]], list[Unfinished]]:
    """Return how far the planned work has got, for `syntaxlab status`.

    The first result counts, for each study in the config, the data sets, training runs and
    measurements in each state, such as done or pending. The second lists the work that is running
    or has failed. Work that was interrupted counts as failed.
    """
    root, running, words = plan.root, is_running(plan.root), units_in_words(plan.outputs)
    begun: list[Unfinished] = []

    def unfinished(name: str) -> str:
        if not (attempt := attempts.last_attempt(root, name)):
            return "pending"
        what, log = words.get(name, name), root / attempt.log
        if attempt.state == attempts.STARTED and running:
            step = last_step(log, name)
            begun.append(Unfinished("running", what, step.text if step else "begun", log))
        elif attempt.state == attempts.AGAIN and running:
            return "pending"
        else:
            begun.append(Unfinished("failed", what, attempt.cause or "it was stopped", log))
        return begun[-1].state

    def state(unit: Unit) -> str:
        if not is_done(root, unit):
            return unfinished(unit.path)
        return "diverged" if unit.stage == "train" and _diverged(root, unit) else "done"

    states = {unit: state(unit) for unit in plan.units.values()}
    for name in plan.publications:
        unfinished(name)
    counts = {}
    for study, by_measure in plan.outputs.items():
        units = {output.unit for outputs in by_measure.values() for output in outputs}
        counts[study] = Counter(states[unit] for unit in with_ancestors(units))
    return counts, begun
