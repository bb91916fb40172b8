"""Reads a model's inner states by name, whether its `states` gives a tensor, a list or a dict."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.numerics.devices import device_of
from syntaxlab.tasks.classification import same_lengths
from syntaxlab.tasks.examples import Examples
from syntaxlab.usercode.loading import call


@torch.no_grad()
def batch_states(model: Any, strings: np.ndarray) -> dict[str, Tensor]:
    """Return the model's hidden activations by layer name, for token ids [batch, length].

    The first axis of each tensor is the batch.
    """
    tokens = torch.tensor(strings.astype(np.int64), device=device_of(model))
    lengths = {"lengths": torch.full((len(tokens),), tokens.shape[1])}  # on the CPU, as always
    states = call(functools.partial(model.states, tokens), lengths, {})
    if not isinstance(states, Mapping):
        layers = [states] if isinstance(states, Tensor) else states
        states = {f"layer {k}": layer for k, layer in enumerate(layers, 1)}
    if shapes := [list(each.shape) for each in states.values() if len(each) != len(tokens)]:
        raise ValueError(f"it gave {shapes[0]} for {len(tokens)} strings")
    return {str(name): state for name, state in states.items()}


def states_of(model: Any, strings: Sequence[Tokens]) -> dict[str, list[np.ndarray]]:
    """Return the model's hidden activations by layer name, as a list of one array for each string.

    If the model adds a start-of-string position, its activations are dropped.
    """
    examples = Examples.from_strings(strings, [0] * len(strings))
    found: dict[str, list[Any]] = defaultdict(lambda: [None] * len(strings))
    for rows in same_lengths(examples):
        tokens = np.array([strings[row] for row in rows])
        for name, state in batch_states(model, tokens).items():
            marked = state.ndim == 3 and state.shape[1] == tokens.shape[1] + 1
            for row, each in zip(rows, state.float().cpu().numpy(), strict=True):
                found[name][row] = each[1:] if marked else each
    return dict(found)
