"""Report each failure of our jobs, decide whether to try again, and let the other jobs go on."""

import functools
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from syntaxlab.errors import InputError, in_short
from syntaxlab.plan.build import Plan
from syntaxlab.plan.descriptions import units_in_words
from syntaxlab.schedule import patches
from syntaxlab.schedule.records import Job, Pack, PackedUnit
from syntaxlab.schedule.slurm import INTERRUPTIONS, TIMED_OUT, Queue
from syntaxlab.store import attempts
from syntaxlab.store.frozen import write_manifest
from syntaxlab.store.parquet import read_metadata

MOST_REPORTED = 5  # failures in one job
_REFUSAL = re.compile(
    r"The error message was '(.*?)'\.\n|submission failed with exception: (.*)", re.S
)


def job_behind(jobs_by_log: Mapping[str, Job], snakemake_job: Any) -> Job | None:
    """Return the planned job that a Snakemake job runs, matched by the path of its log.

    Return None if the Snakemake job comes from a user's own rule.
    """
    return next(
        (jobs_by_log[log] for log in map(str, snakemake_job.log) if log in jobs_by_log), None
    )


class Failures:
    """A handler that reports the failures of syntaxlab's jobs and decides whether to retry them.

    Failures of a user's own rules are left to Snakemake.
    """

    def __init__(self, plan: Plan, jobs_by_log: Mapping[str, Job], queue: Queue | None) -> None:
        self._plan, self._root, self._jobs_by_log, self._queue = plan, plan.root, jobs_by_log, queue
        self.stopping = False  # whether the user has asked the workflow to stop
        self._printed: set[str] = set()
        #: For each pack that was interrupted: how many units, and training steps, it had done.
        self._reached: dict[str, tuple[int, int]] = defaultdict(lambda: (0, 0))

    @functools.cached_property
    def _words(self) -> dict[str, str]:
        return units_in_words(self._plan.outputs)

    def _print_once(self, message: str) -> None:
        if message not in self._printed:
            self._printed.add(message)
            print(message, file=sys.stderr, flush=True)

    def undone(self, job: Job) -> list[PackedUnit]:
        """Return the job's data sets, runs or measurements that have no result yet."""
        units = job.units if isinstance(job, Pack) else []
        return [unit for unit in units if not unit.is_done(self._root)]

    def _failed(self, job: Job) -> Iterator[tuple[str, attempts.Attempt]]:
        """Yield (name, record of the last attempt) for each failure that a job has recorded.

        A failure belongs either to the job itself, or to one of the data sets, training runs or
        measurements that the job computes.
        """
        for name in job.name, *(unit.path for unit in self.undone(job)):
            attempt = attempts.last_attempt(self._root, name)
            if attempt and attempt.state == attempts.FAILED:
                yield name, attempt

    def report(self, job: Job) -> bool:
        """Print the failures that the job has recorded, and return whether there were any."""
        failed = list(self._failed(job))
        for name, attempt in failed[:MOST_REPORTED]:
            what, log = self._words.get(name, name), self._root / attempt.log
            self._print_once(f"error: {what} failed: {attempt.cause}\n  log: {log}")
        if more := len(failed[MOST_REPORTED:]):
            self._print_once(f"error: {more} more failed in the job {job.name}.")
        return bool(failed)

    def _has_advanced(self, pack: Pack) -> bool:
        """Return whether the job `pack` has made progress since the last call for that job.

        Progress means finishing another data set, training run or measurement, or saving a
        checkpoint at a later training step.
        """
        undone = self.undone(pack)
        checkpoints = (self._root / unit.path / "checkpoint.parquet" for unit in undone)
        steps = sum(read_metadata(p)["progress"]["step"] for p in checkpoints if p.exists())
        before = self._reached[pack.name]
        self._reached[pack.name] = len(pack.units) - len(undone), steps
        return self._reached[pack.name] > before

    def _give_up(self, pack: Pack, cause: str) -> None:
        """Record a job's unfinished work as failed, and write the file that marks the job as ended.

        That file lets the jobs that wait for this one go ahead.
        """
        failed = dict(self._failed(pack))
        for unit in self.undone(pack):
            if unit.path not in failed and unit.is_ready(self._root):
                attempts.record_failure(self._root, unit.path, pack.name, f"its job {cause}")
        write_manifest(self._root, pack.name, {}, {})

    def _handle(self, job: Job, snakemake_job: Any, ending: str | None) -> bool:
        """Report a failed job, and return True if its unfinished work is abandoned with no retry.

        `ending` says how the cluster stopped the job, or is None if the job failed by itself. If
        the cluster interrupted a job that had made progress, the attempt does not count against the
        job's retries. The exception is a time-out when the time limit can still be raised, because
        only a counted retry raises it.
        """
        last = patches.is_last_attempt(snakemake_job)
        if isinstance(job, Pack):
            can_ask_for_longer = not last and job.minutes(snakemake_job.attempt) < job.most_minutes
            needs_retry = ending == TIMED_OUT and can_ask_for_longer
            if ending in INTERRUPTIONS and not needs_retry and self._has_advanced(job):
                patches.refund_attempt(snakemake_job)
                last = False
            if last:
                self._give_up(job, ending or "stopped with an error")
                return True
        if not self.report(job) or ending:
            level, sequel = ("error", "") if last else ("note", " It goes on in a new job.")
            first = next((self._words.get(u.path, u.path) for u in self.undone(job)), job.name)
            what, log = ending or "failed", self._root / attempts.log_of(job.name)
            self._print_once(f"{level}: the job with {first} {what}.{sequel}\n  log: {log}")
        return False

    def forgives(self, info: Any, message: str) -> bool:
        """Handle an executor's report of a failed job, and return whether to count it a success.

        A job of data sets, runs or measurements counts as a success once it has no retry left, so
        that later jobs can use the results that it did produce.
        """
        if self.stopping or not (job := job_behind(self._jobs_by_log, info.job)):
            return False
        if refusal := _REFUSAL.search(message):
            self._print_once(f"error: SLURM refused a job. {refusal[1] or refusal[2]}")
            return False
        try:
            ending = self._queue.ending(info.external_jobid) if self._queue else None
            return self._handle(job, info.job, ending)
        except (InputError, OSError) as error:
            self._print_once(f"error: {in_short(error)}")
            return False
