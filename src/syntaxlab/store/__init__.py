"""Parquet files: atomic writes, explicit schemas, provenance."""

from collections.abc import Mapping
from typing import Any

#: Part of every result's hash. Raise it only with a migration in `migrations.py`.
FORMAT_VERSION = 2
#: Named values as a file holds them: anything that JSON can.
Record = Mapping[str, Any]
