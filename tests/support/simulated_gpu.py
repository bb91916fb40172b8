"""A pretend GPU, which computes on the CPU but keeps CUDA's rules on where tensors may meet.

A tensor is "on the GPU" if its storage is marked so, which its views then share. This cannot show
what cuDNN or CUDA's own kernels compute.
"""

from contextlib import contextmanager
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from syntaxlab.numerics.devices import prepare_process

GPU = torch.device("cuda", 0)
#: These take a tensor from one device and a destination, or a pattern, on the other.
CROSSING = {"copy_", "_has_compatible_shallow_copy_type", "expand_as", "view_as", "reshape_as"}
#: These let a tensor on the GPU be indexed by tensors on the CPU.
INDEXING = {"__getitem__", "__setitem__", "index_put", "index_put_"}
#: These take the sizes of packed sequences as their second argument, which must be on the CPU.
PACKING = {"_pack_padded_sequence", "_pad_packed_sequence", "lstm", "gru", "rnn_tanh", "rnn_relu"}


def _tensors(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


def _on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "on_gpu", False)


def _placed(tensor, on_gpu):
    """Return the tensor on that device: itself if it is there already, and otherwise a copy."""
    if _on_gpu(tensor) != on_gpu:
        (tensor := tensor.clone()).untyped_storage().on_gpu = on_gpu
    return tensor


def _check_mixing(name, args, kwargs):
    """Raise as CUDA would if an operation is given tensors from both devices."""
    tensors = _tensors(args, kwargs)
    if name in CROSSING or not any(map(_on_gpu, tensors)):
        return
    if name in INDEXING and _on_gpu(args[0]):
        return
    if name in PACKING and isinstance(sizes := args[1], torch.Tensor) and sizes.dtype == torch.long:
        if _on_gpu(sizes):
            raise RuntimeError("'lengths' argument should be a 1D CPU int64 tensor")
        tensors = [tensor for tensor in tensors if tensor is not sizes]
    if any(tensor.ndim and not _on_gpu(tensor) for tensor in tensors):
        raise RuntimeError(f"Expected all tensors to be on the same device, in {name}")


def _move(args, kwargs):
    """Do what `Tensor.to` does."""
    tensor, on_gpu, rest = args[0], _on_gpu(args[0]), []
    for value in *args[1:], kwargs.get("device"), kwargs.get("dtype"):
        if isinstance(value, torch.Tensor):
            on_gpu, rest = _on_gpu(value), [value.dtype]
        elif isinstance(value, str | torch.device):
            on_gpu = torch.device(value).type == "cuda"
        elif isinstance(value, torch.dtype):
            rest = [value]
    converted = tensor.to(*rest, copy=kwargs.get("copy", False)) if rest else tensor
    converted.untyped_storage().on_gpu = _on_gpu(tensor)
    return _placed(converted, on_gpu)


class SimulatedGpu(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, dict(kwargs or {})
        if name == "__get__" and (attribute := getattr(function.__self__, "__name__", "")) in (
            "device", "is_cuda", "is_cpu"
        ) and _on_gpu(args[0]):  # fmt: skip
            return {"device": GPU, "is_cuda": True, "is_cpu": False}[attribute]
        if name in ("numpy", "__array__") and _on_gpu(args[0]) and not kwargs.get("force"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if name in ("cpu", "cuda"):
            return _placed(args[0], name == "cuda")
        if name == "to":
            return _move(args, kwargs)
        if name in ("_parse_to", "__set__"):
            return function(*args, **kwargs)
        if kwargs.get("device") is not None:  # a new tensor, on the device that is named
            on_gpu = torch.device(kwargs.pop("device")).type == "cuda"
            return _placed(function(*args, **kwargs), on_gpu)
        _check_mixing(name, args, kwargs)
        result, given = function(*args, **kwargs), _tensors(args, kwargs)
        if given and (_on_gpu(given[0]) if name in CROSSING else any(map(_on_gpu, given))):
            on_cpu = result[1:] if name.endswith(("_padded_sequence", "_packed_sequence")) else ()
            for tensor in _tensors(result):
                tensor.untyped_storage().on_gpu = not any(tensor is each for each in on_cpu)
        return result


@contextmanager
def simulated_gpu():
    """Let the block compute on "cuda", and then undo the settings that a GPU job makes."""
    backends = torch.backends.cuda
    prepare_process.cache_clear()
    try:
        with (
            mock.patch("syntaxlab.numerics.devices.torch.cuda.is_available", lambda: True),
            SimulatedGpu(),
        ):
            yield
    finally:
        prepare_process.cache_clear()
        torch.use_deterministic_algorithms(False)
        for kernel in "flash", "mem_efficient", "cudnn":
            getattr(backends, f"enable_{kernel}_sdp")(True)
