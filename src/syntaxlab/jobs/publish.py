"""Make a table, a figure or the report under its version's hash, and copy it to a fixed path."""

import functools
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from syntaxlab.errors import InputError, in_short
from syntaxlab.jobs.user_code import tracking_user_code
from syntaxlab.schedule.records import PublicationJob, packs_among, read_jobs
from syntaxlab.schedule.state import is_running
from syntaxlab.store import Record, published
from syntaxlab.store.frozen import (
    LAST_PLAN,
    OUTPUTS,
    is_of_older_format,
    read_last_plan,
    read_records,
)
from syntaxlab.store.provenance import environment
from syntaxlab.usercode.loading import call, load

if TYPE_CHECKING:
    from syntaxlab.report.results import Results
    from syntaxlab.report.sections.failures import Progress


def _results(folder: Path, job: PublicationJob, under_way: bool = False) -> "Results":
    """Load the results needed by a job that makes a table, a figure or the report.

    `folder` holds the saved plan of the workflow's jobs. `under_way` says that the workflow is
    still running, so that missing results count as pending.
    """
    from syntaxlab.report.results import Results  # this imports pandas, which packs do not need

    wanted = [f"{study}/{measure}" for study, measure in job.reads]
    shared = (job.settings[name] for name in ("choose", "own", "published"))
    results = Results(folder.parents[1], read_records(folder / OUTPUTS, wanted), *shared)
    results.under_way = under_way
    return results


def _write(
    job: PublicationJob, results: "Results", files: list[Path], metadata: Record, **more: object
) -> None:
    """Make the job's table, figure or page from `results`, and write it to `files`.

    `metadata` says how the output was made, such as by which version of the code. `more` holds
    extra keyword arguments for the function that makes the table, figure or page.
    """
    offered = {"results": results, **job.settings, **more}
    write = functools.partial(load(job.writer), **job.settings.get("appearance", {}))
    write(lambda: call(load(job.target), offered, {}), results, files, metadata)


def publish(folder: Path, job: PublicationJob) -> None:
    """Make the job's table, figure or report, and copy it to the fixed path where users find it.

    The original is kept at a path that includes a hash, which tells versions of the output apart.
    `folder` holds the saved plan of the workflow's jobs.
    """
    from syntaxlab.report.gaps import failures

    missing = failures(results := _results(folder, job))
    stamp = job.stamp + (published.INCOMPLETE if missing else "")
    metadata = {
        "code_hash": job.stamp,
        "settings": {"reads": job.reads},
        "device": "cpu",
        **({"missing": missing} if missing else {}),
        **environment(),
    }
    more = {"progress": _progress(folder, results)} if missing and job.name == "report" else {}
    with tracking_user_code(results.root, job.stamp, job.settings):
        _write(job, results, published.kept(results.root, job.name, stamp), metadata, **more)
    published.show(results.root, job.name, stamp)


def _progress(folder: Path, results: "Results", running: bool = False) -> "Progress":
    """Return which of the missing `results`, tables and figures of the plan in `folder` failed.

    `running` says that the workflow may still retry them.
    """
    from syntaxlab.report.sections.failures import survey

    jobs = read_jobs(folder)
    needs = {unit.path: unit.needs for pack in packs_among(jobs) for unit in pack.units}
    shown = (name for name, job in jobs.items() if isinstance(job, PublicationJob))
    return survey(results, needs, shown, running)


def report_so_far(root: Path, page: Path) -> None:
    """Write to `page` a report of what the latest workflow in the results folder `root` has done.

    This writes no other file, so it is safe while the workflow is running.
    """
    if not (root / LAST_PLAN).exists():
        raise InputError(f"{root}: no run of the workflow has begun here. Give --results.")
    if is_of_older_format(root):
        raise InputError(f"{root}: an earlier release made these results. Open its report.html.")
    folder = root / read_last_plan(root).folder
    jobs = {name: job for name, job in read_jobs(folder).items() if isinstance(job, PublicationJob)}
    report, errors = jobs.pop("report"), {}
    results = _results(folder, report)
    progress = _progress(folder, results, is_running(root))
    results.lost = progress.lost
    results.under_way = any(each.file not in progress.lost for _, each in results.missing_outputs())
    with tempfile.TemporaryDirectory() as scratch:
        for name, job in jobs.items():
            files = [Path(scratch, f) for f in published.files_of(name) if not f.endswith(".pdf")]
            (shown := _results(folder, job, under_way=True)).lost = progress.lost
            try:
                _write(job, shown, files, {})
            except Exception as error:  # the page gives the error in the table's or figure's place
                errors[name] = in_short(error)
        _write(report, results, [page], {}, progress=progress, folder=Path(scratch), errors=errors)
