"""Run one job of a frozen plan. Standard error is its log; progress also goes to the screen."""

import logging
import signal
import sys
from pathlib import Path

from syntaxlab.jobs.pack import explain, run_pack
from syntaxlab.jobs.publish import publish
from syntaxlab.store.frozen import JOBS, read_records
from syntaxlab.store.marks import attempting


def main(folder: Path, name: str) -> int:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logger = logging.getLogger("syntaxlab")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler(sys.stdout))
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        job = read_records(folder / JOBS, [name])[name]
        if "stamp" not in job["work"][0]:
            return int(not run_pack(folder.parents[1], job))
        with attempting(folder.parents[1], name, name):
            publish(folder, name, job["work"][0])
    except Exception as error:
        explain(name, error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
