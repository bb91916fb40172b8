"""Store the rows that a reference run measured, each with its settings and its Git commit."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from syntaxlab.numerics.digests import digest
from syntaxlab.store import Record
from syntaxlab.store.parquet import read_table, write_table
from syntaxlab.store.schema import from_rows, schema

ROWS = "rows"
#: Many runs are tested on the same strings, and a large dictionary stores each of them only once.
_COMPACT = {"dictionary_pagesize_limit": 2**27, "compression_level": 17}
_INDEX = "index.parquet"
_COLUMNS = schema(
    "measure:str settings:str skipped:str run:str weights:str commit:str processor:str "
    "file:str first_row:int rows:int"
)


@dataclass(frozen=True)
class Measurement:
    """The rows that one measure gave for one run or source, with a record of how they were made."""

    measure: str  # `summary` and `log` are the tables that training writes
    settings: Record  # everything that determines the rows, apart from the code
    skipped: str | None  # the reason, if the measure did not apply
    run: str | None  # the folder in which the model was trained; None for a measure of a source
    weights: str | None  # a hash of that model's weights
    commit: str
    processor: str
    table: pa.Table

    @property
    def key(self) -> str:
        return digest([self.measure, self.settings])


def write_measurements(folder: Path, measurements: Iterable[Measurement]) -> None:
    """Write the measurements to `folder`, as an index and a Parquet file for each measure.

    Where a measure's columns differ between runs, each set of columns has a file of its own, so
    that every table reads back exactly as it was measured.
    """
    groups: dict[str, dict[str, list[Measurement]]] = defaultdict(lambda: defaultdict(list))
    for each in sorted(measurements, key=lambda each: (each.measure, each.run or "", each.key)):
        groups[each.measure][str(each.table.schema)].append(each)
    index = []
    for measure, by_columns in groups.items():
        for number, group in enumerate(by_columns.values(), 1):
            file, first = f"{measure}-{number}.parquet", 0
            write_table(folder / file, pa.concat_tables(e.table for e in group), {}, **_COMPACT)
            for each in group:
                place = {"file": file, "first_row": first, "rows": len(each.table)}
                settings = json.dumps(each.settings, sort_keys=True)
                index.append({**vars(each), "settings": settings, **place})
                first += len(each.table)
    write_table(folder / _INDEX, from_rows(index, _COLUMNS), {})


def read_measurements(folder: Path) -> list[Measurement]:
    """Return the measurements that are stored in `folder`, which need not exist yet."""
    if not (folder / _INDEX).exists():
        return []
    index = read_table(folder / _INDEX)[0].to_pylist()
    files = {row["file"] for row in index}
    tables = {file: read_table(folder / file)[0].replace_schema_metadata() for file in files}
    for row in index:
        row["table"] = tables[row.pop("file")].slice(row.pop("first_row"), row.pop("rows"))
        row["settings"] = json.loads(row["settings"])
    return [Measurement(**row) for row in index]
