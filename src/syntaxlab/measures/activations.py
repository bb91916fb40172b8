"""Reads a model's attention maps and activations, and checks that they have the right shapes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.models.interface import StringModel
from syntaxlab.numerics.devices import device_of
from syntaxlab.training.run import Run
from syntaxlab.training.states import batch_states

_MISUNDERSTOOD = AttributeError, IndexError, RuntimeError, TypeError, ValueError


@contextmanager
def _expecting(run: Run, contract: str) -> Iterator[None]:
    """Turn an error from a user-written model in the `with` block into `NotApplicable`.

    That exception skips the measurement. Its message quotes `contract`, a sentence that says what
    the model's method must return.
    """
    try:
        yield
    except _MISUNDERSTOOD as error:
        if not run.is_users or isinstance(error, torch.OutOfMemoryError):
            raise
        raise NotApplicable(f"{contract}, and this model's does not ({error})") from None


@torch.no_grad()
def attention_maps(run: Run, string: Tokens) -> np.ndarray:
    """Return a trained model's attention weights on the string, as [layer, query, key].

    Position 0 may be a start-of-string token that the model adds.
    """
    with _expecting(run, "attention(tokens) must give [layer, query, key] for one string"):
        maps = run.model.attention(torch.tensor(string, device=device_of(run.model)))
        if maps.shape[1:] not in [(len(string) + marks,) * 2 for marks in (0, 1)]:
            raise ValueError(f"it gave {list(maps.shape)} for {len(string)} tokens")
        return np.asarray(maps.float().cpu().numpy())


_STATES = "states(tokens) must give a tensor [batch, …] for each layer"


def layer_states(run: Run, strings: np.ndarray) -> list[Tensor]:
    """Return each layer's activations [batch, units] for token numbers [batch, length]."""
    with _expecting(run, _STATES):
        return [
            state.reshape(len(strings), -1) for state in batch_states(run.model, strings).values()
        ]


def string_states(
    run: Run, model: StringModel, strings: Sequence[Tokens]
) -> dict[str, list[np.ndarray]]:
    """Return the hidden states of `model` by layer name, with an array for each string.

    `model` is the trained model of `run`, or an untrained copy. `run` supplies the vocabulary.
    """
    with _expecting(run, _STATES):
        return model.states(list(map(run.words, strings)))
