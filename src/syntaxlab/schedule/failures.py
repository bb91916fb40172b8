"""What follows a job that fails: a message, perhaps another try, and the rest of the sweep."""

import functools
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from syntaxlab.errors import InputError, in_short
from syntaxlab.plan.build import Plan
from syntaxlab.plan.descriptions import units_in_words
from syntaxlab.schedule.records import Job, Pack, PackedUnit
from syntaxlab.schedule.slurm import INTERRUPTIONS, TIMED_OUT, Queue
from syntaxlab.store import attempts
from syntaxlab.store.frozen import write_manifest
from syntaxlab.store.parquet import read_metadata

MOST_TOLD = 5  # failures of one job
_REFUSAL = re.compile(
    r"The error message was '(.*?)'\.\n|submission failed with exception: (.*)", re.S
)


class Failures:
    """Stands between Snakemake's executors and its scheduler."""

    def __init__(self, plan: Plan, jobs: dict[str, Job]) -> None:
        self.plan, self.root, self.jobs = plan, plan.root, jobs
        self.stopping = False
        self._told: set[str] = set()
        self._reached: dict[str, tuple[int, int]] = defaultdict(lambda: (0, 0))
        self._by_log = {str(self.root / attempts.log_of(name)): job for name, job in jobs.items()}

    @functools.cached_property
    def _words(self) -> dict[str, str]:
        return units_in_words(self.plan.outputs)

    def tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            print(message, file=sys.stderr, flush=True)

    def _undone(self, job: Job) -> list[PackedUnit]:
        units = job.units if isinstance(job, Pack) else []
        return [unit for unit in units if not unit.is_done(self.root)]

    def _failed(self, job: Job) -> Iterator[tuple[str, attempts.Attempt]]:
        for name in job.name, *(unit.path for unit in self._undone(job)):
            if (
                attempt := attempts.last_attempt(self.root, name)
            ) and attempt.state == attempts.FAILED:
                yield name, attempt

    def _tell_of(self, job: Job) -> bool:
        """Whether it had a failure to tell of."""
        failed = list(self._failed(job))
        for name, attempt in failed[:MOST_TOLD]:
            what, log = self._words.get(name, name), self.root / attempt.log
            self.tell(f"error: {what} failed: {attempt.cause}\n  log: {log}")
        if len(failed) > MOST_TOLD:
            self.tell(f"error: {len(failed) - MOST_TOLD} more failed in the job {job.name}.")
        return bool(failed)

    def _advanced(self, job: Pack) -> bool:
        """Whether it has done more units, or more steps, since this was last asked."""
        undone = self._undone(job)
        checkpoints = (self.root / unit.path / "checkpoint.parquet" for unit in undone)
        steps = sum(read_metadata(p)["progress"]["step"] for p in checkpoints if p.exists())
        before, self._reached[job.name] = (
            self._reached[job.name],
            (len(job.units) - len(undone), steps),
        )
        return self._reached[job.name] > before

    def _give_up(self, job: Job, cause: str) -> None:
        """Let what waits for this pack go on, with the results that it has."""
        failed = dict(self._failed(job))
        for unit in self._undone(job):
            if unit.path not in failed and unit.is_ready(self.root):
                attempts.record_failure(self.root, unit.path, job.name, f"its job {cause}")
        write_manifest(self.root, job.name, {}, {})
        self._tell_of(job)

    def _goes_on_without(self, job: Job, attempt: Any, ending: str | None) -> bool:
        """`attempt` is Snakemake's job. An interruption after some progress uses up no try."""
        last = attempt.attempt > attempt.restart_times
        if isinstance(job, Pack) and ending in INTERRUPTIONS:
            needs_longer = ending == TIMED_OUT and job.minutes(attempt.attempt) < job.most_minutes
            if (last or not needs_longer) and self._advanced(job):
                attempt.attempt, last = attempt.attempt - 1, False
        is_pack, log = job.name not in self.plan.publications, self.root / attempts.log_of(job.name)
        if last and is_pack:
            self._give_up(job, ending or "stopped with an error")
        elif not self._tell_of(job) or ending:
            start, end = ("error", "") if last else ("note", " It goes on in a new job.")
            first = next((self._words.get(u.path, u.path) for u in self._undone(job)), job.name)
            self.tell(f"{start}: the job with {first} {ending or 'failed'}.{end}\n  log: {log}")
        return last and is_pack

    def watch(self, executor: Any, queue: Queue | None = None) -> None:
        succeed, fail = executor.report_job_success, executor.report_job_error

        def on_success(info: Any) -> None:
            for log in info.job.log:
                self._tell_of(self._by_log[str(log)])
            succeed(info)

        def on_error(info: Any, msg: str | None = None, **more: Any) -> None:
            try:
                if refusal := _REFUSAL.search(msg or ""):
                    self.tell(f"error: SLURM refused a job. {refusal[1] or refusal[2]}")
                elif not self.stopping and info.job.log:
                    ending = queue.ending(info.external_jobid) if queue else None
                    if self._goes_on_without(self._by_log[str(info.job.log[0])], info.job, ending):
                        return succeed(info)
            except (InputError, OSError) as error:
                self.tell(f"error: {in_short(error)}")
            return fail(info, msg, **more)

        executor.report_job_success, executor.report_job_error = on_success, on_error

    def sum_up(self) -> int:
        """Tell of all that failed, and count the units that are still to do."""
        if self.stopping:
            self.tell("Stopped. Run the same command to go on from the checkpoints.")
            return 0
        for job in self.jobs.values():
            self._tell_of(job)
        undone = sum(len(self._undone(job)) for job in self.jobs.values())
        if undone:
            self.tell(
                f"error: {undone} data sets, runs or measures are missing, and `syntaxlab status` "
                "says why. Run the same command to try them again."
            )
        return undone
