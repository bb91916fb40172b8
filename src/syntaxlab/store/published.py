"""Publishes tables, figures and reports under stable names, such as `tables/runs.parquet`.

Each version of an output is kept under its stamp, a hash of what it was made from. The current
version is copied to the stable name, and a small file, its receipt, records that version's stamp.
"""

import shutil
from pathlib import Path

from syntaxlab.store.atomic import replacing
from syntaxlab.store.attempts import write_mark

KEPT, RECEIPTS = "published", "plans/published"
#: A figure's Parquet file holds the numbers that it shows.
ENDINGS = {"tables": (".parquet",), "figures": (".png", ".pdf", ".parquet"), "report": (".html",)}
#: The suffix on the stamp of an output that lacks the results of a failed job. No plan asks for
#: such a stamp, so the output is made again.
INCOMPLETE = "-incomplete"


def files_of(name: str) -> list[str]:
    """Return the file names of a table, figure or report, given a name such as "figures/loss"."""
    return [name + ending for ending in ENDINGS[name.partition("/")[0]]]


def kept(root: Path, name: str, stamp: str) -> list[Path]:
    """Return the paths of the archived files of one version of a table, figure or report.

    `stamp` identifies the version, and is a hash of what it was made from.
    """
    return [root / KEPT / f"{name}-{stamp}{Path(file).suffix}" for file in files_of(name)]


def receipt(root: Path, name: str) -> Path:
    """Return the path of the file that records the current version of a table, figure or report."""
    return root / RECEIPTS / f"{name}.stamp"


def shown_stamp(root: Path, name: str) -> str | None:
    """Return the hash that identifies the current version of a table, figure or report.

    Return None if the results folder `root` has no version of it yet.
    """
    return path.read_text(encoding="utf-8") if (path := receipt(root, name)).exists() else None


def shown_names(root: Path) -> list[str]:
    """Return the names of all tables, figures and reports in the results folder `root`."""
    paths = sorted((root / RECEIPTS).rglob("*.stamp"))
    return [path.relative_to(root / RECEIPTS).as_posix().removesuffix(".stamp") for path in paths]


def show(root: Path, name: str, stamp: str) -> None:
    """Make one archived version of a table, figure or report current, by copying it to `name`.

    `stamp` is the hash that identifies the version. The files are copied and not linked, so that
    editing the copy cannot change the archive.
    """
    write_mark(receipt(root, name), stamp)
    for source, file in zip(kept(root, name, stamp), files_of(name), strict=True):
        with replacing(root / file) as partial:
            shutil.copyfile(source, partial)
