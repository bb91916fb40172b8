"""Stores named arrays, such as weights and optimiser states, as a table with a row for each."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

SCHEMA = pa.schema(
    [
        ("name", pa.string()),
        ("shape", pa.list_(pa.int64())),
        ("dtype", pa.string()),
        ("floats", pa.large_list(pa.float32())),  # float32 arrays
        ("doubles", pa.large_list(pa.float64())),  # other floating-point arrays
        ("integers", pa.large_list(pa.int64())),  # the rest
    ]
)


def _column(dtype: np.dtype) -> str:
    """Return which column of `SCHEMA` stores arrays of this dtype: floats, doubles or integers."""
    return "floats" if dtype == np.float32 else "doubles" if dtype.kind == "f" else "integers"


def arrays_to_table(arrays: Mapping[str, np.ndarray]) -> pa.Table:
    """Return a table with a row for each array: its name, shape, type and flattened values."""
    rows = []
    for name, array in arrays.items():
        column = _column(array.dtype)
        values = array.ravel().astype(SCHEMA.field(column).type.value_type.to_pandas_dtype())
        rows.append({"name": name, "shape": array.shape, "dtype": array.dtype.name, column: values})
    return pa.Table.from_pylist(rows, SCHEMA)


def table_to_arrays(table: pa.Table) -> dict[str, np.ndarray]:
    """Return the arrays that `arrays_to_table` stored, by name."""
    arrays = {}
    for k, row in enumerate(table.select(["name", "shape", "dtype"]).to_pylist()):
        dtype = np.dtype(row["dtype"])
        values = table[_column(dtype)][k].values.to_numpy()
        arrays[row["name"]] = values.astype(dtype).reshape(row["shape"])
    return arrays
