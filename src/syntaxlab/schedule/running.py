"""Watch the jobs while Snakemake runs them: their progress, their failures and any stop signal."""

import logging
import signal
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import psutil
from snakemake_interface_logger_plugins.common import LogEvent

from syntaxlab.plan.build import Plan
from syntaxlab.schedule import display, patches
from syntaxlab.schedule.events import Events
from syntaxlab.schedule.failures import Failures, job_behind
from syntaxlab.schedule.records import Job
from syntaxlab.schedule.slurm import Queue
from syntaxlab.schedule.summary import closing_lines
from syntaxlab.schedule.tracking import Tracker
from syntaxlab.store import attempts


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class Execution:
    """A supervisor of one invocation of the workflow, while Snakemake runs its jobs.

    It shows progress, reports failures, handles stop signals and prints a summary at the end.
    """

    def __init__(self, workflow: Any, plan: Plan, jobs: Mapping[str, Job], events: Events) -> None:
        self._plan, self._events = plan, events
        self._quiet = {each.name for each in workflow.output_settings.quiet or ()}
        by_log = {str(plan.root / attempts.log_of(name)): job for name, job in jobs.items()}
        self._by_id = {
            job.jobid: job_behind(by_log, job) or job.name for job in patches.due_jobs(workflow)
        }
        #: Our jobs that Snakemake is about to run, by name.
        self.due = {job.name: job for job in self._by_id.values() if not isinstance(job, str)}
        self._finished: list[Job] = []
        self._tracker = Tracker(plan.root, self._by_id)
        executors = patches.executors(workflow)
        on_slurm = type(executors[0]).__module__ == patches.SLURM_PLUGIN
        self._queue = Queue(executors[0]) if on_slurm else None
        self._failures = Failures(plan, by_log, self._queue)
        for executor in executors:
            patches.forgive_errors(executor, self._failures.forgives)

    def _on_job(self, event: LogEvent, job_id: int) -> None:
        if (job := self._by_id.get(job_id)) is None:  # it follows a user's checkpoint
            return
        if event == LogEvent.JOB_INFO:
            self._tracker.submitted.add(job_id)
        elif event == LogEvent.JOB_ERROR:
            self._tracker.submitted.discard(job_id)
        else:
            self._tracker.finish(job_id)
            if not isinstance(job, str):
                self._finished.append(job)
                self._failures.report(job)

    def _stop(self, *_: object) -> None:
        """Handle SIGINT or SIGTERM by terminating local jobs and cancelling those on SLURM.

        Left to itself, Snakemake would answer SIGTERM by waiting for the jobs to end.
        """
        is_first_signal, self._failures.stopping = not self._failures.stopping, True
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "syntaxlab.jobs" in " ".join(child.cmdline()):
                    child.terminate()
        if is_first_signal:
            if self._queue:
                self._queue.cancel()
            raise KeyboardInterrupt

    def _progress_display(self) -> AbstractContextManager[None]:
        if self._quiet & {"ALL", "PROGRESS"}:
            return nullcontext()
        if display.is_terminal() and not self._events.shows_everything:
            self._events.bar_is_shown = True
            return display.progress_bar(self._tracker.snapshot, self._events.screens)
        return display.progress_lines(self._tracker.snapshot)

    def _sum_up(self, seconds: float) -> bool:
        """Print failures and a summary of the workflow, which took `seconds`.

        Return whether every data set, training run and measurement that it set out to make exists.
        """
        for job in self.due.values():
            self._failures.report(job)
        if "ALL" not in self._quiet:
            for line in closing_lines(self._plan, self._finished, seconds):
                _say(line)
        if missing := sum(len(self._failures.undone(job)) for job in self.due.values()):
            _say(
                f"error: {missing} data sets, runs or measures are missing, and `syntaxlab status` "
                "says why. Run the same command to try them again."
            )
        if "ALL" not in self._quiet and (report := self._plan.root / "report.html").exists():
            _say(f"The report is {report}")
        return not missing

    def run(self, run_jobs: Callable[[], bool]) -> bool:
        """Call `run_jobs` while showing progress and handling stop signals, then print a summary.

        Return whether every job succeeded and made all of its data sets, runs or measurements.
        """
        for kind in signal.SIGINT, signal.SIGTERM:
            signal.signal(kind, self._stop)
        logging.raiseExceptions = False  # or a full disk would print a traceback for each line
        self._events.on_job, started = self._on_job, time.monotonic()
        with self._progress_display():
            succeeded = run_jobs()
        self._events.bar_is_shown = False
        if self._failures.stopping:
            _say("Stopped. Run the same command to go on from the checkpoints.")
            return False
        return self._sum_up(time.monotonic() - started) and succeeded
