"""Estimate how far a run of the workflow has got, weighting each job by its estimated cost."""

import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from syntaxlab.plan.units import REGISTER
from syntaxlab.schedule.job_logs import last_step
from syntaxlab.schedule.records import Job, Pack
from syntaxlab.schedule.resources import OTHER_JOB_SECONDS, START_SECONDS
from syntaxlab.store import attempts

#: No time left is given until a fair sample of the work is done: a share of it, or some seconds.
SAMPLE_SHARE, SAMPLE_SECONDS = 0.1, 120


class Snapshot(NamedTuple):
    """The workflow's progress at one moment: the share done, the time left and what is running."""

    share_done: float  # of the estimated cost
    seconds_left: float | None  # None while it is too early to say
    running: list[str]  # a description of each piece of work under way
    queued: int  # the number of packs that have been submitted, and have begun no unit


def _cost(job: Job | str) -> float:
    return START_SECONDS + job.seconds if isinstance(job, Pack) else OTHER_JOB_SECONDS


class Tracker:
    """A tracker of how far the workflow's jobs have got, weighted by their estimated cost.

    It is told which jobs were submitted or finished, and reads the status files and logs of those
    that are running.
    """

    def __init__(
        self, root: Path, due: Mapping[int, Job | str], clock: Callable[[], float] = time.monotonic
    ) -> None:
        """Start tracking the jobs that are about to run and write to the results folder `root`.

        `due` maps each of Snakemake's job ids to syntaxlab's job, or to the name of a user's rule.
        """
        self._root, self._due, self._clock, self._started = root, due, clock, clock()
        self._total = math.fsum(map(_cost, due.values()))
        self._done: dict[int, float] = {}  # the estimated seconds that each job has behind it
        self.submitted: set[int] = set()

    def finish(self, job_id: int) -> None:
        """Record that a job has succeeded."""
        self.submitted.discard(job_id)
        self._done[job_id] = _cost(self._due[job_id])

    def _follow(self, job_id: int, pack: Pack, marked: set[str]) -> str | None:
        """Update the progress of the job `pack`, and return a phrase on what it is computing now.

        Return None if none of its data sets, runs or measurements is under way. `job_id` is
        Snakemake's id for the job. `marked` names the existing status files, which jobs write to
        say what work they have started.
        """
        before: float = START_SECONDS
        for unit in pack.units:
            if attempts.is_under_way(self._root, unit.path, marked):
                step = last_step(self._root / attempts.log_of(pack.name), unit.path)
                done = before + unit.seconds * (step.share if step else 0)
                self._done[job_id] = max(done, self._done.get(job_id, 0))
                name = unit.path.removeprefix("measures/").rpartition("-")[0]
                verb = {"data": "sampling", "train": "training", "measure": "measuring"}[pack.stage]
                verb = "loading" if unit.maker == REGISTER else verb
                what = f"{verb} {name.removeprefix('runs/').removeprefix('data/')}"
                return f"{what}: {step.text}" if step else what
            before += unit.seconds
        return None

    def snapshot(self) -> Snapshot:
        running, queued, marked = [], 0, attempts.marks(self._root)
        for job_id in sorted(self.submitted.copy()):
            if isinstance(job := self._due[job_id], str):
                running.append(f"rule {job}")
            elif not isinstance(job, Pack):
                running.append(f"making {job.name}")
            elif what := self._follow(job_id, job, marked):
                running.append(what)
            else:
                queued += 1
        share = min(1.0, math.fsum(self._done.copy().values()) / self._total)
        elapsed = self._clock() - self._started
        known = share >= SAMPLE_SHARE or (share > 0 and elapsed >= SAMPLE_SECONDS)
        return Snapshot(share, elapsed * (1 - share) / share if known else None, running, queued)
