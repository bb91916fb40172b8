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
    """The paths, inputs, resources and commands of the rules, read from a frozen plan."""

    def __init__(self, workflow: Any, root: Path, folder: Path | None = None) -> None:
        """`root` is the results folder, and `folder` is that of the frozen plan."""
        self.workflow, self.root, self._folder = workflow, root, folder
        #: Each rule's name in the workflow, which differs if a user's `use rule` renames it.
        self.rule_names = {name: patches.rule_name(workflow, name) for name in RULES}

    @functools.cached_property
    def folder(self) -> Path:
        """Return the folder of the frozen plan."""
        assert self._folder is not None
        return self._folder

    @functools.cached_property
    def context(self) -> FrozenContext:
        return read_context(self.folder)

    @functools.cached_property
    def jobs(self) -> dict[str, Job]:
        return read_jobs(self.folder)

    def runs(self, study: str) -> list[str]:
        """Return the names of a study's runs, which are their folders under `runs/`."""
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
        """Return the manifest of the pack that trains the named run, or nothing if it is done."""
        pack = self._pack_of_unit.get(f"runs/{run}")
        return [self.path(manifest(pack))] if pack else []

    def names(self, stage: str) -> str:
        """Return a regular expression for the names of the plan's tables, or of its figures."""
        return ".+"

    def everything(self) -> list[str]:
        """Return the files that the default target asks for."""
        return []

    def each(self, stage: str, value: Callable[[Any], Any]) -> Callable[[Wildcards], Any]:
        """Return a function from the wildcards of a stage's job to `value` of its pack."""
        return lambda wildcards: value(self.jobs[f"{stage}/{wildcards.name}"])

    def gpu_slots(self, pack: Pack) -> int:
        """Return the slots that the pack takes of a GPU of this machine. A node shares no GPU."""
        return 0

    def gpu_options(self, pack: Pack) -> list[str]:
        """Return the options that tell the pack's job which local GPUs it may share."""
        return []

    def resources(self, stage: str) -> dict[str, Any]:
        """Return the resources of a stage's rule."""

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
        """Return a function that gives the shell command of a job, such as `train/{name}`."""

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
