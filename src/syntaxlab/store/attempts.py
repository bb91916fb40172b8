"""Marks: small files that say which work has started or failed, and where its log is."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from syntaxlab.store.atomic import replacing

STARTED, FAILED, AGAIN = "started", "failed", "due again"


class Attempt(NamedTuple):
    """The latest try at a unit or a publication. It is recorded until the work succeeds."""

    state: str
    log: str  # under the results folder
    cause: str = ""  # of the failure


def log_of(job: str) -> str:
    """Return the path of a job's log under the results folder."""
    is_pack = job.startswith(("data/", "train/", "measure/"))
    return f"logs/{job}.log" if is_pack else f"logs/published/{job}.log"


def manifest(job: str) -> str:
    """Return the path of the file that a pack writes when it ends.

    It is the pack's only declared output, because Snakemake deletes the outputs of a failed job.
    """
    return f"jobs/{job}.parquet"


def write_mark(path: Path, text: str) -> None:
    """Write a small text file atomically."""
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="replace")


def _file_name(name: str) -> str:
    return name.replace("/", ".")


def _mark(root: Path, name: str) -> Path:
    return root / "logs/attempts" / _file_name(name)


def last_attempt(root: Path, name: str) -> Attempt | None:
    """Return the latest try at the named work, or None if it succeeded or never began."""
    try:
        return Attempt(*_mark(root, name).read_text(encoding="utf-8").split("\n", 2))
    except FileNotFoundError:
        return None


def record_failure(root: Path, name: str, job: str, cause: str) -> None:
    """Record that the named unit or publication failed in `job`, and why."""
    write_mark(_mark(root, name), "\n".join(Attempt(FAILED, log_of(job), cause)))


def marks(root: Path) -> set[str]:
    """Return the file names of all marks, so that a look-up for unmarked work needs no file."""
    return {path.name for path in (root / "logs/attempts").glob("*")}


def is_under_way(root: Path, name: str, marked: set[str]) -> bool:
    """Return whether the named work has started and not ended. `marked` is from `marks`."""
    attempt = last_attempt(root, name) if _file_name(name) in marked else None
    return attempt is not None and attempt.state == STARTED


def reopen(root: Path, names: Iterable[str]) -> None:
    """Mark earlier tries at these units as due again, so that old failures are not reported."""
    marked = marks(root)
    for name in names:
        if _file_name(name) in marked and (attempt := last_attempt(root, name)):
            write_mark(_mark(root, name), "\n".join(attempt._replace(state=AGAIN)))


def forget(root: Path, name: str) -> None:
    """Remove the record of the latest try at the named work."""
    _mark(root, name).unlink(missing_ok=True)


@contextmanager
def attempting(root: Path, name: str, job: str) -> Iterator[None]:
    """Mark the named work as started in `job`, and remove the mark if the block succeeds."""
    write_mark(_mark(root, name), "\n".join(Attempt(STARTED, log_of(job))))
    yield
    forget(root, name)
