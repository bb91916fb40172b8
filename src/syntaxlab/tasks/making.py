"""The job that makes a data set."""

from pathlib import Path

from syntaxlab.store import Record
from syntaxlab.tasks.registry import stored_task
from syntaxlab.usercode.loading import call, load


def make_data(root: Path, folder: Path, metadata: Record) -> None:
    """Build a task's data set, and write it to `examples.parquet` in `folder`.

    `metadata["settings"]` describes the task. `root` is the results folder, which holds the copies
    of any input files, such as a corpus.
    """
    task = stored_task(metadata["settings"])
    dataset = call(load(task.target), {"task": task, "root": root}, {})
    dataset.write(folder / "examples.parquet", metadata)
