"""An RNN with a differentiable stack, which mixes push, pop and no-op (Joulin & Mikolov 2015)."""

import torch
from torch import Tensor, nn

from syntaxlab.models.recurrent import Recurrent


def stack_step(stack: Tensor, actions: Tensor, pushed: Tensor) -> Tensor:
    """Return the stack [B, n + 1, w] that follows `stack` [B, n, w], whose top comes first.

    `actions` [B, 3] holds the probabilities of push, pop and no-op. `pushed` [B, w] is the element
    that a push adds.
    """
    push, pop, rest = actions[:, :, None, None].unbind(1)
    deeper = nn.functional.pad(stack, (0, 0, 0, 2))
    return (
        push * torch.cat([pushed[:, None], stack], 1) + pop * deeper[:, 1:] + rest * deeper[:, :-1]
    )


class _Controller(nn.Module):
    """The recurrent layer of the stack RNN, which reads the top of the stack and updates it."""

    def __init__(self, width: int, stack_width: int) -> None:
        super().__init__()
        self.of_input = nn.Linear(width, width)
        self.of_state = nn.Linear(width + stack_width, width, bias=False)
        self.to_stack = nn.Linear(width, 3 + stack_width)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Return the hidden states [B, T, d] for `inputs` [B, T, d], and the final stack."""
        hidden, states = torch.zeros_like(inputs[:, 0]), []
        stack = inputs.new_zeros(len(inputs), 1, self.to_stack.out_features - 3)
        for drive in self.of_input(inputs).unbind(1):
            hidden = (drive + self.of_state(torch.cat([hidden, stack[:, 0]], 1))).tanh()
            controls = self.to_stack(hidden)
            stack = stack_step(stack, controls[:, :3].softmax(1), controls[:, 3:].tanh())
            states.append(hidden)
        return torch.stack(states, 1), stack


class StackRNN(Recurrent):
    """A one-layer RNN with a differentiable stack of unlimited depth."""

    def __init__(self, vocabulary: int, outputs: int, width: int, stack_width: int) -> None:
        self.stack_width = stack_width
        super().__init__(vocabulary, outputs, width, layers=1)

    def make_core(self, width: int, layers: int) -> nn.Module:
        return _Controller(width, self.stack_width)
