"""Store a plan's jobs with a copy of the code and input files. Jobs read nothing else."""

from collections.abc import Mapping
from pathlib import Path

from syntaxlab.numerics.digests import digest
from syntaxlab.plan.build import Plan
from syntaxlab.schedule.context import FrozenContext, write_context
from syntaxlab.schedule.records import Job, packs_among, write_jobs
from syntaxlab.store import Record
from syntaxlab.store.atomic import replacing
from syntaxlab.store.frozen import OUTPUTS, LastPlan, write_last_plan, write_records


def context_of(plan: Plan, config: Record) -> FrozenContext:
    """Return what a cluster node needs besides the jobs: code folder, config and run names."""
    runs = {}
    for study, by_measure in plan.outputs.items():
        paths = dict.fromkeys(output.unit.path for output in by_measure.get("summary", []))
        runs[study] = [path.removeprefix("runs/") for path in paths]
    return FrozenContext(f"plans/{code_folder(plan).name}", config, runs)


def plan_folder(plan: Plan, jobs: Mapping[str, Job], config: Record | None = None) -> Path:
    """Return the folder in which to save a plan's jobs, named by a hash of them and the config."""
    order = {name: job.after for name, job in jobs.items()}
    hardware = [[pack.device, pack.threads, pack.most_minutes] for pack in packs_among(jobs)]
    report, inputs = plan.publications["report"].stamp, sorted(plan.inputs.writers)
    key = digest([plan.code.version, report, order, hardware, inputs, repr(config)])
    return plan.root / "plans" / key


def code_folder(plan: Plan) -> Path:
    """Return the folder for the copy of the package that the plan's jobs import."""
    return plan.root / "plans" / f"code-{plan.code.version}"


def freeze(plan: Plan, jobs: Mapping[str, Job], folder: Path, config: Record | None = None) -> None:
    """Save the jobs to `folder`, and copy their code and inputs so that edits cannot reach them.

    The plan is also recorded as the latest in its results folder.
    """
    for name, data in plan.code.files.items():
        if not (path := code_folder(plan) / "syntaxlab" / name).exists():
            with replacing(path) as partial:
                partial.write_bytes(data)
    plan.inputs.write(plan.root)
    write_jobs(folder, jobs)
    write_context(folder, context_of(plan, config or {}))
    outputs = {
        f"{study}/{measure}": [(each.file, each.coordinates, each.settings) for each in listed]
        for study, by_measure in plan.outputs.items()
        for measure, listed in by_measure.items()
    }
    write_records(folder / OUTPUTS, outputs)
    own, code = (f"plans/{path.name}" for path in (folder, code_folder(plan)))
    hashes = plan.code.pinned | plan.code.hashes
    write_last_plan(plan.root, LastPlan(own, hashes, [*plan.needs(), own, code]))
