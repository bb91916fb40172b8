"""What the rules see of a plan, as the Snakefile's variable `plan`.

Only the main process plans. A Snakemake on a cluster node reads the Snakefile again, and takes the
plan from its frozen copy, whatever has been edited since.
"""

import functools
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from syntaxlab.errors import InputError, suggestion
from syntaxlab.schedule import patches
from syntaxlab.schedule.context import FrozenContext, read_context
from syntaxlab.schedule.records import Job, Pack, read_jobs
from syntaxlab.schedule.resources import site_resources
from syntaxlab.store.attempts import manifest

RULES = "all", "data", "train", "measure", "weights", "table", "figure", "report"
#: Without these, glibc would free every large tensor's pages and fetch them again at the next step.
_KEEP_MEMORY = f"MALLOC_MMAP_THRESHOLD_={2**25} MALLOC_TRIM_THRESHOLD_={2**28}"
Wildcards = Any


class NodeContext:
    """The object that gives the Snakefile's rules their paths, inputs, resources and commands.

    It is used on cluster nodes. It reads the plan of work that Snakemake's main process saved, and
    so is not affected by later edits to the config.
    """

    def __init__(self, workflow: Any, root: Path, folder: Path | None = None) -> None:
        """Keep the results folder `root`, and the `folder` in which the plan of work was saved.

        `folder` is None only for the subclass `Planner`, which works that folder out itself.
        """
        self.workflow, self.root, self._folder = workflow, root, folder
        #: Each rule's name in the workflow, which differs if a user's `use rule` renames it.
        self.rule_names = {name: patches.rule_name(workflow, name) for name in RULES}

    @functools.cached_property
    def folder(self) -> Path:
        """Return the folder in which the plan of work is saved for the jobs to read."""
        assert self._folder is not None
        return self._folder

    @functools.cached_property
    def context(self) -> FrozenContext:
        return read_context(self.folder)

    @functools.cached_property
    def jobs(self) -> dict[str, Job]:
        return read_jobs(self.folder)

    def runs(self, study: str) -> list[str]:
        """Return the folder names, under `runs/`, of a study's training runs.

        `study` is the name of one experiment in the config.
        """
        if study not in (known := self.context.runs):
            raise InputError(f"the config runs no study named {study!r}.{suggestion(study, known)}")
        return known[study]

    def path(self, name: str) -> str:
        """Return the path of a file under the results folder."""
        return str(self.root / name)

    def after(self, job: str) -> list[str]:
        """Return the files that the named job waits for."""
        return [self.path(file) for file in self.jobs[job].after]

    @functools.cached_property
    def _pack_of_unit(self) -> dict[str, str]:
        packs = (job for job in self.jobs.values() if isinstance(job, Pack))
        return {unit.path: pack.name for pack in packs for unit in pack.units}

    def after_run(self, run: str) -> list[str]:
        """Return the files that a rule must wait for before it reads the named training run.

        The list holds the completion file of the job that trains it, and is empty if no job has to.
        """
        pack = self._pack_of_unit.get(f"runs/{run}")
        return [self.path(manifest(pack))] if pack else []

    def names(self, stage: str) -> str:
        """Return a regular expression that matches the names of the tables, or of the figures.

        `stage` is 'table' or 'figure', the Snakemake rule whose wildcard the expression constrains.
        This version, used on cluster nodes, matches any name.
        """
        return ".+"

    def everything(self) -> list[str]:
        """Return the input files of the default rule `all`. A cluster node needs none."""
        return []

    def each(self, stage: str, value: Callable[[Any], Any]) -> Callable[[Wildcards], Any]:
        """Return a Snakemake callback that finds a job by its wildcards and returns `value(job)`.

        `stage` is the kind of job: data, train or measure.
        """
        return lambda wildcards: value(self.jobs[f"{stage}/{wildcards.name}"])

    def gpu_slots(self, pack: Pack) -> int:
        """Return how many slots (equal shares) of a local GPU the job `pack` reserves.

        It is always 0 on a cluster node, where jobs do not share GPUs.
        """
        return 0

    def gpu_options(self, pack: Pack) -> list[str]:
        """Return the command-line options that tell the job `pack` which local GPUs it may share.

        There are none on a cluster node.
        """
        return []

    def resources(self, stage: str) -> dict[str, Any]:
        """Return the Snakemake resources (memory, time, GPU) of the rule data, train or measure."""

        def gpu_jobs(pack: Pack) -> int | None:
            return 1 if pack.device == "cuda" or self.gpu_slots(pack) else None

        rule, train_rule = self.rule_names[stage], self.rule_names["train"]
        return site_resources(self.workflow, rule, train_rule, self.each(stage, lambda p: p)) | {
            "gpu_jobs": self.each(stage, gpu_jobs),
            "gpu_slots": self.each(stage, lambda pack: self.gpu_slots(pack) or None),
        }

    @property
    def uses_conda(self) -> bool:
        """Return whether jobs run in a conda environment, as `--sdm conda` asks."""
        methods = self.workflow.deployment_settings.deployment_method
        return any(method.name == "CONDA" for method in methods)

    def command(self, pattern: str) -> Callable[[Wildcards, int], str]:
        """Return a function from a Snakemake job's wildcards and thread count to its shell command.

        `pattern` gives the job's name once the wildcards are filled in, as in `train/{name}`.
        """

        def of_job(wildcards: Wildcards, threads: int) -> str:
            job, options = self.jobs[pattern.format(**wildcards)], ["--warm"]
            if isinstance(job, Pack):
                options = self.gpu_options(job)
                if self.rule_names[job.stage] in self.workflow.resource_settings.overwrite_threads:
                    options.append(f"--threads={threads}")  # `--cores` alone must change no result
            python = "python" if self.uses_conda else sys.executable
            words = [python, "-P", "-m", "syntaxlab.jobs", str(self.folder), job.name, *options]
            code = shlex.quote(self.path(self.context.code))
            return f"{_KEEP_MEMORY} PYTHONPATH={code} exec {shlex.join(words)}"

        return of_job
