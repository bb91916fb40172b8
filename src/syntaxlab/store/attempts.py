"""Status files ("marks") that say which work has started or failed, and where its log is."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from syntaxlab.store.atomic import replacing

STARTED, FAILED, AGAIN = "started", "failed", "due again"


class Attempt(NamedTuple):
    """The status of the latest try at one piece of work, such as a training run or a figure.

    It is kept in a small file until the work succeeds.
    """

    state: str
    log: str  # under the results folder
    cause: str = ""  # of the failure


def log_of(job: str) -> str:
    """Return the path of a job's log under the results folder."""
    is_pack = job.startswith(("data/", "train/", "measure/"))
    return f"logs/{job}.log" if is_pack else f"logs/published/{job}.log"


def manifest(job: str) -> str:
    """Return the path, under the results folder, of the file that marks the named job as ended.

    A job that makes data, trains or measures declares only this file to Snakemake as its output.
    Snakemake deletes the declared outputs of a job that fails, so the results that the job had
    already finished survive.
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
    """Return the status of the latest try at a piece of work, such as a training run or a figure.

    Return None if it succeeded or never began. `root` is the results folder.
    """
    try:
        return Attempt(*_mark(root, name).read_text(encoding="utf-8").split("\n", 2))
    except FileNotFoundError:
        return None


def record_failure(root: Path, name: str, job: str, cause: str) -> None:
    """Record that the work `name`, such as a training run, failed in `job`, and why."""
    write_mark(_mark(root, name), "\n".join(Attempt(FAILED, log_of(job), cause)))


def marks(root: Path) -> set[str]:
    """Return the names of the status files of all unfinished work in the results folder `root`.

    A caller that checks many pieces of work can then skip those that have no such file.
    """
    return {path.name for path in (root / "logs/attempts").glob("*")}


def is_under_way(root: Path, name: str, marked: set[str]) -> bool:
    """Return whether the work `name`, such as a training run, is recorded as started and not ended.

    `marked` holds the names of the existing status files, as `marks(root)` returns them.
    """
    attempt = last_attempt(root, name) if _file_name(name) in marked else None
    return attempt is not None and attempt.state == STARTED


def reopen(root: Path, names: Iterable[str]) -> None:
    """Set the status of earlier tries at the named pieces of work to "due again".

    This keeps their old failures from being reported while they wait to be retried.
    """
    marked = marks(root)
    for name in names:
        if _file_name(name) in marked and (attempt := last_attempt(root, name)):
            write_mark(_mark(root, name), "\n".join(attempt._replace(state=AGAIN)))


def forget(root: Path, name: str) -> None:
    """Delete the status file of the latest try at the work `name`, such as a training run."""
    _mark(root, name).unlink(missing_ok=True)


@contextmanager
def attempting(root: Path, name: str, job: str) -> Iterator[None]:
    """Record that `job` has started the work `name`, and delete that record if the block succeeds.

    The record is a status file under the results folder `root`.
    """
    write_mark(_mark(root, name), "\n".join(Attempt(STARTED, log_of(job))))
    yield
    forget(root, name)
