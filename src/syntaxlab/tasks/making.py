"""The job that makes a data set."""

from pathlib import Path

from syntaxlab.store import Record
from syntaxlab.tasks.registry import stored_task
from syntaxlab.usercode.loading import call, load


def make_data(root: Path, folder: Path, metadata: Record) -> None:
    """Build the data set that `metadata` describes, and write it as `examples.parquet`."""
    task = stored_task(metadata["settings"])
    dataset = call(load(task.target), {"task": task, "root": root}, {})
    dataset.write(folder / "examples.parquet", metadata)
