"""The NCA as a trainable model, which runs on the kernel or on the plain PyTorch rule."""

import functools
import logging
from collections.abc import Callable
from types import ModuleType

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.models.nca.grid import Grid, PlainGrid, named_parts, settle_all
from syntaxlab.models.nca.noise import draw_noise
from syntaxlab.models.nca.rule import CHANNELS, Rule, loss

#: The fewest and the most steps of a training rollout, for strings of the given lengths.
ROLLOUTS = {
    "paper": lambda length: (torch.full_like(length, 3), (2 * length).clamp(min=6)),
    "long": lambda length: (length, 2 * length + 4),
}


@functools.cache
def _kernel() -> ModuleType | None:
    """Import and return the NCA's fast CPU implementation, which is compiled with Numba.

    If the import fails, log a warning and return None.
    """
    try:
        from syntaxlab.models.nca.kernel import bridge
    except ImportError as error:
        logging.getLogger(__name__).warning(
            "The NCA kernel is unavailable (%s). Using plain PyTorch, which is far slower.", error
        )
        return None
    return bridge


class NCA(nn.Module):
    """The neural cellular automaton of Wei 2026, which says whether a string is in a language.

    In training it takes a random number of update steps, and `rollout` names the range that this
    number is drawn from. At inference it runs until it converges. The empty string would give a
    grid with no cells, so it is read as one padding token.
    """

    max_length = 4096

    def __init__(
        self,
        vocabulary: int,
        width: int = 16,
        rollout: str = "paper",
        rollout_per: str = "string",
        kernel: bool = True,
        padding: str = "zeros",
        noise: float = 0.0,
        loss_floor: float = 0.0,
        channels: int = CHANNELS,
    ) -> None:
        super().__init__()
        if channels % 2:
            raise ValueError(f"channels must be even, and is {channels}")
        self.rule = Rule(vocabulary, width, channels)
        self.padding, self.wants_kernel = vocabulary, kernel
        self.noise, self.floor = noise, loss_floor
        self.rollout, self.rollout_per, self.padded = rollout, rollout_per, padding == "tokens"

    @property
    def kernel(self) -> ModuleType | None:
        """Return the module of the NCA's fast compiled implementation, or None to use PyTorch.

        It is None if that implementation is turned off or fails to import, or if the weights are
        not float32 on the CPU.
        """
        weight = self.rule.head.weight
        suits = weight.is_cpu and weight.dtype == torch.float32
        return _kernel() if self.wants_kernel and suits else None

    def layer_matrices(self) -> list[Tensor]:
        """Return the two 3 x 3 convolutions' weights, which the Muon optimiser may update."""
        return [self.rule.first.weight, self.rule.second.weight]

    def draw_steps(self, lengths: Tensor) -> Tensor:
        """Draw how many update steps [B] the NCA takes in training on strings of `lengths` [B].

        The draw is made on the CPU, so that a seed gives the same numbers on every device.
        """
        basis = lengths.cpu() if self.rollout_per == "string" else lengths.max().cpu()
        fewest, most = ROLLOUTS[self.rollout](basis)
        steps: Tensor = fewest + (torch.rand(basis.shape) * (most - fewest + 1)).long()
        return steps.minimum(most).expand(lengths.shape).to(lengths.device)

    def loss(self, tokens: Tensor, lengths: Tensor, labels: Tensor) -> Tensor:
        """Return the mean binary cross-entropy of the batch `tokens` [B, L] against `labels`.

        Each string is classified after a random number of the NCA's update steps.
        """
        lengths = lengths.clamp(min=1).to(tokens.device)
        compute = self.kernel.loss if self.kernel else loss
        steps = self.draw_steps(lengths)
        noise = draw_noise(self.noise, *tokens.shape) if self.noise else None
        return compute(self.rule, tokens, lengths, steps, labels, self.padded, noise, self.floor)

    def grids(self, shortcuts: bool = True) -> Callable[[np.ndarray], Grid]:
        """Return a function that makes the NCA's initial grid of cells from a string's token ids.

        Call this again after the weights change. With `shortcuts`, the compiled CPU code ignores
        changes in a cell of at most 1e-6, and skips blocks of cells that have stopped changing.
        """
        kernel = self.kernel
        prepared = kernel.prepare_rule(self.rule, shortcuts) if kernel else None

        def blank(tokens: np.ndarray) -> Grid:
            tokens = np.asarray(tokens if len(tokens) else [self.padding], dtype=np.int64)
            return kernel.KernelGrid(prepared, tokens) if kernel else PlainGrid(self.rule, tokens)

        return blank

    def states(self, tokens: Tensor) -> dict[str, Tensor]:
        """Run the NCA on `tokens` [B, L], and return its cells' final states by name, for probes.

        "grid" is the whole grid of cells, [B, L, L, channels]. "diagonal", "top row" and "last
        column" give, for each cell on that line, the states of the 5 x 5 cells around it.
        """
        return named_parts(self.grids(), tokens)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Run each string of `tokens` [B, L] to convergence, and return the logits [B]."""
        blank, rows = self.grids(), zip(tokens.tolist(), lengths.tolist(), strict=True)
        strings = [tuple(row[:length]) for row, length in rows]
        beliefs = {string: end.probability for string, end in settle_all(blank, strings)}
        return torch.tensor([beliefs[s] for s in strings], device=tokens.device).logit(eps=1e-7)
