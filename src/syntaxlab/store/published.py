"""A table, a figure or a report is kept under its stamp, and copied to its stable name.

Its receipt holds the stamp of what the stable name shows.
"""

import shutil
from pathlib import Path

from syntaxlab.store.atomic import replacing
from syntaxlab.store.attempts import write_mark

KEPT, RECEIPTS = "published", "plans/published"
ENDINGS = {"tables": (".parquet",), "figures": (".png", ".pdf"), "report": (".html",)}
#: Ends the stamp of one that lacks the results of a failed job. No plan wants such a stamp.
INCOMPLETE = "-incomplete"


def files_of(name: str) -> list[str]:
    return [name + ending for ending in ENDINGS[name.partition("/")[0]]]


def kept(root: Path, name: str, stamp: str) -> list[Path]:
    return [root / KEPT / f"{name}-{stamp}{Path(file).suffix}" for file in files_of(name)]


def receipt(root: Path, name: str) -> Path:
    return root / RECEIPTS / f"{name}.stamp"


def shown_stamp(root: Path, name: str) -> str | None:
    return path.read_text(encoding="utf-8") if (path := receipt(root, name)).exists() else None


def shown_names(root: Path) -> list[str]:
    paths = sorted((root / RECEIPTS).rglob("*.stamp"))
    return [path.relative_to(root / RECEIPTS).as_posix().removesuffix(".stamp") for path in paths]


def show(root: Path, name: str, stamp: str) -> None:
    """A copy and not a link, so that an edit of the stable file cannot reach the kept one."""
    write_mark(receipt(root, name), stamp)
    for source, file in zip(kept(root, name, stamp), files_of(name), strict=True):
        with replacing(root / file) as partial:
            shutil.copyfile(source, partial)
