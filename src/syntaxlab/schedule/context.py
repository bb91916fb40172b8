"""What a Snakefile needs on a cluster node besides the jobs, saved when they are planned."""

from pathlib import Path
from typing import NamedTuple

import yaml

from syntaxlab.store import Record
from syntaxlab.store.frozen import read_records, write_records

_FILE = "context.parquet"


class FrozenContext(NamedTuple):
    """Saved facts that the Snakefile reads on a cluster node, where it does not plan the work.

    They are the folder of the copied syntaxlab code, the config, and the names of each study's
    training runs.
    """

    code: str  # the folder with the copy of the package, under the results folder
    config: Record  # for a user's own rules
    runs: dict[str, list[str]]  # the names of each study's runs


def write_context(folder: Path, context: FrozenContext) -> None:
    """Save what the Snakefile needs on a cluster node to `folder`, beside the planned jobs."""
    config = yaml.safe_dump(dict(context.config), sort_keys=False)  # JSON would lose YAML's types
    write_records(folder / _FILE, context._asdict() | {"config": config})


def read_context(folder: Path) -> FrozenContext:
    """Load what the Snakefile needs on a cluster node from the `folder` of planned jobs."""
    stored = read_records(folder / _FILE)
    return FrozenContext(stored["code"], yaml.safe_load(stored["config"]), stored["runs"])
