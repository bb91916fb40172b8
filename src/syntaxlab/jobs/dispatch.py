"""Run a job of any kind, given its name in a frozen plan."""

from pathlib import Path

from syntaxlab.jobs.pack import record_error, run_pack
from syntaxlab.jobs.publish import publish
from syntaxlab.jobs.supervisor import UnitStates
from syntaxlab.schedule.records import Pack, read_jobs
from syntaxlab.store import attempts


def run_job(folder: Path, name: str, states: UnitStates | None = None) -> int:
    """Run the named job of the frozen plan in `folder`, and return its exit status."""
    root = folder.parents[1]
    try:
        if isinstance(job := read_jobs(folder, [name])[name], Pack):
            run_pack(root, job, states)
            return int(not (root / attempts.manifest(name)).exists())
        with attempts.attempting(root, name, name):
            publish(folder, job)
    except Exception as error:
        record_error(root, name, name, error)
        return 1
    return 0
