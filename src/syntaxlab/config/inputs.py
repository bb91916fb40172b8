"""Copies of users' files, named by their content. Jobs read these, so edits cannot reach them."""

import shutil
from collections.abc import Callable
from pathlib import Path

from syntaxlab.errors import InputError
from syntaxlab.numerics.digests import file_digest
from syntaxlab.store.atomic import replacing

Writer = Callable[[Path], None]


class Inputs:
    """The input files to store under `inputs/` in the results folder, for workflow jobs to read.

    Files are only registered at first. Nothing is written until `write` is called.
    """

    def __init__(self) -> None:
        self.writers: dict[str, Writer] = {}  # by path under the results folder

    def add(self, key: str, name: str, write: Writer) -> str:
        """Register `write` to create the file inputs/<key>/<name> later, and return that path.

        `key` is a hash of the contents, and the path is relative to the results folder.
        """
        self.writers[path := f"inputs/{key}/{name}"] = write
        return path

    def add_text(self, key: str, name: str, text: str) -> str:
        """Register `text` to be written later to inputs/<key>/<name>, and return that path.

        `key` is a hash of the contents, and the path is relative to the results folder.
        """

        def write(path: Path) -> None:
            with replacing(path) as partial:
                partial.write_text(text, encoding="utf-8")

        return self.add(key, name, write)

    def add_file(self, original: Path, name: str) -> str:
        """Register a file to be copied later to inputs/<hash>/<name>, and return that path.

        The hash is computed from the file's contents, and the path is relative to the results
        folder.
        """
        key = file_digest(original)

        def copy(path: Path) -> None:
            with replacing(path) as partial:
                shutil.copyfile(original, partial)
                if file_digest(partial) != key:
                    raise InputError(
                        f"{original} changed while the plan was being made. Run again."
                    )

        return self.add(key, name, copy)

    def write(self, root: Path) -> None:
        """Write each registered file that the results folder does not have yet."""
        for path, write in self.writers.items():
            if not (root / path).exists():
                write(root / path)
