"""A frozen plan's files: named JSON records, of which a job reads only its own."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from syntaxlab.store.parquet import read_table, write_table
from syntaxlab.store.schema import schema

JOBS, MEMBERS = "jobs.parquet", "members.parquet"
_SCHEMA = schema("name:str record:str")


def write_records(
    path: Path, records: Mapping[str, Any], metadata: Mapping[str, Any] | None = None
) -> None:
    columns = [list(records), [json.dumps(record) for record in records.values()]]
    write_table(path, pa.table(columns, schema=_SCHEMA), metadata or {})


def read_records(path: Path, names: Iterable[str] | None = None) -> dict[str, Any]:
    table, _ = read_table(path)
    places = {name: place for place, name in enumerate(table["name"].to_pylist())}
    return {
        name: json.loads(table["record"][places[name]].as_py())
        for name in (places if names is None else names)
    }
