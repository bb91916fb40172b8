"""Tables with explicit column types, declared in a line of text."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

_TYPES = {
    "int": pa.int64(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "str": pa.string(),
    "ints": pa.list_(pa.int64()),
    "floats": pa.large_list(pa.float32()),
}


def schema(columns: str) -> pa.Schema:
    """From text such as 'length:int accuracy:float'. Any value may be missing."""
    pairs = (column.split(":") for column in columns.split())
    return pa.schema([(name, _TYPES[kind]) for name, kind in pairs])


def from_rows(rows: Iterable[Mapping[str, Any] | tuple[Any, ...]], columns: pa.Schema) -> pa.Table:
    """A row gives its values by name, or all of them in order."""
    named = [
        dict(zip(columns.names, row, strict=True)) if isinstance(row, tuple) else row
        for row in rows
    ]
    return pa.Table.from_pylist(named, columns)
