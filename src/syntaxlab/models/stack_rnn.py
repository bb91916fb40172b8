"""An RNN with a differentiable stack, which mixes push, pop and no-op (Joulin & Mikolov 2015)."""

import torch
from torch import Tensor, nn

from syntaxlab.models.memory.controller import Controller, MemoryRNN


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


class _StackController(Controller):
    """The recurrent layer of the stack RNN, which reads the top of the stack."""

    actions, is_stack, control_name = 3, True, "to_stack"

    def read(self, memory: Tensor) -> Tensor:
        return memory[:, 0]

    def update(
        self, memory: Tensor, actions: Tensor, written: Tensor, input_lengths: Tensor | None
    ) -> Tensor:
        return stack_step(memory, actions, written)


class StackRNN(MemoryRNN):
    """A one-layer RNN with a differentiable stack of unlimited depth."""

    controller = _StackController

    def __init__(self, vocabulary: int, outputs: int, width: int, stack_width: int) -> None:
        super().__init__(vocabulary, outputs, width, stack_width)
