"""Read the state of a plan's work from its results folder. No file's date matters."""

import fcntl
import os
from pathlib import Path
from typing import IO

from syntaxlab.errors import InputError
from syntaxlab.plan.publications import Publication
from syntaxlab.plan.units import Unit
from syntaxlab.store.published import shown_stamp


def is_done(root: Path, unit: Unit) -> bool:
    """Return whether all the files of a data set, run or measurement exist under `root`."""
    return all(os.path.exists(f"{root}/{file}") for file in unit.files)  # Path is slower


def is_current(root: Path, publication: Publication) -> bool:
    """Return whether the files of a table, figure or report exist under `root` and are up to date.

    They are up to date if the hash stored with them matches the hash of the current inputs and
    code.
    """
    written = all((root / file).exists() for file in publication.files)
    return written and shown_stamp(root, publication.name) == publication.stamp


def lock(root: Path) -> IO[str]:
    """Lock the results folder until the returned file is closed or the process ends.

    On a file system that has no locks, as on some clusters, this locks nothing.
    """
    try:
        root.mkdir(parents=True, exist_ok=True)
        file = (root / ".lock").open("a")
    except OSError as error:
        raise InputError(f"cannot write to {root}: {error.strerror}.") from None
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise InputError(f"another run of the workflow is using {root}.") from None
    except OSError:
        pass
    return file


def is_running(root: Path) -> bool:
    """Return whether a run of the workflow holds the lock on this results folder."""
    try:
        with (root / ".lock").open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
