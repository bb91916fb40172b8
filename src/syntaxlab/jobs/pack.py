"""A pack of units in one process. Each is skipped if present, and one's failure stops no other."""

import logging
import signal
import time
import traceback
from contextlib import suppress
from pathlib import Path

from syntaxlab.errors import InputError, in_short
from syntaxlab.jobs.supervisor import BEGUN, ENDED, UNLUCKY, WAITING, UnitStates
from syntaxlab.store import Record, attempts
from syntaxlab.store.frozen import write_manifest
from syntaxlab.store.provenance import environment
from syntaxlab.usercode.loading import load

_log = logging.getLogger(__name__)


def _record_failure(root: Path, name: str, job: str, cause: str) -> None:
    _log.error("error: %s: %s", name, cause)
    with suppress(OSError):
        attempts.record_failure(root, name, job, cause)


def record_error(root: Path, name: str, job: str, error: Exception) -> None:
    """The log also gets the traceback of anything unforeseen."""
    if not isinstance(error, InputError):
        with suppress(OSError):
            traceback.print_exception(error)
    _record_failure(root, name, job, in_short(error))


def _run(root: Path, job: Record, unit: Record) -> int:
    try:
        with attempts.attempting(root, unit["path"], job["name"]):
            about = {"settings": unit["settings"], "code_hash": unit["code"], **environment()}
            hardware = {"device": job["device"], "threads": job["threads"]}
            load(unit["maker"])(root, root / unit["path"], about | hardware)
    except Exception as error:
        record_error(root, unit["path"], job["name"], error)
        return UNLUCKY if isinstance(error, MemoryError | OSError) else ENDED
    return ENDED


def _exist(root: Path, files: list[str]) -> bool:
    return all((root / file).exists() for file in files)


def run_pack(root: Path, job: Record, tally: UnitStates | None = None) -> bool:
    """Whether all its units are done. It leaves a manifest, unless another try might do more.

    Units that were tried before come last, so that one which hangs holds up no other twice.
    """
    tally, units = tally or UnitStates(), job["work"]
    if (k := tally.states.find(bytes([BEGUN]), 0)) >= 0:
        tally.states[k] = UNLUCKY if tally.crash == -signal.SIGKILL else ENDED
        _record_failure(root, units[k]["path"], job["name"], tally.cause)
    order = sorted(enumerate(units), key=lambda u: bool(attempts.last_attempt(root, u[1]["path"])))
    seconds, reported = {}, time.monotonic()
    for number, (k, unit) in enumerate(order, 1):
        started, ready = time.monotonic(), _exist(root, unit["needs"])
        if tally.states[k] == WAITING and ready and not _exist(root, unit["files"]):
            tally.states[k] = BEGUN
            tally.states[k] = _run(root, job, unit)
        seconds[unit["path"]] = time.monotonic() - started
        if time.monotonic() - reported > 20 or number == len(units):
            _log.info("%s: %d of %d", job["name"], number, len(units))
            reported = time.monotonic()
    if not tally.has(UNLUCKY):
        timing = {"cpu_seconds": time.process_time(), **environment()}
        write_manifest(root, job["name"], seconds, timing)
    return all(_exist(root, unit["files"]) for unit in units)
