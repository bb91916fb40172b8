"""Read the finished measurements of a results folder, with the Git commit that made them."""

import functools
import subprocess
from pathlib import Path

import pyarrow as pa

from syntaxlab.errors import InputError
from syntaxlab.measures.test_sets.specs import NamedTest
from syntaxlab.numerics.digests import bytes_digest
from syntaxlab.reference.matching import flat_settings
from syntaxlab.reference.rows import Measurement
from syntaxlab.schedule.context import read_context
from syntaxlab.store import Record
from syntaxlab.store.frozen import LAST_PLAN, OUTPUTS, read_last_plan, read_records
from syntaxlab.store.parquet import read_metadata, read_table

_PACKAGE = "src/syntaxlab"
#: These columns of the measure `tests` quote the test files, which belong to other people.
_QUOTED = "text", "bad_text", "output"


def _git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    if done.returncode:
        raise InputError(f"{folder}: reference results must be made inside a Git checkout.")
    return done.stdout.decode().strip()


def clean_commit(folder: Path) -> str:
    """Return the commit of the checkout that holds `folder`, unless its source has been edited."""
    if _git(folder, "status", "--porcelain", "--", f":/{_PACKAGE}"):
        raise InputError(
            f"{folder}: reference results name the commit that made them, and {_PACKAGE} has "
            "changes that are not committed. Commit them first."
        )
    return _git(folder, "rev-parse", "HEAD")


def commit_behind(root: Path) -> str:
    """Return the Git commit whose code last ran in the results folder `root`.

    That is the commit of the checkout around the folder, provided that the copy of the code which
    the jobs ran is the same as the checkout's.
    """
    if not (root / LAST_PLAN).exists():
        raise InputError(f"{root}: no run of the workflow has begun here.")
    commit, package = clean_commit(root), Path(_git(root, "rev-parse", "--show-toplevel"), _PACKAGE)
    copy = root / read_context(root / read_last_plan(root).folder).code / "syntaxlab"
    for ran in copy.rglob("*.py"):
        source = package / ran.relative_to(copy)
        if not source.exists() or source.read_bytes() != ran.read_bytes():
            raise InputError(
                f"{root}: {source} has changed since the workflow ran here. Check out the commit "
                "that it ran, or run it again, which repeats only the work that the change affects."
            )
    return commit


def _weights_digest(run: Path) -> str:
    """Return a hash of a run's weights that, unlike a hash of their file, ignores the metadata."""
    table = read_table(run / "weights.parquet")[0].combine_chunks()
    batches: list[pa.RecordBatch] = table.to_batches()
    return bytes_digest(b"".join(batch.serialize().to_pybytes() for batch in batches))


def _without_quotations(table: pa.Table) -> pa.Table:
    """Return the rows of a test with the sentences left empty, so that they are not committed."""
    for number, column in enumerate(table.schema):
        if column.name in _QUOTED:
            table = table.set_column(number, column, pa.nulls(len(table), column.type))
    return table


def _processor(metadata: Record) -> str:
    """Return what computed a file, given the file's metadata."""
    on_gpu = metadata["device"] == "cuda"
    return f"a GPU, driven by {metadata['cpu']}" if on_gpu else str(metadata["cpu"])


def finished_measurements(root: Path, commit: str) -> list[Measurement]:
    """Return those measurements of the last plan in the results folder `root` that are finished."""

    @functools.cache
    def settings_of(unit: str) -> Record:
        return dict(read_metadata(min((root / unit).glob("*.parquet")))["settings"])

    weights_of = functools.cache(lambda run: _weights_digest(root / run))
    found = {}
    for name, outputs in read_records(root / read_last_plan(root).folder / OUTPUTS).items():
        measure = name.rpartition("/")[2]
        for file, coordinates, _ in outputs:
            if file not in found and (root / file).exists():
                (table, metadata), run = read_table(root / file), coordinates.get("run")
                table = _without_quotations(table) if measure == NamedTest.name else table
                found[file] = Measurement(
                    measure=measure,
                    settings=flat_settings(file.rpartition("/")[0], settings_of),
                    skipped=metadata.get("skipped"),
                    run=run,
                    weights=run and weights_of(run),
                    commit=commit,
                    processor=_processor(metadata),
                    table=table.replace_schema_metadata(),
                )
    return list(found.values())
