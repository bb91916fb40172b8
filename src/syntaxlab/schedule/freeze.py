"""Write a plan down with the code and the files that it names. Jobs read nothing else."""

from pathlib import Path

from syntaxlab.numerics.digests import digest
from syntaxlab.plan.build import Plan
from syntaxlab.schedule.packs import Job
from syntaxlab.store.atomic import replacing
from syntaxlab.store.frozen import JOBS, LAST_PLAN, OUTPUTS, write_records


def plan_folder(plan: Plan, jobs: dict[str, Job]) -> Path:
    outline = {
        name: [job.after, job.device, job.threads, job.most_minutes] for name, job in jobs.items()
    }
    report = plan.publications["report"].stamp
    key = digest([plan.code.version, report, outline, sorted(plan.inputs.writers)])
    return plan.root / "plans" / key


def code_folder(plan: Plan) -> Path:
    return plan.root / "plans" / f"code-{plan.code.version}"


def freeze(plan: Plan, jobs: dict[str, Job], folder: Path) -> None:
    for name, data in plan.code.files.items():
        if not (path := code_folder(plan) / "syntaxlab" / name).exists():
            with replacing(path) as partial:
                partial.write_bytes(data)
    plan.inputs.write(plan.root)
    write_records(folder / JOBS, {name: vars(job) for name, job in jobs.items()})
    outputs = {
        f"{study}/{measure}": [output[1:] for output in listed]
        for study, by_measure in plan.outputs.items()
        for measure, listed in by_measure.items()
    }
    write_records(folder / OUTPUTS, outputs)
    kept = [f"plans/{path.name}" for path in (folder, code_folder(plan))]
    last = {"hashes": plan.code.pinned | plan.code.hashes, "needs": [*plan.needs(), *kept]}
    write_records(plan.root / LAST_PLAN, {}, last)
