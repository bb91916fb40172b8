"""Find results that nothing needs, for `syntaxlab prune`. Only folders in the ledger can count."""

import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from syntaxlab.plan.build import Plan
from syntaxlab.schedule import ledger
from syntaxlab.store.frozen import LAST_PLAN
from syntaxlab.store.parquet import DamagedFile, read_metadata

_OWN_FILE = re.compile(
    r"(examples|weights|log|summary|checkpoint|table|step-\d+)\.parquet|\..+\.partial"
)


class Leftovers(NamedTuple):
    """The folders that may be deleted, with notes on those that are kept."""

    folders: list[Path]
    notes: list[str]


def _with_what_they_read(root: Path, folders: Iterable[str]) -> set[str]:
    """Return these result folders and all that they depend on, such as a run's data and code."""
    found, waiting = set(), list(folders)
    while waiting:
        if (folder := waiting.pop()) not in found:
            found.add(folder)
            for path in (root / folder / f"{name}.parquet" for name in ("weights", "table")):
                with suppress(DamagedFile):
                    waiting += ledger.folders_in(read_metadata(path)["settings"])
    return found


def _holds_foreign_files(root: Path, folder: str) -> bool:
    """Return whether the folder of a result holds a file that the workflow would not write."""
    if folder.startswith(("plans/", "inputs/")):
        return False
    return not all(_OWN_FILE.fullmatch(path.name) for path in (root / folder).iterdir())


def find(plans: list[Plan], forget: bool) -> Leftovers:
    """Return the result folders that no work in `plans` needs, and that may therefore be deleted.

    The folders of a study that ran earlier but is absent from `plans` are protected from deletion,
    unless `forget` is true. The result also has notes that tell the user what was kept.
    """
    root, notes = plans[0].root, []
    known, needed = ledger.read(root), {folder for plan in plans for folder in plan.needs()}
    if (root / LAST_PLAN).exists():
        needed |= set(read_metadata(root / LAST_PLAN)["needs"])
    spare = {folder for folder in known.made - needed if (root / folder).is_dir()}
    kept = {
        path.parent.relative_to(root).as_posix() for path in root.glob("runs/*/weights.parquet")
    }
    kept -= spare | needed  # such as a user's copy of a run
    for study, folders in known.studies.items():
        if earlier := spare & folders:
            fate = "are among these" if forget else "are kept. Add --forget to include them"
            notes.append(f"{len(earlier)} results of the earlier study {study} {fate}.")
            kept |= set() if forget else earlier
    for folder in sorted(spare):
        if (root / folder).is_symlink() or _holds_foreign_files(root, folder):
            notes.append(f"{root / folder} is kept, as it holds what the workflow did not make.")
            kept.add(folder)
    return Leftovers([root / f for f in sorted(spare - _with_what_they_read(root, kept))], notes)


def size(path: Path) -> int:
    """Return the number of bytes in all the files under a folder."""
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


def remove(root: Path, paths: Collection[Path]) -> None:
    """Delete these folders, and drop them from the record of folders made under `root`."""
    known = ledger.read(root)
    for path in paths:
        shutil.rmtree(path)
    known.made -= {path.relative_to(root).as_posix() for path in paths}
    ledger.write(root, known)
