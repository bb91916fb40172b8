"""Run one job of a frozen plan. Standard error is its log; progress also goes to the screen."""

import faulthandler
import functools
import logging
import sys
from pathlib import Path

from syntaxlab.jobs.supervisor import UnitStates, supervise
from syntaxlab.numerics.garbage import relax_gc


def _start_logging() -> None:
    """Errors stay off the screen: the workflow tells of them, as it knows the runs by name."""
    faulthandler.enable()
    logging.raiseExceptions = False
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    (screen := logging.StreamHandler(sys.stdout)).addFilter(lambda r: r.levelno < logging.ERROR)
    (logger := logging.getLogger("syntaxlab")).addHandler(screen)
    logger.setLevel(logging.INFO)


def _work(folder: Path, name: str, tally: UnitStates) -> int:
    from syntaxlab.jobs.pack import record_error, run_pack
    from syntaxlab.jobs.publish import publish
    from syntaxlab.store import attempts
    from syntaxlab.store.frozen import JOBS, read_records

    _start_logging()
    root = folder.parents[1]
    try:
        job = read_records(folder / JOBS, [name])[name]
        if "stamp" not in job["work"][0]:
            run_pack(root, job, tally)
            return int(not (root / attempts.manifest(name)).exists())
        with attempts.attempting(root, name, name):
            publish(folder, name, job["work"][0])
    except Exception as error:
        record_error(root, name, name, error)
        return 1
    return 0


if __name__ == "__main__":
    relax_gc()
    sys.exit(supervise(functools.partial(_work, Path(sys.argv[1]), sys.argv[2])))
