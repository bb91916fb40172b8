"""Clear away what the jobs will replace. A file that the workflow did not make is never deleted."""

import filecmp
import itertools
from collections.abc import Collection, Iterator
from pathlib import Path

from syntaxlab.plan.build import Plan
from syntaxlab.plan.units import Unit
from syntaxlab.schedule.state import is_current
from syntaxlab.store import published
from syntaxlab.store.parquet import DamagedFile, read_metadata


def _withdraw(root: Path, name: str) -> Iterator[Path]:
    """Move the files of the table, figure or report `name` to the archive. Yield their new paths.

    A file that the user has edited stays where it is.
    """
    if (stamp := published.shown_stamp(root, name)) is None:
        return
    for file, kept in zip(published.files_of(name), published.kept(root, name, stamp), strict=True):
        shown = root / file
        if shown.exists() and not (kept.exists() and not filecmp.cmp(shown, kept, shallow=False)):
            kept.parent.mkdir(parents=True, exist_ok=True)
            yield shown.replace(kept)
    published.receipt(root, name).unlink()


def _set_aside(path: Path) -> Path:
    """Rename a file by adding `.yours` before its extension, and return the new path.

    For example, `report.html` becomes `report.yours.html`, or `report.yours2.html` if that exists.
    """
    names = (f"{path.stem}.yours{n if n > 1 else ''}{path.suffix}" for n in itertools.count(1))
    return path.rename(next(p for name in names if not (p := path.with_name(name)).exists()))


def clear_stable_names(plan: Plan, remade: Collection[str]) -> Iterator[str]:
    """Move outdated tables, figures and the report to an archive folder, to free their file names.

    Those named in `remade`, which are about to be made again, are moved too. A file that the user
    has edited is not archived, but is renamed if the workflow would overwrite it. Yield notes that
    tell the user where the files went.
    """
    root, earlier = plan.root, []
    for name in published.shown_names(root):
        wanted = plan.publications.get(name)
        if not wanted or not is_current(root, wanted) or name in remade:
            earlier += [
                p for p in _withdraw(root, name) if not wanted or wanted.stamp not in p.name
            ]
    if earlier:
        report = "".join(f" That report is {path}." for path in earlier if path.suffix == ".html")
        yield f"Earlier tables and figures are kept in {root / published.KEPT}/.{report}"
    for file in (file for name in remade for file in published.files_of(name)):
        if (path := root / file).exists():
            yield f"{path} is not as the workflow made it, so it is now {_set_aside(path)}."


def _measures_of(root: Path, runs: Collection[Unit]) -> Iterator[Path]:
    """Yield the path of every table of measurements of these training runs stored under `root`.

    This includes measurements that an earlier config asked for and the current one does not.
    """
    names, paths = {run.name for run in runs}, {run.path for run in runs}
    for table in root.glob("measures/*/*/table.parquet") if runs else []:
        try:
            named_alike = table.parent.name.rpartition("-")[0] in names
            if named_alike and read_metadata(table)["settings"].get("run") in paths:
                yield table
        except DamagedFile:
            continue


def discard(plan: Plan, units: Collection[Unit]) -> None:
    """Delete the results of these data sets, runs and measurements, and all measures of the runs.

    Dependent results are deleted first, so that an interruption leaves none without its inputs.
    """
    root, ordered = plan.root, [unit for unit in reversed(plan.units.values()) if unit in units]
    runs = [unit for unit in ordered if unit.stage == "train"]
    checkpoints = (root / run.path / "checkpoint.parquet" for run in runs)
    files = (root / file for unit in ordered for file in unit.files)
    for path in *_measures_of(root, runs), *checkpoints, *files:
        path.unlink(missing_ok=True)
