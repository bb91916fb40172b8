"""Turn a plan into jobs: groups of unfinished work, and a job for each table, figure or report."""

import math
from collections.abc import Collection, Iterable, Mapping

from syntaxlab.numerics.digests import digest
from syntaxlab.plan.build import Plan
from syntaxlab.plan.publications import WRITERS, Publication
from syntaxlab.plan.units import Unit
from syntaxlab.schedule.graph import depths, descendants, with_ancestors
from syntaxlab.schedule.packing import PACK_SECONDS, Packer, total_seconds
from syntaxlab.schedule.records import Job, Pack, PackedUnit, PublicationJob
from syntaxlab.schedule.state import is_current, is_done
from syntaxlab.store.attempts import manifest

STAGES = "data", "train", "measure"
PREVIEW_SECONDS = 45


def _units_read_by(plan: Plan, publication: Publication) -> set[Unit]:
    outputs = (plan.outputs[study][measure] for study, measure in publication.reads)
    return {output.unit for listed in outputs for output in listed}


def _preview(figures: Iterable[set[Unit]]) -> set[Unit]:
    """Return the work to do first, so that a long sweep shows its cheapest figures early.

    `figures` gives the set of data sets, runs and measurements that each figure needs.
    """
    chosen: set[Unit] = set()
    for units in sorted(figures, key=total_seconds):
        if total_seconds(chosen | units) > PREVIEW_SECONDS:
            break
        chosen |= units
    return chosen


def _manifests(units: Iterable[Unit], job_of: Mapping[Unit, str]) -> list[str]:
    """Return the files that mark the end of each job that computes any of these units of work.

    `job_of` gives the name of each unit's job.
    """
    return sorted(map(manifest, {job_of[unit] for unit in units if unit in job_of}))


def _pack(plan: Plan, units: list[Unit], job_of: Mapping[Unit, str], early: bool) -> Pack:
    """Return one job that computes all of these data sets, runs or measurements.

    `job_of` names the job of each unit that they may depend on. `early` raises the job's priority.
    """
    first = units[0]
    return Pack(
        name=f"{first.stage}/{first.family}-{digest([unit.path for unit in units])}",
        after=_manifests((parent for unit in units for parent in unit.after), job_of),
        units=[
            PackedUnit(u.path, u.files, u.needs, u.maker, u.settings, u.code, u.cost.seconds)
            for u in units
        ],
        megabytes=max(unit.cost.megabytes for unit in units),
        device=first.device,
        threads=first.threads,
        priority=STAGES.index(first.stage) + early * len(STAGES),
        most_minutes=math.ceil(60 * plan.max_hours),
    )


def _awaited_files(
    plan: Plan, publication: Publication, job_of: Mapping[Unit, str], forcing: bool
) -> list[str]:
    """Return the files that must exist before a table, a figure or the report can be made.

    `job_of` maps each data set, run and measurement still to be computed to the name of its job. A
    table or figure waits for the jobs whose results it reads. The report waits for every table and
    figure, but only if it needs remaking or `forcing` is true. `forcing` means that Snakemake was
    told to remake files even if they are up to date.
    """
    after = _manifests(_units_read_by(plan, publication), job_of)
    if publication.stage == "report" and (
        after or forcing or not is_current(plan.root, publication)
    ):
        others = (other for other in plan.publications.values() if other is not publication)
        after = [file for other in others for file in other.files]
    return after


def publication_job(publication: Publication, after: list[str]) -> PublicationJob:
    """Return the job that makes a table, a figure or the report once the files `after` exist."""
    return PublicationJob(
        name=publication.name,
        after=after,
        target=publication.target,
        writer=WRITERS[publication.stage],
        reads=publication.reads,
        settings=publication.settings,
        stamp=publication.stamp,
    )


def to_redo(plan: Plan, forced: Collection[str], among: Collection[Unit]) -> set[Unit]:
    """Return the data sets, runs and measurements whose stored results must be computed again.

    First, these are the items in `among` whose stage (data, train or measure) is listed in
    `forced`. Second, they are all planned items that depend on one of those, or on an unfinished
    training run in `among`.
    """
    chosen = {unit for unit in among if unit.stage in forced}
    missing = {unit for unit in among if unit.stage == "train" and not is_done(plan.root, unit)}
    return chosen | descendants(plan, chosen | missing)


def schedule(
    plan: Plan, targets: Iterable[str] = (), forced: Collection[str] = (), forcing: bool = False
) -> dict[str, Job]:
    """Divide the planned work into jobs, and return them by name, with prerequisites first.

    The jobs compute the data sets, runs and measurements still needed for `targets`, which names
    tables, figures or the report and defaults to all of them. Every table, figure and report also
    gets a job. The stages listed in `forced` (data, train or measure) are computed again even if
    their results exist. `forcing` means that Snakemake was told to remake files even if they are up
    to date.
    """
    chosen = [plan.publications[name] for name in targets] or list(plan.publications.values())
    needs = {each.name: with_ancestors(_units_read_by(plan, each)) for each in chosen}
    needed = set[Unit]().union(*needs.values())
    again = to_redo(plan, forced, needed)
    pending = {unit for unit in needed if unit in again or not is_done(plan.root, unit)}
    figures = (needs[each.name] & pending for each in chosen if each.stage == "figure")
    preview = _preview(figures) if total_seconds(pending) > 2 * PACK_SECONDS else set()
    packer = Packer(depths(plan))
    jobs: dict[str, Job] = {}
    job_of: dict[Unit, str] = {}
    for part in preview, pending - preview:
        for index in packer.add([unit for unit in plan.units.values() if unit in part]):
            job = _pack(plan, units := packer.packs[index], job_of, early=part is preview)
            jobs[job.name] = job
            job_of |= dict.fromkeys(units, job.name)
    for name, publication in plan.publications.items():
        after = _awaited_files(plan, publication, job_of, forcing)
        jobs[name] = publication_job(publication, after)
    return jobs
