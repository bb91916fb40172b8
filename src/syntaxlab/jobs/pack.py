"""Compute a pack: one job's batch of data sets, trained models and measurements.

Each of these is a unit of work. A unit that fails holds back only the units that wait for it.
"""

import logging
import signal
import time
import traceback
from contextlib import suppress
from pathlib import Path

from syntaxlab.errors import InputError, in_short
from syntaxlab.jobs.claims import claiming
from syntaxlab.jobs.gpu_sharing import is_out_of_gpu_memory
from syntaxlab.jobs.supervisor import (
    BEGUN,
    ENDED,
    OUT_OF_GPU_MEMORY,
    WAITING,
    WORTH_RETRYING,
    UnitStates,
)
from syntaxlab.jobs.user_code import tracking_user_code
from syntaxlab.schedule.records import Pack, PackedUnit
from syntaxlab.store import attempts
from syntaxlab.store.frozen import write_manifest
from syntaxlab.store.provenance import environment
from syntaxlab.usercode.loading import load

REPORT_SECONDS = 20  # between lines of progress

_log = logging.getLogger(__name__)


def _record_failure(root: Path, name: str, job: str, cause: str) -> None:
    _log.error("%s: %s", name, cause)
    with suppress(OSError):
        attempts.record_failure(root, name, job, cause)


def record_error(root: Path, name: str, job: str, error: Exception) -> None:
    """Record in the results folder `root` that the work called `name` failed in this `job`.

    The error is logged, with its traceback unless it is a mistake in the user's input.
    """
    if not isinstance(error, InputError):
        with suppress(OSError):
            traceback.print_exception(error)
    _record_failure(root, name, job, in_short(error))


def _make(root: Path, pack: Pack, unit: PackedUnit) -> None:
    tracking = tracking_user_code(root, unit.path.rpartition("-")[2], unit.settings)
    with attempts.attempting(root, unit.path, pack.name), tracking:
        about = {"settings": unit.settings, "code_hash": unit.code, **environment()}
        hardware = {"device": pack.device, "threads": pack.threads}
        load(unit.maker)(root, root / unit.path, about | hardware)


def _compute(root: Path, pack: Pack, unit: PackedUnit) -> int:
    """Compute one unit of work (a data set, trained model or measurement), unless it is done.

    Return `ENDED` after success or a permanent failure, and otherwise `WORTH_RETRYING` or
    `OUT_OF_GPU_MEMORY`. `pack` is the job's batch of units. `root` is the results folder.
    """
    try:
        with claiming(root, unit.path):
            if not unit.is_done(root):
                _make(root, pack, unit)
    except Exception as error:
        record_error(root, unit.path, pack.name, error)
        if is_out_of_gpu_memory(error):
            return OUT_OF_GPU_MEMORY
        return WORTH_RETRYING if isinstance(error, MemoryError | OSError) else ENDED
    return ENDED


def _order(root: Path, units: list[PackedUnit]) -> list[int]:
    """Return the indices of a job's units of work, in the order in which to compute them.

    Units that were tried before, and those that depend on them, come last. A unit that hangs then
    holds up the others only once. `root` is the results folder.
    """
    postponed: set[str] = set()  # the files of such units
    for unit in units:
        if attempts.last_attempt(root, unit.path) or not postponed.isdisjoint(unit.needs):
            postponed.update(unit.files)
    return sorted(range(len(units)), key=lambda index: units[index].files[0] in postponed)


def run_pack(root: Path, pack: Pack, states: UnitStates | None = None) -> bool:
    """Compute a pack (one job's batch of units of work), and return whether all of it is now done.

    A unit is a data set, trained model or measurement, and is stored in the results folder `root`.
    A unit is skipped if it is done or lacks an input. `states` records which units were already
    tried, so that a new process can carry on after a crash.

    At the end, a manifest file is written to mark the job as finished, even if some units failed.
    It is not written if a retry might fix a failure, such as running out of memory.
    """
    states, units = states or UnitStates(), pack.units
    if (crashed := states.find(BEGUN)) is not None:
        states[crashed] = WORTH_RETRYING if states.crash == -signal.SIGKILL else ENDED
        _record_failure(root, units[crashed].path, pack.name, states.cause)
    seconds, reported = {}, time.monotonic()
    for number, index in enumerate(_order(root, units), 1):
        unit, started = units[index], time.monotonic()
        if states[index] == WAITING and unit.is_ready(root) and not unit.is_done(root):
            states[index] = BEGUN
            states[index] = _compute(root, pack, unit)
        seconds[unit.path] = time.monotonic() - started
        if time.monotonic() - reported > REPORT_SECONDS or number == len(units):
            _log.info("%s: %d of %d", pack.name, number, len(units))
            reported = time.monotonic()
    if states.find(WORTH_RETRYING) is None and states.find(OUT_OF_GPU_MEMORY) is None:
        timing = {"cpu_seconds": time.process_time(), **environment()}
        write_manifest(root, pack.name, seconds, timing)
    return all(unit.is_done(root) for unit in units)
