"""Plan the work in Snakemake's main process, from the config and the command-line flags."""

import functools
import gc
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote

from syntaxlab.config.reading import top_level
from syntaxlab.errors import InputError, in_short
from syntaxlab.plan.build import build_plan
from syntaxlab.schedule import CODE, PLAN, configuring, gpus, ledger, patches, state
from syntaxlab.schedule.events import Events, print_notes
from syntaxlab.schedule.freeze import context_of, plan_folder
from syntaxlab.schedule.packs import STAGES, schedule
from syntaxlab.schedule.preparing import prepare
from syntaxlab.schedule.records import Job, Pack, PublicationJob, packs_among
from syntaxlab.schedule.resources import estimate
from syntaxlab.schedule.running import Execution
from syntaxlab.schedule.warm_start import warm_server
from syntaxlab.schedule.wiring import NodeContext
from syntaxlab.store import attempts

_GRAPH_FLAG = re.compile(r"--(dag|d3dag|rulegraph|filegraph)(=.*)?")
_ON_TOUCH = "--touch has nothing to do, because hashes decide what runs again. See pin_code."
_ON_FORCEALL = (
    "--forceall makes tables, figures and the report again, and leaves finished data sets, runs "
    "and measures alone. For those, use --forcerun data, train or measure."
)


@contextmanager
def short_errors() -> Iterator[None]:
    """Catch an `InputError` or `OSError` in the block, print it as one line, and exit with 2.

    Snakemake would otherwise show a user's mistake as a crash with a traceback.
    """
    try:
        yield
    except (InputError, OSError) as error:
        print(f"error: {in_short(error)}", file=sys.stderr, flush=True)
        os._exit(2)


class Planner(NodeContext):
    """The object that gives the Snakefile's rules their paths, inputs, resources and commands.

    It is used in Snakemake's main process, where it reads the config and builds the plan (all the
    data sets, training runs, measurements, tables and figures to make).
    """

    def __init__(self, workflow: Any, config: dict[str, Any], home: Path) -> None:
        """Read the config, build the plan of all the work to do, and hook into Snakemake.

        `config` is the Snakefile's variable of that name, and `home` is the folder that holds
        syntaxlab's Snakefile.
        """
        self._layers = configuring.config_layers(workflow, config)
        document = self._layers.read(defaults := home / "config.yaml")
        gc.disable()  # a large plan would be scanned many times over, and none of it is garbage
        self.plan = build_plan(document)
        gc.freeze()
        gc.enable()
        super().__init__(workflow, self.plan.root)
        self.context = context_of(self.plan, self._layers.as_snakemake_reads(defaults))
        self._runs_per_gpu = top_level(document, "runs_per_gpu")
        self._events = Events(workflow, self.rule_names.values())
        os.environ[PLAN] = os.environ[CODE] = ""  # `envvars` needs them before they are known
        if Path(workflow.main_snakefile).resolve() == (home / "Snakefile").resolve():
            patches.keep_config_from_nodes(workflow)
        patches.poll_slurm_from_the_start()
        patches.around_scheduling(workflow, self._execute)
        print_notes(self.plan.notes)

    def runs(self, study: str) -> list[str]:
        with short_errors():
            return super().runs(study)

    def after_run(self, run: str) -> list[str]:
        if (path := f"runs/{run}") not in self.plan.units and not (self.root / path).exists():
            with short_errors():
                raise InputError(
                    f"a rule needs {self.root / path}, but the config has no such run."
                )
        return super().after_run(run)

    @functools.cached_property
    def _targets(self) -> list[str]:
        """Return the names of the tables, figures and report that Snakemake was given as targets.

        The list is empty if any target is something else, such as a rule's name.
        """
        by_file = {
            os.path.abspath(self.path(file)): name
            for name, publication in self.plan.publications.items()
            for file in publication.files
        }
        asked = [by_file.get(os.path.abspath(path)) for path in self.workflow.dag_settings.targets]
        return [] if None in asked else [name for name in asked if name]

    @functools.cached_property
    def _forced(self) -> set[str]:
        """Return which of the rules data, train and measure the user named in `--forcerun`."""
        named = set(map(str, self.workflow.dag_settings.forcerun or ()))
        return {stage for stage in STAGES if self.rule_names[stage] in named}

    def _announce(self, jobs: dict[str, Job]) -> None:
        """Print the estimated cost of those `jobs` that have work to do.

        If the user gave Snakemake's flag `--forceall` or `--touch`, print a note that the flag does
        not have its usual effect in this workflow. With `--touch`, exit straight after the note.
        """
        if self.workflow.touch:
            print_notes([_ON_TOUCH])
            os._exit(0)
        if self.workflow.dag_settings.forceall and not self._forced:
            print_notes([_ON_FORCEALL])
        if (packs := packs_among(jobs)) or self.workflow.dryrun:
            wanted = (self.plan.publications[n] for n in self._targets or self.plan.publications)
            due = sum(not state.is_current(self.root, each) for each in wanted)
            print(estimate(packs, due), flush=True)

    def _outdated_files(self, packs: list[Pack]) -> list[str]:
        """Return the paths of existing files that Snakemake must be forced to make again.

        These include the files of any table, figure or report that is out of date. They also
        include any old file that marks one of `packs` as finished, since `packs` are jobs that
        still have data sets, runs or measurements to compute.
        """
        publications = self.plan.publications.values()
        files = [f for p in publications if not state.is_current(self.root, p) for f in p.files]
        files += [attempts.manifest(pack.name) for pack in packs]
        return [self.path(file) for file in files if (self.root / file).exists()]

    @functools.cached_property
    def jobs(self) -> dict[str, Job]:
        """Return the workflow's jobs by name, and tell Snakemake which files are out of date.

        The jobs are worked out on first use, once Snakemake's targets and flags are known. Their
        estimated cost is printed then too.
        """
        drawing = any(map(_GRAPH_FLAG.fullmatch, sys.argv))
        flags = self.workflow.dag_settings
        forcing = bool(flags.forceall or flags.forcetargets or flags.forcerun)
        jobs = schedule(self.plan, self._targets, STAGES if drawing else self._forced, forcing)
        with short_errors():
            if self.workflow.execution_settings and not drawing:
                self._announce(jobs)
            patches.force_files(self.workflow, self._outdated_files(packs_among(jobs)))
            patches.ignore_provenance(self.workflow, set(self.rule_names.values()))
        if self._gpus.ids:
            self.workflow.register_resource("gpu_slots", len(self._gpus.ids) * self._gpus.slots)
        return jobs

    @functools.cached_property
    def folder(self) -> Path:
        return plan_folder(self.plan, self.jobs, self.context.config)

    @functools.cached_property
    def _gpus(self) -> gpus.Gpus:
        """Return this machine's GPUs for the jobs to share, or none if the jobs go to a cluster."""
        if self.workflow.local_exec and (self.uses_conda or gpus.torch_has_cuda()):
            return gpus.local_gpus(self._runs_per_gpu)
        return gpus.Gpus([], 0, self._runs_per_gpu)

    def gpu_slots(self, pack: Pack) -> int:
        uses_gpu = pack.device != "cpu" and self._gpus.ids
        return self._gpus.slots_for(pack.memory(1)) if uses_gpu else 0

    def gpu_options(self, pack: Pack) -> list[str]:
        if not (slots := self.gpu_slots(pack)):
            return []
        ids = ",".join(self._gpus.ids)
        return [f"--gpus={ids}", f"--slots={slots}", f"--slots-per-gpu={self._gpus.slots}"]

    def names(self, stage: str) -> str:
        names = (name for name, each in self.plan.publications.items() if each.stage == stage)
        return "|".join(re.escape(name.partition("/")[2]) for name in names) or "(?!)"

    def everything(self) -> list[str]:
        published = [file for p in self.plan.publications.values() for file in p.files]
        manifests = [attempts.manifest(pack.name) for pack in packs_among(self.jobs)]
        return [self.path(file) for file in (*published, *manifests)]

    def _warm_server(self, due: dict[str, Job]) -> AbstractContextManager[None]:
        """Return a context manager that runs a server for the table and figure jobs in `due`.

        The server imports their libraries once and forks for each job. None is started for fewer
        than two such jobs, if jobs use a conda environment, or outside Linux, where forking is
        unsafe.
        """
        jobs = [job for job in due.values() if isinstance(job, PublicationJob)]
        if len(jobs) < 2 or self.uses_conda or sys.platform != "linux":
            return nullcontext()
        modules = {name.partition(":")[0] for job in jobs for name in (job.writer, job.target)}
        return warm_server(self.folder, self.root / self.context.code, sorted(modules))

    def _execute(self, run_jobs: Callable[[], bool]) -> bool:
        """Prepare the results folder, call `run_jobs`, and return whether all the work succeeded.

        Preparing locks the folder and saves a copy of the planned work for the jobs to read. A dry
        run only calls `run_jobs`.
        """
        if self.workflow.dryrun:
            return run_jobs()
        with short_errors():
            lock = state.lock(self.root)
            execution = Execution(self.workflow, self.plan, self.jobs, self._events)
            name, config = ledger.config_in_words(*self._layers), self.context.config
            folder, notes = prepare(self.plan, self.jobs, execution.due, self._forced, name, config)
            configuring.remember(self._layers)
        os.environ[PLAN], os.environ[CODE] = quote(str(folder)), quote(self.path(self.context.code))
        print_notes(notes)
        with lock, self._warm_server(execution.due):
            return execution.run(run_jobs)
