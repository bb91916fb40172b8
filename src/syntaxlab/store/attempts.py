"""Small files that record progress, beside the results."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from syntaxlab.store.atomic import replacing

STARTED, FAILED, AGAIN = "started", "failed", "due again"


class Attempt(NamedTuple):
    """Its mark exists from the start of a unit or a publication to its success."""

    state: str
    log: str  # under the results folder
    cause: str = ""


def log_of(job: str) -> str:
    is_pack = job.startswith(("data/", "train/", "measure/"))
    return f"logs/{job}.log" if is_pack else f"logs/published/{job}.log"


def manifest(job: str) -> str:
    """A pack's only declared output, since Snakemake deletes a failed job's outputs."""
    return f"jobs/{job}.parquet"


def write_mark(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="replace")


def _mark(root: Path, name: str) -> Path:
    return root / "logs/attempts" / name.replace("/", ".")


def last_attempt(root: Path, name: str) -> Attempt | None:
    try:
        return Attempt(*_mark(root, name).read_text(encoding="utf-8").split("\n", 2))
    except FileNotFoundError:
        return None


def record_failure(root: Path, name: str, job: str, cause: str) -> None:
    write_mark(_mark(root, name), "\n".join(Attempt(FAILED, log_of(job), cause)))


def reopen(root: Path, names: Iterable[str]) -> None:
    """What an earlier run of the workflow left is no news in this one."""
    marked = set((root / "logs/attempts").glob("*"))
    for name in names if marked else []:
        if _mark(root, name) in marked and (attempt := last_attempt(root, name)):
            write_mark(_mark(root, name), "\n".join(attempt._replace(state=AGAIN)))


def forget(root: Path, name: str) -> None:
    _mark(root, name).unlink(missing_ok=True)


@contextmanager
def attempting(root: Path, name: str, job: str) -> Iterator[None]:
    write_mark(_mark(root, name), "\n".join(Attempt(STARTED, log_of(job))))
    yield
    forget(root, name)
