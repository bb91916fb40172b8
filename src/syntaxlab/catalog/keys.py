"""The config's keys that belong to no part: those of its top level, and of a study."""

from typing import Annotated, Literal

from pydantic import Field

from syntaxlab.catalog.models import MODELS
from syntaxlab.catalog.recipe import Recipe
from syntaxlab.catalog.sources import SOURCES
from syntaxlab.catalog.spec import Count, Seed, Spec, Step, Text, means
from syntaxlab.catalog.tasks import TASKS

Device = Literal["auto", "cpu", "cuda"]
Threads = Annotated[int, Field(ge=1, le=256)]


class TopLevel(Spec):
    seeds: Annotated[Seed, means("Seeds of the runs")] = 0
    device: Annotated[
        Device,
        means("`cpu`, `cuda`, or `auto`: a GPU where a job finds one, but the kernel for an NCA"),
    ] = "auto"
    threads: Annotated[
        Threads, means("Of each run, whatever `--cores` is. The NCA kernel uses one.")
    ] = 1
    max_hours: Annotated[
        float, means("The most time that a job [asks for](cluster.md#what-jobs-ask-for)", gt=0)
    ] = 24
    results: Annotated[Text, means("The results folder")] = "results"
    run: Annotated[Text, means("The studies to run")] = "all"
    pin_code: Annotated[
        bool, means("Keep the last plan's [code hashes](cluster.md#what-runs-again)")
    ] = False


class OfStudy(Spec):
    source: Text
    model: Text
    seeds: Seed
    max_seeds: Count
    device: Device
    threads: Threads
    makes: Text
    choose: Text


class OfEntry(Spec):
    """Of a named model or measure."""

    kind: Text


class OfRun(Spec):
    task: Literal[tuple(dict.fromkeys(task.name for task in TASKS))]  # type: ignore[valid-type]


class OfRunMeasure(Spec):
    at: Step | None


RUN_SPECS: tuple[type[Spec], ...] = (OfRun, *SOURCES.values(), *TASKS, *MODELS.values(), Recipe)
RUN_KEYS = frozenset(name for spec in RUN_SPECS for name in spec.settings())
