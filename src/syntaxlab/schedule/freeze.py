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
    """Return the facts about the planned work that the Snakefile reads on a cluster node.

    They are the folder of the copied syntaxlab code, the `config`, and the names of each study's
    training runs.
    """
    runs = {}
    for study, by_measure in plan.outputs.items():
        paths = dict.fromkeys(output.unit.path for output in by_measure.get("summary", []))
        runs[study] = [path.removeprefix("runs/") for path in paths]
    return FrozenContext(f"plans/{code_folder(plan).name}", config, runs)


def plan_folder(plan: Plan, jobs: Mapping[str, Job], config: Record | None = None) -> Path:
    """Return the folder in which to save the descriptions of a plan's jobs.

    The folder's name is a hash that covers the jobs, their code and inputs, and the config.
    """
    order = {name: job.after for name, job in jobs.items()}
    hardware = [[pack.device, pack.threads, pack.most_minutes] for pack in packs_among(jobs)]
    report, inputs = plan.publications["report"].stamp, sorted(plan.inputs.writers)
    key = digest([plan.code.version, report, order, hardware, inputs, repr(config)])
    return plan.root / "plans" / key


def code_folder(plan: Plan) -> Path:
    """Return the folder for the copy of the package that the plan's jobs import."""
    return plan.root / "plans" / f"code-{plan.code.version}"


def freeze(plan: Plan, jobs: Mapping[str, Job], folder: Path, config: Record | None = None) -> None:
    """Save the planned jobs to `folder`, with copies elsewhere of the code and inputs they use.

    The jobs read the copies, which are in the results folder, so later edits to the originals do
    not affect them. The results folder also records this plan as its most recent.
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
