"""Run one job of a frozen plan. Standard error is its log, and progress also goes to the screen."""

import faulthandler
import functools
import logging
import sys
from pathlib import Path

from syntaxlab.jobs.supervisor import UnitStates, supervise
from syntaxlab.numerics.garbage import relax_gc


def _start_logging() -> None:
    """Send all messages to the log, and all but errors to the screen.

    The main process reports the errors, because it can name each run by its settings.
    """
    faulthandler.enable()
    logging.raiseExceptions = False
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    (screen := logging.StreamHandler(sys.stdout)).addFilter(lambda r: r.levelno < logging.ERROR)
    (logger := logging.getLogger("syntaxlab")).addHandler(screen)
    logger.setLevel(logging.INFO)


def _run_in_child(folder: Path, name: str, states: UnitStates) -> int:
    from syntaxlab.jobs.dispatch import run_job  # pyarrow must not be imported before the fork

    _start_logging()
    return run_job(folder, name, states)


if __name__ == "__main__":
    relax_gc()
    sys.exit(supervise(functools.partial(_run_in_child, Path(sys.argv[1]), sys.argv[2])))
