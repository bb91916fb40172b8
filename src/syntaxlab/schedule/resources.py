"""The resources that each job asks for, and the estimated cost of a whole sweep."""

import os
from collections.abc import Callable, Collection
from typing import Any

from syntaxlab.numerics.durations import in_words
from syntaxlab.schedule.records import Pack

#: Resources that every job takes from an environment variable, if that is set.
_SITE = {"slurm_account": "SBATCH_ACCOUNT", "slurm_partition": "SBATCH_PARTITION"}
GPU_PARTITION = "SYNTAXLAB_GPU_PARTITION"
#: What a user may set for `train` to reach a GPU. The measures of a GPU run are given the same.
_PLACEMENT = "slurm_partition slurm_account gres gpu gpu_model constraint qos slurm_extra"
START_SECONDS = 4  # that a pack takes to start, mostly to import torch
OTHER_JOB_SECONDS = 3  # that a table, a figure, the report or a user's own job is assumed to take


def _as_dict(resources: Any) -> dict[str, Any]:
    return dict(resources.items()) if resources else {}


def site_resources(
    workflow: Any, rule: str, train_rule: str, pack_of: Callable[[Any], Pack]
) -> dict[str, Any]:
    """Return a Snakemake rule's cluster resources: memory, time, account, partition and GPU.

    `pack_of` maps a job's wildcards to its `Pack`, which estimates its time and memory. GPU jobs
    copy the partition and GPU options that the user set for the training rule, named `train_rule`.
    `--set-resources` overrides each value.
    """
    settings = workflow.resource_settings
    defaults = _as_dict(settings.default_resources)
    own, of_train = (_as_dict(settings.overwrite_resources.get(r)) for r in (rule, train_rule))
    everywhere = {name: os.environ[key] for name, key in _SITE.items() if os.environ.get(key)}
    on_gpu: dict[str, Any] = {"gpu": 1}
    if os.environ.get(GPU_PARTITION):
        on_gpu["slurm_partition"] = os.environ[GPU_PARTITION]
    on_gpu |= {name: value for name, value in of_train.items() if name in _PLACEMENT.split()}
    if "gres" in {*defaults, *on_gpu, *own}:  # a site refuses `gres` and `gpu` together
        on_gpu["gpu"] = None

    def by_device(name: str) -> Callable[..., Any]:
        def value(wildcards: Any, input: Any, attempt: int, threads: int) -> Any:
            wants_gpu = pack_of(wildcards).device == "cuda"
            chosen: Any = on_gpu[name] if wants_gpu else everywhere.get(name, defaults.get(name))
            if not hasattr(chosen, "evaluate"):
                return chosen
            about = {"attempt": attempt, "threads": threads, "async_run": workflow.async_run}
            return chosen.evaluate(wildcards, input=input, rulename=rule, **about).value

        return value

    return {
        "mem_mb": lambda wildcards, attempt: pack_of(wildcards).memory(attempt),
        "runtime": lambda wildcards, attempt: pack_of(wildcards).minutes(attempt),
        **everywhere,
        **{name: by_device(name) for name in on_gpu},
    }


def _core_time_in_words(seconds: float) -> str:
    for unit, size in ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * size:
            return f"{seconds / size:,.{int(seconds < 10 * size)}f} core-{unit}"
    return f"{seconds:.0f} core-seconds"


def estimate(packs: Collection[Pack], publications: int = 0) -> str:
    """Return a message with these jobs' estimated total core time, longest time and most memory.

    `publications` is the number of tables, figures and reports that are made after them.
    """
    if not packs:
        return "Estimated cost: 0 core-seconds of training and measuring."
    total = sum((job.seconds + START_SECONDS) * job.threads for job in packs)
    total += OTHER_JOB_SECONDS * publications
    longest = max(packs, key=lambda job: job.seconds)
    goes_on = ", so it goes on in later jobs" * (longest.seconds > 60 * longest.most_minutes)
    jobs = "1 job" if len(packs) == 1 else f"{len(packs):,} jobs"
    jobs += " of training and measuring, and the tables and figures" * (publications > 0)
    return (
        f"Estimated cost: {_core_time_in_words(total)} in {jobs}. The longest job takes about "
        f"{in_words(longest.seconds + START_SECONDS)}, and asks for "
        f"{in_words(60 * longest.minutes(1))}{goes_on}. The most memory that a job asks for is "
        f"{max(job.memory(1) for job in packs) / 1000:.1f} GB."
    )
