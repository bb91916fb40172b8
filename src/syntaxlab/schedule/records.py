"""The records that pass from the plan to its jobs. Every path is relative to the results folder."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from syntaxlab.store import Record
from syntaxlab.store.frozen import JOBS, read_records, write_records


class PackedUnit(NamedTuple):
    """What a job needs to know to compute one unit of work: a data set, run or measurement."""

    path: str  # its folder
    files: list[str]  # the files that it writes
    needs: list[str]  # the files of the units that it waits for
    maker: str  # the function that computes it, as 'module:name'
    settings: Record
    code: str  # the hash of its code
    seconds: float  # its estimated cost

    def is_done(self, root: Path) -> bool:
        """Return whether all of this work's output files exist under the results folder `root`."""
        return all((root / file).exists() for file in self.files)

    def is_ready(self, root: Path) -> bool:
        """Return whether all of this work's input files exist under the results folder `root`."""
        return all((root / file).exists() for file in self.needs)


@dataclass(frozen=True)
class Pack:
    """A job that computes several units of work in turn, in one process.

    The units are all of one stage: all data sets, all training runs or all measurements.
    """

    name: str  # stage/family-hash
    after: list[str]  # the manifests of the packs that it waits for
    units: list[PackedUnit]  # each unit comes after those that it waits for
    megabytes: float  # the estimated memory of its largest unit
    device: str
    threads: int
    priority: int
    most_minutes: int  # the longest time limit that it may ask a cluster for

    @property
    def stage(self) -> str:
        return self.name.partition("/")[0]

    @property
    def seconds(self) -> float:
        """Return the estimated seconds of computing for all the work in this job."""
        return math.fsum(unit.seconds for unit in self.units)

    def minutes(self, attempt: int) -> int:
        """Return the time limit in minutes to request from a cluster for this job.

        For the first `attempt`, numbered 1, it is 10 minutes plus four times the job's estimated
        running time. It doubles at each retry, but never exceeds the job's cap, `most_minutes`.
        """
        first = 10 + math.ceil(4 * self.seconds / 60)
        return min(self.most_minutes, int(first * 2 ** (attempt - 1)))

    def memory(self, attempt: int) -> int:
        """Return the megabytes of memory to request for this job.

        For the first `attempt`, numbered 1, it is 1500 plus twice the job's estimated memory use.
        It doubles at each retry.
        """
        return int((1500 + 2 * self.megabytes) * 2 ** (attempt - 1))


@dataclass(frozen=True)
class PublicationJob:
    """A job that makes one table, one figure or the report."""

    name: str  # such as tables/runs
    after: list[str]  # the files that it waits for
    target: str  # the function that makes its content, as 'module:name'
    writer: str  # the function that writes that content to files
    reads: list[tuple[str, str]]  # pairs of a study and a measure
    settings: Record
    stamp: str  # the hash of what it shows, and of its code


Job = Pack | PublicationJob


def packs_among(jobs: Mapping[str, Job]) -> list[Pack]:
    return [job for job in jobs.values() if isinstance(job, Pack)]


def write_jobs(folder: Path, jobs: Mapping[str, Job]) -> None:
    """Write the jobs' descriptions to a file in `folder`, for their processes to read later."""
    write_records(folder / JOBS, {name: vars(job) for name, job in jobs.items()})


def _job_from(fields: Record) -> Job:
    if "units" in fields:
        return Pack(**{**fields, "units": [PackedUnit(*unit) for unit in fields["units"]]})
    return PublicationJob(**{**fields, "reads": [tuple(pair) for pair in fields["reads"]]})


def read_jobs(folder: Path, names: Iterable[str] | None = None) -> dict[str, Job]:
    """Return the jobs that `write_jobs` stored in `folder`: those in `names`, or else all."""
    return {name: _job_from(each) for name, each in read_records(folder / JOBS, names).items()}
