"""The commands that the report prints. Each runs as it stands in the workflow's folder."""

import shlex
from pathlib import PurePath
from typing import NamedTuple


class Commands(NamedTuple):
    """The command lines that refer to one config and its results."""

    folder: str  # the working folder of the workflow, which the other paths are relative to
    results: str
    arguments: list[str]  # those that give `syntaxlab run` this config

    def path(self, file: str) -> str:
        """Return the path of a file under the results folder."""
        return str(PurePath(self.results, file))

    def run(self, *files: str) -> str:
        """Return the command that makes these files of the results folder, or all that is due."""
        return shlex.join(["syntaxlab", "run", *map(self.path, files), *self.arguments])

    def export(self, table: str) -> str:
        """Return the command that saves a whole table as a CSV file."""
        options = "--results", self.results, "--output", f"{table}.csv"
        return shlex.join(["syntaxlab", "export", table, *options])
