"""Where torch computes, and how precisely. Runs and their measures hash this file."""

import functools
import os
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import nn

from syntaxlab.errors import InputError


def device_of(model: nn.Module) -> torch.device:
    return next((t.device for t in (*model.parameters(), *model.buffers())), torch.device("cpu"))


@functools.cache
def prepare_process(device: str, threads: int) -> str:
    """Set threads and precision for a whole job, and return the device to use."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    if device == "cpu" or (device == "auto" and not torch.cuda.is_available()):
        return "cpu"
    if not torch.cuda.is_available():
        raise InputError(
            "device is cuda, but torch finds no GPU. "
            "SYNTAXLAB_TORCH=cuda ./run installs the CUDA build."
        )
    torch.backends.cudnn.allow_tf32 = False
    torch.use_deterministic_algorithms(True, warn_only=True)
    return "cuda"


def as_in_jobs(device: str) -> AbstractContextManager[None]:
    """A job's precision for one block, in a process that belongs to the user."""
    if torch.device(device).type != "cuda":
        return nullcontext()
    return torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False)
