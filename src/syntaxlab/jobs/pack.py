"""A pack of units in one process. Each is skipped if present, and one's failure stops no other."""

import logging
import time
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from syntaxlab.errors import InputError
from syntaxlab.jobs.stages import STAGES, prepare_torch
from syntaxlab.store import marks
from syntaxlab.store.parquet import write_table
from syntaxlab.store.provenance import environment
from syntaxlab.store.schema import from_rows, schema

MANIFEST = schema("unit:str seconds:float")
_log = logging.getLogger(__name__)


def explain(what: str, error: Exception) -> None:
    """One line for the screen. The log also gets the traceback of anything unforeseen."""
    foreseen = isinstance(error, InputError | OSError)
    if not foreseen:
        traceback.print_exception(error)
    _log.error("error: %s: %s", what, error if foreseen else f"{type(error).__name__}: {error}")


def _run(root: Path, job: Mapping[str, Any], unit: Mapping[str, Any]) -> bool:
    try:
        with marks.attempting(root, unit["path"], job["name"]):
            with_model = unit["stage"] == "train" or "run" in unit["settings"]
            device = prepare_torch(job["device"], job["threads"]) if with_model else "cpu"
            about = {"settings": unit["settings"], "code_hash": unit["code"], "device": device}
            STAGES[unit["stage"]](root, unit, {**about, "threads": job["threads"], **environment()})
    except Exception as error:
        explain(unit["path"], error)
        return False
    return True


def run_pack(root: Path, job: Mapping[str, Any]) -> bool:
    rows, reported, succeeded = [], time.monotonic(), True
    for number, unit in enumerate(job["work"], 1):
        started = time.monotonic()
        if not all((root / file).exists() for file in unit["files"]):
            succeeded &= _run(root, job, unit)
        rows.append({"unit": unit["path"], "seconds": time.monotonic() - started})
        if time.monotonic() - reported > 20 or number == len(job["work"]):
            _log.info("%s: %d of %d", job["name"], number, len(job["work"]))
            reported = time.monotonic()
    if succeeded:
        timing = {"cpu_seconds": time.process_time(), **environment()}
        write_table(root / f"jobs/{job['name']}.parquet", from_rows(rows, MANIFEST), timing)
    return succeeded
