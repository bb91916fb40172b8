"""The config's keys that belong to no part: those of its top level, and of a study."""

from typing import Annotated, Literal

from pydantic import Field

from syntaxlab.spec.settings import Count, Seed, Spec, Step, Text, setting

Device = Literal["auto", "cpu", "cuda"]
Threads = Annotated[int, Field(ge=1, le=256)]


class TopLevel(Spec):
    seeds: Annotated[Seed, setting("Seeds of the runs")] = 0
    device: Annotated[
        Device,
        setting("`cpu`, `cuda`, or `auto`: a GPU where a job finds one, but the kernel for an NCA"),
    ] = "auto"
    threads: Annotated[
        Threads, setting("Of each run, whatever `--cores` is. The NCA kernel uses one.")
    ] = 1
    max_hours: Annotated[
        float, setting("The most time that a job [asks for](cluster.md#what-jobs-ask-for)", gt=0)
    ] = 24
    results: Annotated[Text, setting("The results folder")] = "results"
    run: Annotated[Text, setting("The studies to run")] = "all"
    pin_code: Annotated[
        bool, setting("Keep the last plan's [code hashes](cluster.md#what-runs-again)")
    ] = False


class OfStudy(Spec):
    source: Text
    read_as: Literal["grammar", "text", "labelled"]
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


class OfRunMeasure(Spec):
    at: Step | None
