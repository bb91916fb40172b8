"""Writing what a measure returns as a table."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from syntaxlab.errors import InputError, NotApplicable
from syntaxlab.measures.registry import stored_measure
from syntaxlab.sources.specs import stored_source
from syntaxlab.store import Record
from syntaxlab.store.parquet import write_table
from syntaxlab.usercode.loading import call, load


def _plain(value: Any) -> Any:
    """Return an array or a tensor as Python numbers, and any other value unchanged."""
    return value.tolist() if hasattr(value, "tolist") else value


def _as_table(result: Any) -> pa.Table:
    """Convert `result`, which may be a dict, a list of dicts or a DataFrame, to an Arrow table."""
    if isinstance(result, pa.Table):
        return result
    if hasattr(result, "to_parquet"):
        return pa.Table.from_pandas(result, preserve_index=False)
    rows = [result] if isinstance(result, Mapping) else result
    if not isinstance(rows, list) or not all(isinstance(row, Mapping) for row in rows):
        raise InputError(
            "a measure must return a dict, a list of dicts or a DataFrame, "
            f"not {type(result).__name__}."
        )
    names = dict.fromkeys(name for row in rows for name in row)
    return pa.table({name: [_plain(row.get(name)) for row in rows] for name in names})


def record(measure: Callable[[], Any], folder: Path, metadata: Record) -> None:
    """Call `measure`, and write its result with `metadata` to `table.parquet` in `folder`.

    If it raises `NotApplicable`, the table is empty, and the reason is stored as `skipped`.
    """
    try:
        table = _as_table(measure())
    except NotApplicable as reason:
        table, metadata = pa.table({}), {**metadata, "skipped": str(reason)}
    write_table(folder / "table.parquet", table, metadata)


def measure_source(root: Path, folder: Path, metadata: Record) -> None:
    """Compute a statistic of a grammar or corpus, with no model, and write its table in `folder`.

    `metadata["settings"]` names the statistic and the data. Data paths are relative to `root`.
    """
    settings = metadata["settings"]
    spec = stored_measure(settings)
    offered = {"source": stored_source(settings["source"]), "spec": spec, "root": root}
    record(lambda: call(load(spec.target), offered, {}), folder, metadata)
