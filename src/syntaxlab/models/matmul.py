"""Large matrix products, by whichever of PyTorch's two CPU libraries is faster on this machine."""

import torch
from torch import Tensor

from syntaxlab.store.provenance import cpu_name

#: `@` calls MKL, which is slow on AMD processors. On those, oneDNN is faster for products of this
#: many multiply-adds or more, although it has to copy its inputs.
LARGE = 1 << 24
PREFER_ONEDNN = torch.backends.mkldnn.is_available() and "AMD" in cpu_name()


def matmul(inputs: Tensor, weight: Tensor) -> Tensor:
    """Return `inputs @ weight`, for `inputs` [..., n] and `weight` [n, k]."""
    suits = inputs.is_cpu and inputs.dtype == torch.float32
    if not (PREFER_ONEDNN and suits and inputs.numel() * weight.shape[1] >= LARGE):
        return inputs @ weight
    rows = inputs.reshape(-1, len(weight)).to_mkldnn()
    return torch.nn.functional.linear(rows, weight.T).to_dense().unflatten(0, inputs.shape[:-1])
