"""Find the GPUs that jobs on this machine may use, without importing torch."""

import math
import os
import shutil
import subprocess
from importlib.metadata import version
from typing import NamedTuple

VISIBLE = "CUDA_VISIBLE_DEVICES"
#: SLURM sets at least one of these in a job that it has given a GPU.
_SLURM_ALLOCATION = "SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE"


class Gpus(NamedTuple):
    """The GPUs that local jobs share. Each is divided into `slots`, one for each small run."""

    ids: list[str]  # as CUDA_VISIBLE_DEVICES names them
    megabytes: float  # of the smallest
    slots: int

    def slots_for(self, megabytes: float) -> int:
        """Return how many slots (equal shares of one GPU) a job needs for `megabytes` of memory.

        A job takes at least one slot, and at most a whole GPU.
        """
        return min(self.slots, max(1, math.ceil(self.slots * megabytes / self.megabytes)))


def is_in_slurm_without_gpu() -> bool:
    """Return whether this process runs in a SLURM job that was allocated no GPU."""
    allocated = any(map(os.environ.get, _SLURM_ALLOCATION))
    return "SLURM_JOB_ID" in os.environ and not allocated


def _installed() -> dict[str, float]:
    """Return the megabytes of each GPU that nvidia-smi lists, by UUID."""
    if not shutil.which("nvidia-smi"):
        return {}
    query = ["nvidia-smi", "--query-gpu=uuid,memory.total", "--format=csv,noheader,nounits"]
    done = subprocess.run(query, capture_output=True, text=True, check=False)
    rows = (line.partition(", ") for line in done.stdout.splitlines() if line.startswith("GPU-"))
    return {uuid: float(memory) if memory.isdigit() else math.inf for uuid, _, memory in rows}


def torch_has_cuda() -> bool:
    """Return False if the installed torch is a build for the CPU alone."""
    return not version("torch").endswith("+cpu")


def local_gpus(slots: int) -> Gpus:
    """Return the GPUs that CUDA_VISIBLE_DEVICES names, or else all that this machine has.

    Each may be shared by up to `slots` small jobs.
    """
    if is_in_slurm_without_gpu():
        return Gpus([], math.inf, slots)
    installed = _installed()
    named = os.environ.get(VISIBLE, ",".join(installed)).replace(" ", "").split(",")
    ids = [name for name in named if name.isdigit() or name.startswith(("GPU-", "MIG-"))]
    return Gpus(ids, min(installed.values(), default=math.inf), slots)
