"""Store a plan's jobs with a copy of the code and input files. Jobs read nothing else."""

from collections.abc import Mapping
from pathlib import Path

from syntaxlab.numerics.digests import digest
from syntaxlab.plan.build import Plan
from syntaxlab.schedule.records import Job, packs_among, write_jobs
from syntaxlab.store.atomic import replacing
from syntaxlab.store.frozen import OUTPUTS, LastPlan, write_last_plan, write_records


def plan_folder(plan: Plan, jobs: Mapping[str, Job]) -> Path:
    """Return the folder for the frozen plan, which is named by a hash of its content."""
    order = {name: job.after for name, job in jobs.items()}
    hardware = [[pack.device, pack.threads, pack.most_minutes] for pack in packs_among(jobs)]
    report = plan.publications["report"].stamp
    key = digest([plan.code.version, report, order, hardware, sorted(plan.inputs.writers)])
    return plan.root / "plans" / key


def code_folder(plan: Plan) -> Path:
    """Return the folder for the copy of the package that the plan's jobs import."""
    return plan.root / "plans" / f"code-{plan.code.version}"


def freeze(plan: Plan, jobs: Mapping[str, Job], folder: Path) -> None:
    """Write the jobs to `folder`, copy the code and inputs, and record this as the last plan."""
    for name, data in plan.code.files.items():
        if not (path := code_folder(plan) / "syntaxlab" / name).exists():
            with replacing(path) as partial:
                partial.write_bytes(data)
    plan.inputs.write(plan.root)
    write_jobs(folder, jobs)
    outputs = {
        f"{study}/{measure}": [(each.file, each.coordinates, each.settings) for each in listed]
        for study, by_measure in plan.outputs.items()
        for measure, listed in by_measure.items()
    }
    write_records(folder / OUTPUTS, outputs)
    own, code = (f"plans/{path.name}" for path in (folder, code_folder(plan)))
    hashes = plan.code.pinned | plan.code.hashes
    write_last_plan(plan.root, LastPlan(own, hashes, [*plan.needs(), own, code]))
