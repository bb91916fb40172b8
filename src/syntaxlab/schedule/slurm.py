"""Detect SLURM jobs that have ended unnoticed, for which Snakemake would wait for ever."""

import asyncio
import os
import subprocess
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from syntaxlab.schedule import patches

TIMED_OUT, PREEMPTED, VANISHED = "ran out of time", "was pre-empted", "left the queue unseen"
#: The endings that are no fault of the job.
INTERRUPTIONS = TIMED_OUT, PREEMPTED, VANISHED, "lost its node"
_ENDINGS = dict(zip(("TIMEOUT", "PREEMPTED", "GONE", "NODE_FAIL"), INTERRUPTIONS, strict=True)) | {
    "CANCELLED": "was cancelled",
    "OUT_OF_MEMORY": "ran out of memory",
    "DEADLINE": "missed its deadline",
}
#: SLURM may be about to requeue a job in these states, so it is given up only after several polls.
_DOUBTFUL, POLLS_IN_DOUBT = ("GONE", "PREEMPTED"), 2
LONGEST_WAIT = 4  # between polls, as a multiple of the first wait
_CLUSTER_RESOURCES = "cluster", "clusters", "slurm_cluster"

States = dict[str, str]  # by SLURM's job id


class Queue:
    """A monitor of SLURM's queue that corrects the job states seen by Snakemake's SLURM plugin.

    Without it, the plugin would wait for ever for a job that was pre-empted or left the queue.
    """

    def __init__(self, executor: Any) -> None:
        self._executor = executor
        self._states: States = {}
        self._polls_in_doubt: Counter[str] = Counter()
        for name in [name for name in os.environ if name.startswith("SQUEUE_")]:
            del os.environ[name]  # a user's default, such as SQUEUE_PARTITION, would hide jobs
        patches.take_over_slurm_polls(executor, self._poll, self._sleep)

    async def _sleep(self) -> None:
        """Wait for the next poll. The plugin's own wait grows to minutes, and delays Ctrl-C."""
        first = self._executor.workflow.executor_settings.init_seconds_before_status_checks
        seconds = min(self._executor.next_seconds_between_status_checks, LONGEST_WAIT * first)
        until = time.monotonic() + seconds
        while self._executor.wait and time.monotonic() < until:
            await asyncio.sleep(0.2)

    def _corrected(self, info: Any, state: str) -> str:
        """Return the state to report to Snakemake for the job `info`, which SLURM shows in `state`.

        A job that has vanished or been pre-empted is reported as pending at first, since SLURM may
        requeue it. If SLURM has not done so by the next check, the job is reported as completed
        if its outputs exist, and is otherwise cancelled and reported as failed. Any other `state`
        is returned unchanged.
        """
        job = info.external_jobid
        self._states[job] = state
        self._polls_in_doubt[job] = self._polls_in_doubt[job] + 1 if state in _DOUBTFUL else 0
        if self._polls_in_doubt[job] < POLLS_IN_DOUBT:
            return "PENDING" if state in _DOUBTFUL else state
        if all(Path(file).exists() for file in info.job.output):
            return "COMPLETED"
        self.cancel(job)  # in case it lives on unseen, since it is about to be submitted again
        return "FAILED"

    async def _poll(
        self, query: Callable[..., Awaitable[Any]], active: list[Any], command: str, logger: Any
    ) -> tuple[States, float]:
        """Return the states of the `active` jobs, and the seconds that the query took."""
        uses_squeue = command.startswith("squeue")
        states, seconds = await query(f"{command} --all" if uses_squeue else command, logger)
        if states is None:  # the query failed, on which the plugin would forget every job
            return {}, 0.0
        for info in active:
            elsewhere = any(map(info.job.resources.get, _CLUSTER_RESOURCES))
            absent = "GONE" if uses_squeue and not elsewhere else ""
            if state := states.get(info.external_jobid, absent):
                state = state.split()[0]  # sacct writes "CANCELLED by 1000"
                states[info.external_jobid] = self._corrected(info, state)
        return states, seconds

    def ending(self, job: str) -> str | None:
        """Return in words how SLURM ended the job, or None if the job failed by itself."""
        return _ENDINGS.get(self._states.get(job, ""))

    def cancel(self, *jobs: str) -> None:
        """Cancel the SLURM jobs with these ids, or by default all that this Snakemake submitted."""
        command = ["scancel", "--name", self._executor.run_uuid, *jobs]
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(command, check=False, timeout=60, capture_output=True)
