"""Choose where torch computes, and how precisely. This file is in the hash of every run."""

import functools
import os
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import nn

from syntaxlab.errors import InputError


def device_of(model: nn.Module) -> torch.device:
    """Return the device of the model's first parameter or buffer, or the CPU if it has none."""
    return next((t.device for t in (*model.parameters(), *model.buffers())), torch.device("cpu"))


@functools.cache
def prepare_process(device: str, threads: int) -> str:
    """Set PyTorch's thread count and numerical options for the process, and return its device.

    `device` is "cpu", "cuda" or "auto", and the result is "cpu" or "cuda". On a GPU, TF32 is turned
    off and deterministic algorithms are turned on. Raise `InputError` for "cuda" with no GPU.
    """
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
    # With warn_only, the fused attention kernels still sum their gradients in no fixed order.
    # Without it, any operation that has no deterministic form would raise. So use plain attention.
    torch.backends.cuda.enable_flash_sdp(False)
    torch.backends.cuda.enable_mem_efficient_sdp(False)
    torch.backends.cuda.enable_cudnn_sdp(False)
    return "cuda"


def as_in_jobs(device: str) -> AbstractContextManager[None]:
    """Return a context manager that makes cuDNN deterministic and turns off its TF32 arithmetic.

    The workflow's jobs use these settings, so a user's own code can match their precision. It does
    nothing unless `device` is a GPU.
    """
    if torch.device(device).type != "cuda":
        return nullcontext()
    return torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False)
