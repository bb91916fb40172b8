"""Make a reference run's tables and figures from its stored rows, with the workflow's own code.

This needs no corpus, no model and no training. The rows are unpacked into a temporary results
folder, and the workflow's jobs for tables and figures run there.
"""

import shutil
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from syntaxlab.errors import InputError, suggestion
from syntaxlab.jobs.publish import publish
from syntaxlab.plan.build import Plan
from syntaxlab.reference import from_tables
from syntaxlab.reference.rows import ROWS, Measurement, read_measurements
from syntaxlab.schedule.packs import publication_job
from syntaxlab.schedule.records import PublicationJob, read_jobs, write_jobs
from syntaxlab.store.frozen import JOBS, OUTPUTS, write_records
from syntaxlab.store.parquet import write_table
from syntaxlab.store.published import files_of


def unpacked_file(measurement: Measurement) -> str:
    return f"{ROWS}/{measurement.key}.parquet"


def write_layout(
    folder: Path, plan: Plan, measured: Mapping[str, Measurement], unfinished: list[str]
) -> None:
    """Record in `folder` which measurements each study has, and which tables and figures to make.

    `measured` gives the measurement behind each file of the plan. `unfinished` names the config's
    other studies, which have not been measured in full.
    """
    outputs = {}
    for study, by_measure in plan.outputs.items():
        summaries = by_measure.get("summary", [])
        trained_in = {each.coordinates["run"]: measured[each.file].run for each in summaries}
        for measure, listed in by_measure.items():
            outputs[f"{study}/{measure}"] = [
                (
                    unpacked_file(measured[file]),
                    {**where, "run": trained_in[where["run"]]} if "run" in where else where,
                    settings,
                )
                for _, file, where, settings in listed
            ]
    write_records(folder / OUTPUTS, outputs, {"unfinished": unfinished})
    shown = (each for each in plan.publications.values() if each.stage != "report")
    write_jobs(folder, {each.name: publication_job(each, after=[]) for each in shown})


def has_layout(reference: Path) -> bool:
    """Return whether the reference run in this folder has a finished study to draw from."""
    return (reference / ROWS / JOBS).exists()


def has_only_tables(reference: Path) -> bool:
    """Return whether the reference run in this folder is drawn from its tables, and not rows."""
    has_tables = (reference / from_tables.MADE).exists() and reference.name in from_tables.FIGURES
    return has_tables and not has_layout(reference)


def _chosen(reference: Path, known: Collection[str], names: Collection[str]) -> Collection[str]:
    """Return `names` after checking that each is `known`, or all of `known` if none is named."""
    if unknown := sorted(set(names).difference(known)):
        hint = suggestion(unknown[0], known) or f" Choose from {', '.join(sorted(known))}."
        raise InputError(f"{reference} has no table or figure {unknown[0]!r} to redraw.{hint}")
    return names or known


def redraw(reference: Path, output: Path, names: Collection[str] = ()) -> list[Path]:
    """Write the tables and figures of a reference run into `output`, and return their paths.

    `names` chooses some of them, such as `proto_cky`.
    """
    if has_only_tables(reference):
        names = _chosen(reference, from_tables.FIGURES[reference.name], names)
        return from_tables.redraw_figures(reference, output, names)
    if not has_layout(reference):
        raise InputError(
            f"{reference} holds no measured rows of a finished study. The rows come with a clone "
            "of the project, and not with the installed package."
        )
    jobs = [job for job in read_jobs(reference / ROWS).values() if isinstance(job, PublicationJob)]
    names = _chosen(reference, {job.name.partition("/")[2] for job in jobs}, names)
    jobs, written = [job for job in jobs if job.name.partition("/")[2] in names], []
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for each in read_measurements(reference / ROWS):
            metadata = {} if each.skipped is None else {"skipped": each.skipped}
            write_table(root / unpacked_file(each), each.table, metadata)
        (plan := root / "plans/reference").mkdir(parents=True)
        shutil.copyfile(reference / ROWS / OUTPUTS, plan / OUTPUTS)
        for job in jobs:
            publish(plan, job)
            for file in files_of(job.name):
                (output / file).parent.mkdir(parents=True, exist_ok=True)
                written.append(Path(shutil.copyfile(root / file, output / file)))
    return written
