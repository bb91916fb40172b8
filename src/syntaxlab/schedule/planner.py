"""The main process: it makes the plan, gives Snakemake's flags their meaning, and runs it."""

import functools
import gc
import json
import logging
import os
import re
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from syntaxlab.config.document import read_document
from syntaxlab.errors import InputError, in_short
from syntaxlab.plan.build import build_plan
from syntaxlab.plan.skipped import skipped_measures
from syntaxlab.schedule import CODE, ORIGIN, OVERLAYS, PLAN, ledger, slurm, state
from syntaxlab.schedule.failures import Failures
from syntaxlab.schedule.freeze import code_folder
from syntaxlab.schedule.packs import STAGES, schedule
from syntaxlab.schedule.preparing import prepare
from syntaxlab.schedule.records import Job, Pack, packs_among
from syntaxlab.schedule.resources import estimate
from syntaxlab.schedule.wiring import NodeContext
from syntaxlab.store import attempts

_GRAPHS = re.compile(r"--(dag|d3dag|rulegraph|filegraph)(=.*)?")
#: Snakemake's own lines that say nothing, or say at length what `Failures` says in short.
_NOISE = re.compile(
    r"Select jobs to execute|Execute \d+ jobs|Trying to restart job"
    r"|RuleException:\s+CalledProcessError"
)


@contextmanager
def plainly() -> Iterator[None]:
    """Snakemake would bury a user's mistake in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"error: {in_short(error)}", file=sys.stderr, flush=True)
        os._exit(2)


def _note(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr, flush=True)


def _overlays(workflow: Any) -> list[Path]:
    """As Snakemake does, take them from the folder of the command, and not of `--directory`."""
    names = json.loads(os.environ.get(OVERLAYS, "[]"))
    found = [
        p if (p := Path(os.environ.get(ORIGIN, ""), name)).exists() else name for name in names
    ]
    return [Path(os.path.relpath(p)) for p in (*found, *workflow.config_settings.configfiles)]


class Planner(NodeContext):
    def __init__(self, workflow: Any, defaults: Path) -> None:
        settings, overlays = workflow.config_settings, _overlays(workflow)
        document = read_document([Path(os.path.relpath(defaults)), *overlays], settings.config)
        gc.disable()  # a large plan would be scanned many times over, and none of it is garbage
        self.plan = build_plan(document)
        gc.freeze()
        gc.enable()
        self._config = ledger.config_in_words(overlays, settings.config)
        super().__init__(workflow, self.plan.root)
        settings.configfiles, settings.config_args = [], None  # so that nodes do not read them
        slurm.poll_from_the_start()
        _note(self.plan.notes)

    @functools.cached_property
    def _targets(self) -> list[str]:
        """The publications that were asked for, or none for all."""
        by_file = {
            os.path.abspath(self.path(file)): name
            for name, publication in self.plan.publications.items()
            for file in publication.files
        }
        asked = [by_file.get(os.path.abspath(path)) for path in self.workflow.dag_settings.targets]
        return [] if None in asked else [name for name in asked if name]

    @functools.cached_property
    def _forced(self) -> set[str]:
        return {*STAGES} & {*map(str, self.workflow.dag_settings.forcerun or ())}

    def _heed_flags(self, packs: list[Pack]) -> None:
        if self.workflow.touch:
            _note(["--touch has nothing to do, as hashes decide what runs again. See pin_code."])
            os._exit(0)
        if self.workflow.execution_settings.no_hooks and not self.workflow.dryrun:
            raise InputError("--no-hooks cannot be used, as a hook writes the plan that jobs read.")
        if self.workflow.dag_settings.forceall and not self._forced:
            _note(
                [
                    "--forceall makes tables, figures and the report again, and leaves finished "
                    "data sets, runs and measures alone. For those, use --forcerun data, train or "
                    "measure."
                ]
            )
        if packs or self.workflow.dryrun:
            print(estimate(packs), flush=True)

    @functools.cached_property
    def jobs(self) -> dict[str, Job]:
        """Made when Snakemake first asks, which is when its targets and flags are known."""
        drawing = any(map(_GRAPHS.fullmatch, sys.argv))
        flags = self.workflow.dag_settings
        forcing = bool(flags.forceall or flags.forcetargets or flags.forcerun)
        jobs = schedule(self.plan, self._targets, STAGES if drawing else self._forced, forcing)
        publications = self.plan.publications
        packs = packs_among(jobs)
        if self.workflow.execution_settings and not drawing:
            with plainly():
                self._heed_flags(packs)
        outdated = (p for p in publications.values() if not state.is_current(self.root, p))
        files = [
            *(f for p in outdated for f in p.files),
            *(attempts.manifest(j.name) for j in packs),
        ]
        self.workflow.dag.forcefiles.update(self.path(f) for f in files if (self.root / f).exists())
        return jobs

    def names(self, stage: str) -> str:
        names = (name for name, each in self.plan.publications.items() if each.stage == stage)
        return "|".join(re.escape(name.partition("/")[2]) for name in names) or "(?!)"

    def everything(self) -> list[str]:
        published = [file for p in self.plan.publications.values() for file in p.files]
        packs = [
            attempts.manifest(name) for name in self.jobs if name not in self.plan.publications
        ]
        return [self.path(file) for file in (*published, *packs)]

    def start(self) -> None:
        """Before the first job of a real run."""
        logs = {str(log) for job in self.workflow.dag.needrun_jobs() for log in job.log}
        due = {n: job for n, job in self.jobs.items() if self.path(attempts.log_of(n)) in logs}
        with plainly():
            self._lock = state.lock(self.root)
            folder, notes = prepare(self.plan, self.jobs, due, self._forced, self._config)
        os.environ[PLAN], os.environ[CODE] = str(folder), str(code_folder(self.plan))
        _note(notes)
        scheduler, self._failures = self.workflow.scheduler, Failures(self.plan, due)
        on_slurm = type(scheduler._executor).__module__ == slurm.PLUGIN
        self._queue = slurm.Queue(scheduler._executor) if on_slurm else None
        self._failures.watch(scheduler._executor, self._queue)
        if scheduler._local_executor:
            self._failures.watch(scheduler._local_executor)
        for kind in signal.SIGINT, signal.SIGTERM:
            signal.signal(kind, self._stop)
        logging.raiseExceptions = False  # on a full disk
        logging.getLogger("snakemake.logging").addFilter(lambda r: not _NOISE.match(str(r.msg)))

    def _stop(self, *_: object) -> None:
        """On SIGTERM Snakemake would wait for its jobs to end by themselves."""
        first, self._failures.stopping = not self._failures.stopping, True
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "syntaxlab.jobs" in " ".join(child.cmdline()):
                    child.terminate()
        if first:
            if self._queue:
                self._queue.cancel()
            raise KeyboardInterrupt

    def finish(self) -> None:
        """After the last job. Snakemake has seen no failure of a unit."""
        _note(skipped_measures(self.plan))
        if self._failures.sum_up():
            sys.exit(1)
