"""An RNN with a differentiable tape (Delétang et al. 2023).

At each step it writes to the cell under its head. The head then moves one cell left or right,
stays, or jumps left or right, and a softmax mixes the five results.

The paper's head jumps by the length of the input, on a circular tape of a fixed size. Here a jump
is as long as the part of the input that has been read, and the tape grows at each step. So no
position depends on a later token, on padding or on the batch, and a string may have any length.
"""

import torch
from torch import Tensor, nn

from syntaxlab.models.memory.controller import Controller, MemoryRNN


def tape_step(tape: Tensor, actions: Tensor, written: Tensor, jumps: Tensor) -> Tensor:
    """Return the tape [B, 4s + 1, w] after step s, given the tape [B, 4s - 3, w] before it.

    The head is always over the middle cell, to which `written` [B, w] is written first. `actions`
    [B, 5] holds the probabilities of left, right, stay, jump left and jump right. `jumps` [B] holds
    each string's length of a jump, which is below s. Cells that end up more than s + `jumps` from
    the head are erased.
    """
    head, step = tape.shape[1] // 2, tape.shape[1] // 4 + 1
    tape = torch.cat([tape[:, :head], written[:, None], tape[:, head + 1 :]], 1)
    places = torch.arange(-2 * step, 2 * step + 1, device=tape.device)
    one, margin = torch.ones_like(jumps), step + 2
    moves = torch.stack([-one, one, 0 * one, -jumps, jumps], 1)
    sources = (head + margin + places + moves[:, :, None]).flatten(1)
    extended = nn.functional.pad(tape, (0, 0, margin, margin))
    moved = extended.gather(1, sources[:, :, None].expand(-1, -1, tape.shape[2]))
    mixed = torch.einsum("ba,bacw->bcw", actions, moved.unflatten(1, (5, -1)))
    return mixed * (places.abs() <= step + jumps[:, None])[:, :, None]


class _TapeController(Controller):
    """The recurrent layer of the tape RNN, which reads the cell under the head."""

    actions, is_stack, control_name = 5, False, "to_tape"

    def read(self, memory: Tensor) -> Tensor:
        return memory[:, memory.shape[1] // 2]

    def update(
        self, memory: Tensor, actions: Tensor, written: Tensor, input_lengths: Tensor | None
    ) -> Tensor:
        tokens_read = memory.shape[1] // 4  # the first step reads only the start token
        jumps = torch.full((len(memory),), tokens_read, device=memory.device)
        if input_lengths is not None:
            jumps = jumps.minimum(input_lengths.to(jumps))
        return tape_step(memory, actions, written, jumps)


class TapeRNN(MemoryRNN):
    """A one-layer RNN with a differentiable tape, whose head can jump by the input's length."""

    controller = _TapeController

    def __init__(self, vocabulary: int, outputs: int, width: int, tape_width: int) -> None:
        super().__init__(vocabulary, outputs, width, tape_width)

    def position_logits(self, tokens: Tensor, input_lengths: Tensor | None = None) -> Tensor:
        """Return the logits [B, 1 + T, outputs] after each prefix of `tokens` [B, T].

        `input_lengths` [B] says how many of each string's tokens are its input, if an output or
        blank tokens follow. By default all of them are.
        """
        return self.output(self._top_layer(tokens, input_lengths))
