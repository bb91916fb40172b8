"""What training and decoding share: batches of a bounded size, and the call of the model."""

import functools
import inspect
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from torch import Tensor


def in_batches(rows: np.ndarray, lengths: np.ndarray, outputs: int) -> Iterator[np.ndarray]:
    """Yield the indices `rows` in batches that fit in memory, the longest first.

    `lengths[row]` is a row's number of tokens, and `outputs` is the number of logits for a token.
    """
    rows = rows[np.argsort(-lengths[rows], kind="stable")]
    while len(rows):
        longest = int(lengths[rows[0]])
        size = max(1, min(1 << 15, (1 << 26) // max(longest, 8 * outputs)) // longest)
        yield rows[:size]
        rows = rows[size:]


def told_input_lengths(model: Any, input_lengths: Tensor) -> Any:
    """Return the model with `input_lengths` [B] bound to its `position_logits`, if that takes them.

    A tape RNN takes them, since its head can jump by the length of the input.
    """
    method = getattr(model, "position_logits", None)
    if method and "input_lengths" in inspect.signature(method).parameters:
        bound = functools.partial(method, input_lengths=input_lengths)
        return SimpleNamespace(position_logits=bound)
    return model
