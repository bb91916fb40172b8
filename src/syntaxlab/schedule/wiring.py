"""What the Snakefile sees of a plan.

The main process plans. A Snakemake on a cluster node reads the Snakefile again, and there the plan
comes from its frozen copy, named in the environment, whatever has been edited since.
"""

import functools
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from syntaxlab.schedule import CODE, PLAN
from syntaxlab.schedule.records import Job, read_jobs
from syntaxlab.schedule.resources import resources

#: glibc would hand back the memory of every large tensor, and fault it in again at the next step.
_KEEP_MEMORY = f"MALLOC_MMAP_THRESHOLD_={2**25} MALLOC_TRIM_THRESHOLD_={2**28}"
Wildcards = Any


class NodeContext:
    """Paths, inputs and resources for the rules, on a node."""

    def __init__(self, workflow: Any, root: Path) -> None:
        self.workflow, self.root = workflow, root

    @functools.cached_property
    def jobs(self) -> dict[str, Job]:
        return read_jobs(Path(os.environ[PLAN]))

    def path(self, name: str) -> str:
        return str(self.root / name)

    def after(self, name: str) -> list[str]:
        return [self.path(file) for file in self.jobs[name].after]

    def names(self, stage: str) -> str:
        """A pattern for the names that a stage's rule can make."""
        return ".+"

    def everything(self) -> list[str]:
        return []

    def each(self, stage: str, value: Callable[[Any], Any]) -> Callable[[Wildcards], Any]:
        return lambda wildcards: value(self.jobs[f"{stage}/{wildcards.name}"])

    def resources(self, stage: str) -> dict[str, Any]:
        return resources(self.workflow, stage, self.each(stage, lambda job: job))

    @staticmethod
    def command(job: str) -> str:
        """Runs the plan's own copy of the package. Standard error is the job's log."""
        python = shlex.quote(sys.executable).replace("{", "{{").replace("}", "}}")
        settings = f'{_KEEP_MEMORY} PYTHONPATH="${CODE}"'
        return f'{settings} exec {python} -P -m syntaxlab.jobs "${PLAN}" {job} 2>> {{log:q}}'
