"""A recurrent model with tanh units and no gates."""

from torch import nn

from syntaxlab.models.recurrent import Resumable


class RNN(Resumable):
    core_name = "rnn"

    def make_core(self, width: int, layers: int) -> nn.Module:
        return nn.RNN(width, width, layers, batch_first=True)
