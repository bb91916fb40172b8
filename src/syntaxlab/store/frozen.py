"""A frozen plan's files: named JSON records, of which a job reads only its own."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from syntaxlab.store import FORMAT_VERSION, Record
from syntaxlab.store.attempts import manifest
from syntaxlab.store.parquet import read_metadata, read_table, write_table
from syntaxlab.store.schema import from_rows, schema

JOBS, OUTPUTS = "jobs.parquet", "outputs.parquet"
LAST_PLAN = "plans/last.parquet"
_SCHEMA, _MANIFEST = schema("name:str record:str"), schema("unit:str seconds:float")


def write_records(path: Path, records: Record, metadata: Record | None = None) -> None:
    columns = [list(records), [json.dumps(record) for record in records.values()]]
    write_table(path, pa.table(columns, schema=_SCHEMA), metadata or {})


def read_records(path: Path, names: Iterable[str] | None = None) -> Record:
    table, _ = read_table(path)
    places = {name: place for place, name in enumerate(table["name"].to_pylist())}
    return {
        name: json.loads(table["record"][places[name]].as_py())
        for name in (places if names is None else names)
    }


def is_of_older_format(root: Path) -> bool:
    """Return whether the last plan in this results folder was made by an earlier release."""
    last = root / LAST_PLAN
    return last.exists() and read_metadata(last)["format_version"] < FORMAT_VERSION


def write_manifest(root: Path, job: str, seconds: Mapping[str, float], metadata: Record) -> None:
    """Says that a pack has ended, and how long each unit took."""
    write_table(root / manifest(job), from_rows(seconds.items(), _MANIFEST), metadata)
