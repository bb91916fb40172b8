"""Make a table, a figure or the report under its stamp, and show it under its stable name."""

import logging
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from syntaxlab.errors import InputError, in_short
from syntaxlab.store import Record, published
from syntaxlab.store.frozen import JOBS, LAST_PLAN, OUTPUTS, is_of_older_format, read_records
from syntaxlab.store.parquet import read_metadata
from syntaxlab.store.provenance import environment
from syntaxlab.usercode.loading import call, load

if TYPE_CHECKING:
    from syntaxlab.report.results import Results


def _results(folder: Path, work: Record, under_way: bool = False) -> "Results":
    from syntaxlab.report.results import Results  # which brings pandas, and packs do without

    settings, wanted = work["settings"], [f"{study}/{measure}" for study, measure in work["reads"]]
    shared = (settings[name] for name in ("choose", "own", "published"))
    results = Results(folder.parents[1], read_records(folder / OUTPUTS, wanted), *shared)
    results.under_way = under_way
    return results


def _write(
    work: Record, results: "Results", files: list[Path], metadata: Record, **more: object
) -> None:
    offered = {"results": results, **work["settings"], **more}
    load(work["writer"])(lambda: call(load(work["target"]), offered, {}), results, files, metadata)


def publish(folder: Path, name: str, work: Record) -> None:
    from syntaxlab.report.gaps import failures

    missing = failures(results := _results(folder, work))
    stamp = work["stamp"] + (published.INCOMPLETE if missing else "")
    metadata = {
        "code_hash": work["stamp"],
        "settings": {"reads": work["reads"]},
        "device": "cpu",
        **({"missing": missing} if missing else {}),
        **environment(),
    }
    _write(work, results, published.kept(results.root, name, stamp), metadata)
    published.show(results.root, name, stamp)


def report_so_far(root: Path, page: Path) -> None:
    """Of the last plan that was run there. It takes no lock, and writes nothing but the page."""
    if not (root / LAST_PLAN).exists():
        raise InputError(f"{root}: no run of the workflow has begun here. Give --results.")
    if is_of_older_format(root):
        raise InputError(f"{root}: an earlier release made these results. Open its report.html.")
    folder = root / read_metadata(root / LAST_PLAN)["needs"][-2]
    works = {name: job["work"][0] for name, job in read_records(folder / JOBS).items()}
    report, drawn = works.pop("report"), set()
    with tempfile.TemporaryDirectory() as scratch:
        for name, work in ((name, work) for name, work in works.items() if "stamp" in work):
            files = [Path(scratch, published.files_of(name)[0])]
            try:
                _write(work, _results(folder, work, under_way=True), files, {})
                drawn.add(name)
            except Exception as error:  # a user's figure may need what is not there yet
                logging.getLogger(__name__).warning("%s is left out: %s", name, in_short(error))
        contents = report["settings"]["contents"]
        contents["figures"] = [each for each in contents["figures"] if each["name"] in drawn]
        contents["tables"] = drawn & set(contents["tables"])
        results = _results(folder, report)
        results.under_way = bool(results.missing())
        _write(report, results, [page], {}, folder=Path(scratch))
