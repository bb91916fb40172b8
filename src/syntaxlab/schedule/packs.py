"""Jobs: the units that are still to do, packed so that start-up costs little, then publications."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from syntaxlab.numerics.digests import digest
from syntaxlab.plan.build import Plan
from syntaxlab.plan.publications import WRITERS, Publication
from syntaxlab.plan.units import Unit
from syntaxlab.schedule.state import is_current, is_done
from syntaxlab.store import Record
from syntaxlab.store.attempts import manifest

STAGES = "data", "train", "measure"
PACK_SECONDS = 180
LONGEST_PACK = 3600
JOBS_A_STAGE = 500  # packs grow with the sweep, so that the scheduler's work does not
PREVIEW_SECONDS = 45
_UNIT_FIELDS = "stage", "path", "files", "needs", "maker", "settings", "code"
_PUBLICATION_FIELDS = "stage", "files", "target", "reads", "settings", "stamp"


@dataclass(frozen=True)
class Job:
    """Paths are under the results folder."""

    name: str  # a publication's name, or stage/family-hash
    after: list[str]
    seconds: float = 10
    megabytes: float = 500
    device: str = "cpu"
    threads: int = 1
    priority: int = 0
    most_minutes: int = 24 * 60
    work: list[Record] = field(default_factory=list)

    def minutes(self, attempt: int) -> int:
        """Generous, since nodes differ, and doubled at each retry."""
        first = 10 + math.ceil(4 * self.seconds / 60)
        return min(self.most_minutes, int(first * 2 ** (attempt - 1)))

    def memory(self, attempt: int) -> int:
        return int((1500 + 2 * self.megabytes) * 2 ** (attempt - 1))


def _seconds(units: Iterable[Unit]) -> float:
    return math.fsum(unit.cost.seconds for unit in units)


def _read_by(plan: Plan, publication: Publication) -> set[Unit]:
    outputs = (plan.outputs[study][measure] for study, measure in publication.reads)
    return {output.unit for listed in outputs for output in listed}


def _needed_by(plan: Plan, publication: Publication) -> set[Unit]:
    """What it reads, and the runs and data sets behind that."""
    units = _read_by(plan, publication)
    for _ in STAGES[1:]:
        units |= {unit.after for unit in units if unit.after}
    return units


def _preview(figures: Iterable[set[Unit]]) -> set[Unit]:
    """The units of the cheapest figures. A long run does them first, to have something to show."""
    chosen: set[Unit] = set()
    for units in sorted(figures, key=_seconds):
        if _seconds(chosen | units) > PREVIEW_SECONDS:
            break
        chosen |= units
    return chosen


def _packs(units: list[Unit], job_of: dict[Unit, str]) -> Iterator[list[Unit]]:
    budget = min(LONGEST_PACK, max(PACK_SECONDS, _seconds(units) / JOBS_A_STAGE))
    groups = defaultdict(list)
    for unit in units:
        # Measures wait for one pack of runs only, so that another's failure cannot stop them.
        waits = job_of.get(unit.after) if unit.after and unit.stage == "measure" else None
        groups[unit.family, unit.device, unit.threads, waits].append(unit)
    for group in groups.values():
        group.sort(key=lambda unit: unit.stage == "measure" and unit.cost.seconds > 10)
        pack: list[Unit] = []
        seconds = 0.0
        for unit in group:
            if pack and seconds + unit.cost.seconds > budget:
                yield pack
                pack, seconds = [], 0.0
            pack.append(unit)
            seconds += unit.cost.seconds
        yield pack


def _pack_job(plan: Plan, pack: list[Unit], job_of: dict[Unit, str], early: bool) -> Job:
    first = pack[0]
    return Job(
        name=f"{first.stage}/{first.family}-{digest([unit.path for unit in pack])}",
        after=sorted({manifest(job_of[unit.after]) for unit in pack if unit.after in job_of}),
        seconds=_seconds(pack),
        megabytes=max(unit.cost.megabytes for unit in pack),
        device=first.device,
        threads=first.threads,
        priority=STAGES.index(first.stage) + early * len(STAGES),
        most_minutes=math.ceil(60 * plan.max_hours),
        work=[{name: getattr(unit, name) for name in _UNIT_FIELDS} for unit in pack],
    )


def _publication_job(
    plan: Plan, publication: Publication, job_of: dict[Unit, str], forcing: bool
) -> Job:
    """One that is current waits for nothing. A report that may run waits for all the others."""
    units = _read_by(plan, publication)
    after = sorted({manifest(job_of[unit]) for unit in units if unit in job_of})
    if publication.stage == "report" and (
        after or forcing or not is_current(plan.root, publication)
    ):
        others = (other for other in plan.publications.values() if other is not publication)
        after = [file for other in others for file in other.files]
    work = {name: getattr(publication, name) for name in _PUBLICATION_FIELDS}
    return Job(publication.name, after, work=[work | {"writer": WRITERS[publication.stage]}])


def to_redo(plan: Plan, forced: Collection[str]) -> list[Unit]:
    """Units that run whether done or not: from a `forced` stage on, or measuring a missing run."""
    runs = (unit for unit in plan.units.values() if unit.stage == "train")
    again = {run for run in runs if not is_done(plan.root, run)}
    listed = []
    for unit in plan.units.values():
        if unit.stage in forced or unit.after in again:
            listed.append(unit)
            again.add(unit)
    return listed


def schedule(
    plan: Plan, targets: Iterable[str] = (), forced: Collection[str] = (), forcing: bool = False
) -> dict[str, Job]:
    """For the publications named in `targets`, or all. If `forcing`, current ones may run too."""
    chosen = [plan.publications[name] for name in targets] or list(plan.publications.values())
    needs = {publication.name: _needed_by(plan, publication) for publication in chosen}
    again, needed = set(to_redo(plan, forced)), set[Unit]().union(*needs.values())
    pending = {unit for unit in needed if unit in again or not is_done(plan.root, unit)}
    figures = (needs[each.name] & pending for each in chosen if each.stage == "figure")
    preview = _preview(figures) if _seconds(pending) > 2 * PACK_SECONDS else set()
    jobs: dict[str, Job] = {}
    job_of: dict[Unit, str] = {}
    for stage in STAGES:
        for part in preview, pending - preview:
            units = [unit for unit in plan.units.values() if unit.stage == stage and unit in part]
            for pack in _packs(units, job_of):
                job = _pack_job(plan, pack, job_of, early=part is preview)
                jobs[job.name] = job
                job_of |= dict.fromkeys(pack, job.name)
    for name, publication in plan.publications.items():
        jobs[name] = _publication_job(plan, publication, job_of, forcing)
    return jobs
