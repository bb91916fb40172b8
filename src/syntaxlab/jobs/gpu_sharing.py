"""Choose the GPU that a job may see. This must happen before torch is imported."""

import fcntl
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from syntaxlab.schedule.gpus import VISIBLE, is_in_slurm_without_gpu

POLL_SECONDS = 0.2


def is_out_of_gpu_memory(error: Exception) -> bool:
    """Return whether torch, CUDA, cuBLAS or cuDNN raised this error because the GPU was full."""
    signs = "CUDA out of memory", "CUDA error: out of memory", "_STATUS_ALLOC_FAILED"
    return type(error).__name__ == "OutOfMemoryError" or any(sign in str(error) for sign in signs)


def hide_unallocated_gpus(device: str) -> None:
    """Hide the machine's GPUs from this process, whose job was granted none.

    They are hidden in a Slurm job that has no GPU. They are also hidden if the config's `device` is
    "auto" and CUDA_VISIBLE_DEVICES is not set. Otherwise nothing changes.
    """
    if is_in_slurm_without_gpu() or (device == "auto" and VISIBLE not in os.environ):
        os.environ[VISIBLE] = ""


def _lock_free_slots(folder: Path, gpu: str, slots: int, files: ExitStack) -> list[IO[str]]:
    """Lock and return the lock files in `folder` of all this GPU's free slots.

    A GPU is divided into `slots` equal shares for jobs to hold. Closing `files` frees them again.
    """
    free: list[IO[str]] = []
    for slot in range(slots):
        file = files.enter_context((folder / f"{gpu.replace('/', '.')}.{slot}").open("a"))
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            free.append(file)
        except BlockingIOError:
            continue
    return free


@contextmanager
def sharing_gpu(gpus: Sequence[str], slots: int, slots_per_gpu: int) -> Iterator[str]:
    """Reserve a share of the least busy of `gpus` for the `with` block, and yield that GPU's id.

    Each GPU is divided into `slots_per_gpu` slots, and this waits until one GPU has `slots` of them
    free. Other jobs cannot reserve slots during that wait, so small jobs cannot starve a job that
    needs a whole GPU. Slots are held as file locks in this machine's temporary folder, and are
    freed if the process dies.
    """
    folder = Path(tempfile.gettempdir(), f"syntaxlab-gpus-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as files:
        with (folder / "turn").open("a") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            while True:
                free = {gpu: _lock_free_slots(folder, gpu, slots_per_gpu, files) for gpu in gpus}
                chosen = max(gpus, key=lambda gpu: len(free[gpu]))
                if len(free[chosen]) >= slots:
                    break
                files.close()
                time.sleep(POLL_SECONDS)
            for gpu in gpus:
                for file in free[gpu][slots if gpu == chosen else 0 :]:
                    file.close()
        yield chosen
