"""Gated recurrent unit (GRU) networks."""

from torch import nn

from syntaxlab.models.recurrent import Resumable


class GRU(Resumable):
    core_name = "gru"

    def make_core(self, width: int, layers: int) -> nn.Module:
        return nn.GRU(width, width, layers, batch_first=True)
