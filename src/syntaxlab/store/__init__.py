"""Stores results as Parquet files, with atomic writes, explicit schemas and provenance."""

from collections.abc import Mapping
from typing import Any

#: Part of every result's hash. Raise it only with a migration in `migrations.py`.
FORMAT_VERSION = 2
#: Named values that can be stored in a file's metadata, so any that JSON can hold.
Record = Mapping[str, Any]
