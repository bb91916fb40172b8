"""Long short-term memory (LSTM) networks."""

from torch import nn

from syntaxlab.models.recurrent import Resumable


class LSTM(Resumable):
    core_name = "lstm"

    def make_core(self, width: int, layers: int) -> nn.Module:
        return nn.LSTM(width, width, layers, batch_first=True)
