"""Reads and writes Parquet files whose metadata records how they were made."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from syntaxlab.errors import InputError
from syntaxlab.store import FORMAT_VERSION, Record
from syntaxlab.store.atomic import replacing
from syntaxlab.store.migrations import migrated

_KEY = b"syntaxlab"


class DamagedFile(InputError):
    """The error for a stored result that is missing or cannot be read."""

    def __init__(self, path: Path) -> None:
        state = "is damaged. Delete it and run" if path.exists() else "is missing. Run"
        super().__init__(f"{path} {state} the workflow again to rebuild it.")


def write_table(path: Path, table: pa.Table, metadata: Record, **encoding: int) -> None:
    """Write the table atomically, with checksums, and with `metadata` and the format's version.

    `encoding` holds further options for PyArrow's writer.
    """
    note = json.dumps({"format_version": FORMAT_VERSION, **metadata}, sort_keys=True)
    with replacing(path) as partial, partial.open("wb") as file:
        table = table.replace_schema_metadata({_KEY: note})
        pq.write_table(table, file, compression="zstd", write_page_checksum=True, **encoding)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[pq.ParquetFile, Record]]:
    """Open a stored file, and yield it with its metadata converted to the present format.

    A failure to read it, inside the block too, raises `DamagedFile`. A file of a newer format
    raises `InputError`.
    """
    try:
        with path.open("rb") as raw:
            file = pq.ParquetFile(raw, page_checksum_verification=True)
            metadata = json.loads((file.schema_arrow.metadata or {})[_KEY])
            if metadata["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was written by a newer syntaxlab. Upgrade to read it.")
            yield file, migrated(metadata)
    except (InputError, PermissionError):
        raise
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise DamagedFile(path) from error


def read_table(path: Path) -> tuple[pa.Table, Record]:
    """Return a stored table and its metadata, or raise `DamagedFile` if it cannot be read."""
    with _opened(path) as (file, metadata):
        return file.read(use_threads=False), metadata


def read_metadata(path: Path) -> Record:
    """Return a stored table's metadata, without reading its rows."""
    with _opened(path) as (_, metadata):
        return metadata
