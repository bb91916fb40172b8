"""Run one job of a frozen plan. All that it prints goes to its log."""

import argparse
import functools
import sys
from pathlib import Path

from syntaxlab.jobs.supervisor import UnitStates, supervise
from syntaxlab.numerics.garbage import relax_gc
from syntaxlab.schedule.warm_start import run_in_warm_server


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m syntaxlab.jobs", description=__doc__)
    parser.add_argument("plan", type=Path, help="the folder of the frozen plan")
    parser.add_argument("job", help="the job's name, such as tables/runs")
    parser.add_argument("--warm", action="store_true", help="use the warm server, if there is one")
    parser.add_argument("--threads", type=int, help="the threads to use, in place of the config's")
    parser.add_argument("--gpus", help="the local GPUs to choose from, separated by commas")
    parser.add_argument("--slots", type=int, default=1, help="how many slots of a GPU to take")
    parser.add_argument("--slots-per-gpu", type=int, default=1, help="how many slots a GPU has")
    return parser.parse_args()


def _run_in_child(given: argparse.Namespace, states: UnitStates) -> int:
    from syntaxlab.jobs.dispatch import Hardware, run_job, start_logging  # after the fork

    start_logging()
    gpus = given.gpus.split(",") if given.gpus else []
    hardware = Hardware(given.threads, gpus, given.slots, given.slots_per_gpu)
    return run_job(given.plan, given.job, states, hardware)


def main() -> int:
    relax_gc()
    given = _parse_arguments()
    if given.warm and (status := run_in_warm_server(given.job)) is not None:
        return status
    return supervise(functools.partial(_run_in_child, given))


if __name__ == "__main__":
    sys.exit(main())
