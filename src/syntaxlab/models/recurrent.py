"""The base class of the recurrent models."""

from typing import Any

import torch
from torch import Tensor, nn


class Recurrent(nn.Module):
    """A recurrent network that reads a start token and then the string.

    It can predict once, from its last state, or at every position. Subclasses supply `make_core`.
    """

    def __init__(self, vocabulary: int, outputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.start = vocabulary
        self.embedding = nn.Embedding(vocabulary + 1, width)
        self.add_module(self.core_name, self.make_core(width, layers))
        self.output = nn.Linear(width, outputs)

    core_name = "core"  # the prefix of the recurrent layers' names in stored weights

    def make_core(self, width: int, layers: int) -> nn.Module:
        """Return the recurrent layers, as a module that works like `nn.LSTM` with `batch_first`.

        It takes inputs [B, T, d], and returns a tuple that begins with the outputs [B, T, d].
        """
        raise NotImplementedError

    def _embed(self, tokens: Tensor) -> Tensor:
        """Return the embeddings [B, 1 + T, d] of the start token and `tokens` [B, T]."""
        return self.embedding(nn.functional.pad(tokens, (1, 0), value=self.start))

    def _top_layer(self, tokens: Tensor) -> Tensor:
        """Return the last layer's hidden states [B, 1 + T, d] for `tokens` [B, T]."""
        return self.get_submodule(self.core_name)(self._embed(tokens))[0]

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return the logits [B, outputs] after the last real token of each string."""
        return self.output(self._top_layer(tokens)[torch.arange(len(tokens)), lengths])

    def position_logits(self, tokens: Tensor) -> Tensor:
        """Return the logits [B, 1 + T, outputs] after each prefix of `tokens` [B, T]."""
        return self.output(self._top_layer(tokens))

    def states(self, tokens: Tensor) -> dict[str, Tensor]:
        """Return each layer's hidden states [B, 1 + T, d], by name.

        PyTorch returns only the last layer's, so each layer is run on its own.
        """
        core, hidden, states = self.get_submodule(self.core_name), self._embed(tokens), {}
        with torch.device("meta"):
            single = self.make_core(hidden.shape[2], 1)
        for k in range(int(getattr(core, "num_layers", 1))):
            names = (name for name, _ in single.named_parameters())
            weights: dict[str, Tensor] = {
                name: core.get_parameter(name.replace("_l0", f"_l{k}")) for name in names
            }
            hidden = torch.func.functional_call(single, weights, hidden)[0]
            states[f"layer {k + 1}"] = hidden
        return states


class Resumable(Recurrent):
    """A recurrent network whose core takes its last state back, as `nn.LSTM` does."""

    def read_on(self, tokens: Tensor, state: Any) -> tuple[Tensor, Any]:
        """Read `tokens` [B, T] from `state`, or from the start if that is None.

        Return the logits [B, outputs] after the last token, and the state from which to read on.
        """
        inputs = self._embed(tokens) if state is None else self.embedding(tokens)
        hidden, state = self.get_submodule(self.core_name)(inputs, state)
        return self.output(hidden[:, -1]), state
