"""Parquet files: atomic writes, explicit schemas, provenance."""

#: Part of every result's hash, in place of this package's code. Raise it only with a migration.
FORMAT_VERSION = 1
