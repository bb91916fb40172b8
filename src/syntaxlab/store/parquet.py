"""Parquet files that appear whole or not at all, and say how they were made."""

import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from syntaxlab.errors import InputError
from syntaxlab.store import FORMAT_VERSION

_KEY = b"syntaxlab"
Metadata = dict[str, Any]


class DamagedFile(InputError):
    def __init__(self, path: Path) -> None:
        state = "is damaged. Delete it and run" if path.exists() else "is missing. Run"
        super().__init__(f"{path} {state} the workflow again to rebuild it.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name that becomes `path` if the block succeeds, and is removed if not."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_table(path: Path, table: pa.Table, metadata: Mapping[str, Any]) -> None:
    note = json.dumps({"format_version": FORMAT_VERSION, **metadata}, sort_keys=True)
    with replacing(path) as partial, partial.open("wb") as file:
        table = table.replace_schema_metadata({_KEY: note})
        pq.write_table(table, file, compression="zstd", write_page_checksum=True)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[pq.ParquetFile, Metadata]]:
    try:
        with path.open("rb") as raw:
            file = pq.ParquetFile(raw, page_checksum_verification=True)
            metadata = json.loads((file.schema_arrow.metadata or {})[_KEY])
            if metadata["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was written by a newer syntaxlab. Upgrade to read it.")
            yield file, metadata
    except (InputError, PermissionError):
        raise
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise DamagedFile(path) from error


def read_table(path: Path) -> tuple[pa.Table, Metadata]:
    with _opened(path) as (file, metadata):
        return file.read(use_threads=False), metadata


def read_metadata(path: Path) -> Metadata:
    with _opened(path) as (_, metadata):
        return metadata
