"""What each job asks a site for, and what a whole sweep costs."""

import os
from collections.abc import Callable, Collection
from typing import Any

from syntaxlab.numerics.durations import in_words
from syntaxlab.schedule.records import Pack

_SITE = {"slurm_account": "SBATCH_ACCOUNT", "slurm_partition": "SBATCH_PARTITION"}
GPU_PARTITION = "SYNTAXLAB_GPU_PARTITION"
#: What a user sets for `train` to reach a GPU. The measures of a GPU run need the same.
_PLACEMENT = "slurm_partition slurm_account gres gpu gpu_model constraint qos slurm_extra"
START_SECONDS = 4  # of a job, mostly to import torch


def resources(workflow: Any, stage: str, job_of: Callable[[Any], Pack]) -> dict[str, Any]:
    """For a stage's rule. Snakemake's `--set-resources` overrides each of them."""
    settings = workflow.resource_settings
    defaults = dict(settings._parsed_default_resources.items())
    set_for = {
        rule: dict(each.items()) for rule, each in settings._parsed_overwrite_resources.items()
    }
    everywhere = {name: os.environ[key] for name, key in _SITE.items() if os.environ.get(key)}
    on_gpu: dict[str, Any] = {"gpu": 1, "gpu_jobs": 1}
    if os.environ.get(GPU_PARTITION):
        on_gpu["slurm_partition"] = os.environ[GPU_PARTITION]
    on_gpu |= {k: v for k, v in set_for.get("train", {}).items() if k in _PLACEMENT.split()}
    if "gres" in {*defaults, *on_gpu, *set_for.get(stage, {})}:  # a site refuses the two together
        on_gpu["gpu"] = None

    def by_device(name: str) -> Callable[..., Any]:
        def value(wildcards: Any, input: Any, attempt: int, threads: int) -> Any:
            wants_gpu = job_of(wildcards).device == "cuda"
            chosen: Any = on_gpu[name] if wants_gpu else everywhere.get(name, defaults.get(name))
            if not hasattr(chosen, "evaluate"):
                return chosen
            about = {"attempt": attempt, "threads": threads, "async_run": workflow.async_run}
            return chosen.evaluate(wildcards, input=input, rulename=stage, **about).value

        return value

    return {
        "mem_mb": lambda wildcards, attempt: job_of(wildcards).memory(attempt),
        "runtime": lambda wildcards, attempt: job_of(wildcards).minutes(attempt),
        **everywhere,
        **{name: by_device(name) for name in on_gpu},
    }


def _core_time(seconds: float) -> str:
    for unit, size in ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * size:
            return f"{seconds / size:,.{int(seconds < 10 * size)}f} core-{unit}"
    return f"{seconds:.0f} core-seconds"


def estimate(packs: Collection[Pack]) -> str:
    if not packs:
        return "Estimated cost: 0 core-seconds of training and measuring."
    total = sum((job.seconds + START_SECONDS) * job.threads for job in packs)
    longest = max(packs, key=lambda job: job.seconds)
    goes_on = ", so it goes on in later jobs" * (longest.seconds > 60 * longest.most_minutes)
    return (
        f"Estimated cost: {_core_time(total)} in {len(packs):,} jobs. The longest job takes about "
        f"{in_words(longest.seconds + START_SECONDS)}, and asks for "
        f"{in_words(60 * longest.minutes(1))}{goes_on}. The most memory that a job asks for is "
        f"{max(job.memory(1) for job in packs) / 1000:.1f} GB."
    )
