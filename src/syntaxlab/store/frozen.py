"""The files that store a plan (the jobs to run), as named JSON records that are parsed singly."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from syntaxlab.store import FORMAT_VERSION, Record
from syntaxlab.store.attempts import manifest
from syntaxlab.store.parquet import read_metadata, read_table, write_table
from syntaxlab.store.schema import from_rows, schema

JOBS, OUTPUTS = "jobs.parquet", "outputs.parquet"
LAST_PLAN = "plans/last.parquet"
_SCHEMA, _MANIFEST = schema("name:str record:str"), schema("unit:str seconds:float")


class LastPlan(NamedTuple):
    """A record of the most recent plan (list of jobs to run) that was used in a results folder.

    It holds the plan's location, hashes of the source code that its jobs run, and the folders of
    stored results that the plan needs and that must not be pruned.
    """

    folder: str  # of the frozen plan, under the results folder
    hashes: dict[str, str]  # of the code, for `pin_code`
    needs: list[str]  # the folders that `syntaxlab prune` must keep


def write_records(path: Path, records: Record, metadata: Record | None = None) -> None:
    """Write a Parquet file with one row for each name, holding that name's record as JSON."""
    columns = [list(records), [json.dumps(record) for record in records.values()]]
    write_table(path, pa.table(columns, schema=_SCHEMA), metadata or {})


def read_records(path: Path, names: Iterable[str] | None = None) -> Record:
    """Return the named records of a file that `write_records` wrote, or all of its records."""
    table, _ = read_table(path)
    places = {name: place for place, name in enumerate(table["name"].to_pylist())}
    return {
        name: json.loads(table["record"][places[name]].as_py())
        for name in (places if names is None else names)
    }


def write_last_plan(root: Path, last: LastPlan) -> None:
    write_records(root / LAST_PLAN, {}, last._asdict())


def read_last_plan(root: Path) -> LastPlan:
    metadata = read_metadata(root / LAST_PLAN)
    return LastPlan(*(metadata[name] for name in LastPlan._fields))


def is_of_older_format(root: Path) -> bool:
    """Return whether the results folder `root` was last used with an older file format."""
    last = root / LAST_PLAN
    return last.exists() and read_metadata(last)["format_version"] < FORMAT_VERSION


def write_manifest(root: Path, job: str, seconds: Mapping[str, float], metadata: Record) -> None:
    """Write the file that marks a job as finished, with the seconds that each of its units took.

    A unit is one piece of work in the job: making a data set, training a model or measuring one.
    """
    write_table(root / manifest(job), from_rows(seconds.items(), _MANIFEST), metadata)
