"""Run a job of any kind, given its name in the saved plan of the workflow's jobs."""

import dataclasses
import faulthandler
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from syntaxlab.jobs.gpu_sharing import hide_unallocated_gpus, sharing_gpu
from syntaxlab.jobs.pack import record_error, run_pack
from syntaxlab.jobs.publish import publish
from syntaxlab.jobs.supervisor import UnitStates
from syntaxlab.schedule.gpus import VISIBLE
from syntaxlab.schedule.job_logs import LOG_FORMAT
from syntaxlab.schedule.records import Pack, read_jobs
from syntaxlab.store import attempts


class Hardware(NamedTuple):
    """The CPU threads and the share of a GPU that the workflow has granted a job."""

    threads: int | None = None  # in place of the config's
    gpus: Sequence[str] = ()  # the GPUs of this machine, one of which the job may share
    slots: int = 1  # how much of that GPU it takes
    slots_per_gpu: int = 1


def start_logging() -> None:
    """Send this process's messages, and the traceback of any crash, to standard error."""
    faulthandler.enable()
    logging.raiseExceptions = False
    logging.basicConfig(format=LOG_FORMAT, datefmt="%H:%M:%S")
    logging.getLogger("syntaxlab").setLevel(logging.INFO)


@contextmanager
def _on_hardware(pack: Pack, hardware: Hardware | None, whole_gpu: bool) -> Iterator[Pack]:
    """Restrict this process to the GPU that `hardware` grants it, for the `with` block.

    Yield `pack`, the batch of work that this job computes, with its thread count set to the number
    granted. With `whole_gpu`, the job shares its GPU with no other. If `hardware` is None, nothing
    is changed.
    """
    if hardware is None:
        yield pack
        return
    pack = dataclasses.replace(pack, threads=hardware.threads or pack.threads)
    if not hardware.gpus:
        hide_unallocated_gpus(pack.device)
        yield pack
        return
    slots = hardware.slots_per_gpu if whole_gpu else hardware.slots
    with sharing_gpu(hardware.gpus, slots, hardware.slots_per_gpu) as gpu:
        os.environ[VISIBLE] = gpu
        yield pack


def run_job(
    folder: Path, name: str, states: UnitStates | None = None, hardware: Hardware | None = None
) -> int:
    """Run the workflow job called `name`, and return its exit status.

    `folder` holds the saved plan, which lists the workflow's jobs. `states` tracks which pieces of
    the job have been tried, so that a new process can carry on after a crash. `hardware` gives the
    threads and GPUs that the job may use.
    """
    root, states = folder.parents[1], states or UnitStates()
    try:
        if isinstance(job := read_jobs(folder, [name])[name], Pack):
            with _on_hardware(job, hardware, states.needs_whole_gpu) as pack:
                run_pack(root, pack, states)
            return int(not (root / attempts.manifest(name)).exists())
        with attempts.attempting(root, name, name):
            publish(folder, job)
    except Exception as error:
        record_error(root, name, name, error)
        return 1
    return 0
