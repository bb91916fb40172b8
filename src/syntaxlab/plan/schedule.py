"""Jobs: the units that are still to do, packed so that start-up costs little, then publications."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from syntaxlab.plan.build import Plan
from syntaxlab.plan.hashing import digest
from syntaxlab.plan.publications import WRITERS, Publication
from syntaxlab.plan.state import is_current, is_done
from syntaxlab.plan.units import Unit

PACK_SECONDS = 180
LONGEST_PACK = 3600
JOBS_A_STAGE = 500  # packs grow with the sweep, so that the scheduler's work does not


@dataclass(frozen=True)
class Job:
    """Paths are under the results folder."""

    name: str  # a publication's name, or stage/family-hash
    after: list[str]
    seconds: float = 10
    megabytes: float = 500
    device: str = "cpu"
    threads: int = 1
    work: list[dict[str, Any]] = field(default_factory=list)

    def minutes(self, attempt: int) -> int:
        """Generous, since nodes differ, and doubled at each retry."""
        return int((10 + math.ceil(4 * self.seconds / 60)) * 2 ** (attempt - 1))

    def memory(self, attempt: int) -> int:
        return int((1500 + 2 * self.megabytes) * 2 ** (attempt - 1))


def manifest(job: str) -> str:
    """A pack's only declared output, since Snakemake deletes a failed job's outputs."""
    return f"jobs/{job}.parquet"


def _pending(plan: Plan, publications: Iterable[Publication]) -> list[Unit]:
    wanted = {
        member.unit
        for p in publications
        for study, measure in p.reads
        for member in plan.members[study][measure]
    }
    for _ in "train", "data":
        wanted |= {unit.after for unit in wanted if unit.after}
    return [unit for unit in plan.units.values() if unit in wanted and not is_done(plan.root, unit)]


def _packs(units: list[Unit], job_of: dict[Unit, str]) -> Iterable[list[Unit]]:
    budget = min(
        LONGEST_PACK, max(PACK_SECONDS, sum(unit.cost.seconds for unit in units) / JOBS_A_STAGE)
    )
    groups = defaultdict(list)
    for (
        unit
    ) in units:  # measures wait for one pack of runs only, so another's failure cannot stop them
        waits = job_of.get(unit.after) if unit.after and unit.stage == "measure" else None
        groups[unit.family, unit.device, unit.threads, waits].append(unit)
    for group in groups.values():
        pack: list[Unit] = []
        seconds = 0.0
        for unit in sorted(
            group, key=lambda unit: unit.stage == "measure" and unit.cost.seconds > 10
        ):
            if pack and seconds + unit.cost.seconds > budget:
                yield pack
                pack, seconds = [], 0.0
            pack.append(unit)
            seconds += unit.cost.seconds
        yield pack


def _pack_job(pack: list[Unit], job_of: dict[Unit, str]) -> Job:
    first = pack[0]
    return Job(
        name=f"{first.stage}/{first.family}-{digest([unit.path for unit in pack])}",
        after=sorted({manifest(job_of[unit.after]) for unit in pack if unit.after in job_of}),
        seconds=sum(unit.cost.seconds for unit in pack),
        megabytes=max(unit.cost.megabytes for unit in pack),
        device=first.device,
        threads=first.threads,
        work=[
            {
                name: getattr(unit, name)
                for name in ("stage", "path", "files", "target", "settings", "code")
            }
            for unit in pack
        ],
    )


def schedule(plan: Plan, targets: Iterable[str] = ()) -> dict[str, Job]:
    """For the publications named in `targets`, or all. One that is current waits for nothing."""
    chosen = [plan.publications[name] for name in targets] or list(plan.publications.values())
    pending = _pending(plan, chosen)
    jobs: dict[str, Job] = {}
    job_of: dict[Unit, str] = {}
    for stage in "data", "train", "measure":
        for pack in _packs([unit for unit in pending if unit.stage == stage], job_of):
            job = _pack_job(pack, job_of)
            jobs[job.name] = job
            job_of |= dict.fromkeys(pack, job.name)
    for name, publication in plan.publications.items():
        units = {
            member.unit
            for study, measure in publication.reads
            for member in plan.members[study][measure]
        }
        after = sorted({manifest(job_of[unit]) for unit in units if unit in job_of})
        if publication.stage == "report" and (after or not is_current(plan.root, publication)):
            after = [
                file
                for other in plan.publications.values()
                if other is not publication
                for file in other.files
            ]
        work = {
            field: getattr(publication, field)
            for field in ("stage", "files", "target", "reads", "settings", "stamp")
        }
        jobs[name] = Job(name, after, work=[{**work, "writer": WRITERS[publication.stage]}])
    return jobs
