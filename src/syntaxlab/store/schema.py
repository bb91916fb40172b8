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
    """Return the Arrow schema for text such as "length:int accuracy:float". Nulls are allowed."""
    pairs = (column.split(":") for column in columns.split())
    return pa.schema([(name, _TYPES[kind]) for name, kind in pairs])


def from_rows(rows: Iterable[Mapping[str, Any] | tuple[Any, ...]], columns: pa.Schema) -> pa.Table:
    """Return a table of these rows, each a mapping by column name or a tuple in column order."""
    named = [
        dict(zip(columns.names, row, strict=True)) if isinstance(row, tuple) else row
        for row in rows
    ]
    return pa.Table.from_pylist(named, columns)
