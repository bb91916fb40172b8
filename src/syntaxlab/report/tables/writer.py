"""Write a table as Parquet. A table that does not apply is empty, and its metadata says why."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.report.results import Results
from syntaxlab.store.columns import published_names
from syntaxlab.store.parquet import write_table


def as_published(frame: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Return the frame with the column names that users see, and integer settings as integers."""
    for name in results.keys(frame):
        if (narrowed := frame[name].convert_dtypes()).dtype.kind != "f":
            frame[name] = narrowed
    return frame.rename(columns=published_names(frame.columns))


def write(
    make: Callable[[], pd.DataFrame],
    results: Results,
    files: list[Path],
    metadata: Mapping[str, Any],
) -> None:
    """Write the table that `make` returns to the first of `files`."""
    try:
        frame = as_published(make(), results)
    except NotApplicable as reason:
        frame = pd.DataFrame({"study": pd.array([], "string")})
        metadata = {**metadata, "skipped": str(reason)}
    if results.choose:  # a mean over seeds must know that these settings may differ between them
        choose = {
            study: [*published_names(names).values()] for study, names in results.choose.items()
        }
        metadata = {**metadata, "choose": choose}
    write_table(files[0], pa.Table.from_pandas(frame, preserve_index=False), metadata)
