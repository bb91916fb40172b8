"""The base classes of the RNNs that have an external memory, in plain PyTorch."""

import torch
from torch import Tensor, nn

from syntaxlab.models.recurrent import Recurrent

State = tuple[Tensor, Tensor]  # the hidden state [B, d] and the memory [B, cells, w]
WIDEST_COMPILED = 512  # beyond this width the weights outgrow the cache, and PyTorch is as fast


class Controller(nn.Module):
    """A recurrent layer that reads one cell of a memory at each step, and then updates the memory.

        h_t = tanh(U x_t + b + W [h_{t-1}; the cell that is read])

    A linear layer on h_t gives the probabilities of the actions, by a softmax, and the value to
    write, by tanh. Subclasses say what the actions do.
    """

    actions: int
    is_stack: bool
    control_name: str  # the name of the layer that controls the memory, in stored weights

    def __init__(self, width: int, cell_width: int) -> None:
        super().__init__()
        self.cell_width = cell_width
        self.of_input = nn.Linear(width, width)
        self.of_state = nn.Linear(width + cell_width, width, bias=False)
        self.add_module(self.control_name, nn.Linear(width, self.actions + cell_width))

    def read(self, memory: Tensor) -> Tensor:
        """Return the cell [B, w] of `memory` [B, cells, w] that the controller sees."""
        raise NotImplementedError

    def update(
        self, memory: Tensor, actions: Tensor, written: Tensor, input_lengths: Tensor | None
    ) -> Tensor:
        """Return the next memory, given probabilities [B, actions] and a value [B, w] to write."""
        raise NotImplementedError

    def forward(
        self, inputs: Tensor, state: State | None = None, input_lengths: Tensor | None = None
    ) -> tuple[Tensor, State]:
        """Return the hidden states [B, T, d] for `inputs` [B, T, d], and the state to go on from.

        Both the hidden state and the memory start as zeros, unless a `state` is given.
        """
        blank = inputs.new_zeros(len(inputs), 1, self.cell_width)
        hidden, memory = state or (torch.zeros_like(inputs[:, 0]), blank)
        control, outputs = self.get_submodule(self.control_name), []
        for drive in self.of_input(inputs).unbind(1):
            hidden = (drive + self.of_state(torch.cat([hidden, self.read(memory)], 1))).tanh()
            logits, written = control(hidden).split([self.actions, self.cell_width], 1)
            memory = self.update(memory, logits.softmax(1), written.tanh(), input_lengths)
            outputs.append(hidden)
        return torch.stack(outputs, 1), (hidden, memory)


class MemoryRNN(Recurrent):
    """A one-layer RNN whose core is a `Controller`. In float32 on a CPU, it runs compiled code."""

    controller: type[Controller]
    core: Controller

    def __init__(self, vocabulary: int, outputs: int, width: int, cell_width: int) -> None:
        self.cell_width, self.wants_kernel = cell_width, width <= WIDEST_COMPILED
        super().__init__(vocabulary, outputs, width, layers=1)

    def make_core(self, width: int, layers: int) -> nn.Module:
        return self.controller(width, self.cell_width)

    def _top_layer(self, tokens: Tensor, input_lengths: Tensor | None = None) -> Tensor:
        weight = self.embedding.weight
        suits = weight.is_cpu and weight.dtype == torch.float32 and len(tokens) > 0
        if not (self.wants_kernel and suits):
            return self.core.forward(self._embed(tokens), None, input_lengths)[0]
        from syntaxlab.models.memory import bridge  # a GPU needs no Numba

        # U x + b is the same wherever a token occurs, so it is computed once for each token.
        started = nn.functional.pad(tokens, (1, 0), value=self.start)
        present, rows = started.unique(return_inverse=True)
        drives = self.core.of_input(self.embedding(present))
        control = self.core.get_submodule(self.core.control_name)
        weights = drives, self.core.of_state.weight, *control.parameters()
        return bridge.hidden_states(weights, rows, input_lengths, self.core.is_stack)

    def states(self, tokens: Tensor) -> dict[str, Tensor]:
        return {"layer 1": self._top_layer(tokens)}
