"""A one-way NCA, or trellis automaton: a cell sees only the cell to its left and the one below.

Cell (i, j) therefore comes to depend on tokens i to j alone, and the grid stops changing after L
steps. `TrellisGrid.step` takes one such step. `Trellis.sweep` computes the final grid directly,
from short spans to long ones, and is the reference for the kernel that trains the model on a CPU.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from syntaxlab.models.nca.grid import named_parts
from syntaxlab.models.nca.noise import Noise, draw_noise


class Trellis(nn.Module):
    """A one-way neural cellular automaton (NCA), which says whether a string is in a language.

    Cell (i, j) stands for the span from token i to token j. Its state h is computed from the
    embeddings e_i and e_j of those tokens, and from the cells to its left and below it:

        h = sigmoid(MLP([e_i; e_j; left; below]) + 2 [first half of left; second half of below])

    A neighbour's state is read as 2h - 1, or as 0 below the diagonal. The last term is a skip
    connection, which carries half of the channels along rows and half up columns, with a gain of 1
    near h = 0.5. The empty string is read as one padding token.
    """

    max_length = 2048

    def __init__(
        self,
        vocabulary: int,
        width: int = 64,
        channels: int = 16,
        noise: float = 0.0,
        loss_floor: float = 0.0,
        kernel: bool = True,
    ) -> None:
        super().__init__()
        self.padding, self.channels, self.noise = vocabulary, channels, noise
        self.floor, self.wants_kernel = loss_floor, kernel
        self.embedding = nn.Embedding(vocabulary + 1, channels)
        self.first = nn.Linear(4 * channels, width)
        self.second = nn.Linear(width, width)
        self.head = nn.Linear(width, channels)

    def layer_matrices(self) -> list[Tensor]:
        """Return the two hidden layers' weight matrices, which the Muon optimiser may update."""
        return [self.first.weight, self.second.weight]

    def carry(self) -> Tensor:
        """Return the weights [2, channels] of the skip connection from a cell's two neighbours.

        Row 0 passes on the first half of the left neighbour's channels, and row 1 the second half
        of the lower neighbour's.
        """
        along_row = torch.arange(self.channels, device=self.head.bias.device) < self.channels // 2
        return 2 * torch.stack([along_row, ~along_row]).to(self.head.bias)

    def rule(self, ends: Tensor, left: Tensor, below: Tensor) -> Tensor:
        """Apply the one-way NCA's update rule to some cells, and return their logits [cells, C].

        Each cell stands for a span of the string, and `ends` [cells, 2] holds that span's first and
        last token. `left` and `below` [cells, C] hold its two neighbours' states, rescaled to
        [-1, 1].
        """
        seen = torch.cat([self.embedding(ends).flatten(1), left, below], 1)
        update: Tensor = self.head(self.second(self.first(seen).relu_()).relu_())
        from_left, from_below = self.carry()
        return update.addcmul(left, from_left).addcmul(below, from_below)

    def sweep(
        self, tokens: Tensor, lengths: Tensor, noise: Noise | None = None
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Compute the one-way NCA's final cells, one for each span of tokens, shortest spans first.

        `tokens` holds all the strings end to end. For each span length, yield the spans' start
        positions [cells] in `tokens` and their logits [cells, channels]. Any `noise` is added to
        the logits before longer spans read them.
        """
        starts = torch.arange(len(tokens), device=tokens.device)
        strings = torch.searchsorted(ends := lengths.cumsum(0), starts, right=True)
        room, size = ends[strings] - starts, lengths[strings]
        left = below = self.head.bias.new_zeros(len(tokens), self.channels)
        for reach in range(int(lengths.max())):
            logits = self.rule(tokens[torch.stack([starts, starts + reach], 1)], left, below)
            yield starts, logits
            if noise:  # a string's cells are numbered by their reach, then their start
                cells = reach * size - reach * (reach - 1) // 2 + size - room
                logits = logits + noise.of_cells(strings[starts], cells[starts], self.channels)
            signed, (grown,) = (logits / 2).tanh(), torch.where(room[starts] > reach + 1)
            left, below = signed.index_select(0, grown), signed.index_select(0, grown + 1)
            starts = starts[grown]

    def forward(self, tokens: Tensor, lengths: Tensor, noise: Noise | None = None) -> Tensor:
        """Return the logit [B] that each string of `tokens` [B, L] is legal."""
        lengths = lengths.clamp(min=1).to(tokens.device)
        real = torch.arange(tokens.shape[1], device=tokens.device) < lengths[:, None]
        firsts, verdicts = lengths.cumsum(0) - lengths, self.head.bias.new_zeros(len(tokens))
        for length, (starts, logits) in enumerate(self.sweep(tokens[real], lengths, noise), 1):
            if len(ended := torch.where(lengths == length)[0]):
                verdicts[ended] = logits[torch.searchsorted(starts, firsts[ended]), 0]
        return verdicts

    def plain_loss(self, tokens: Tensor, lengths: Tensor, labels: Tensor, noise: Noise) -> Tensor:
        """Return the batch's mean binary cross-entropy, computed in PyTorch without compiled code.

        A string whose loss is below `self.floor` counts as `self.floor`, and gives no gradient.
        """
        logits = self(tokens, lengths, noise)
        each = binary_cross_entropy_with_logits(logits, labels.to(logits), reduction="none")
        return each.clamp(min=self.floor).mean()

    def loss(self, tokens: Tensor, lengths: Tensor, labels: Tensor) -> Tensor:
        """Return the batch's mean binary cross-entropy, with fresh noise on the cells' logits.

        It uses the fast compiled implementation if that is enabled and the model is float32 on a
        CPU.
        """
        noise = draw_noise(self.noise, len(tokens), self.channels)
        if self.wants_kernel and tokens.is_cpu and self.head.bias.dtype == torch.float32:
            from syntaxlab.models.nca.kernel import sweep_bridge  # verdicts need no Numba

            return sweep_bridge.loss(self, tokens, lengths, labels, noise)
        return self.plain_loss(tokens, lengths, labels, noise)

    def grids(self, shortcuts: bool = True) -> Callable[[np.ndarray], "TrellisGrid"]:
        """Return a function that makes the NCA's initial grid of cells from a string's token ids.

        `shortcuts` is ignored. It is accepted so that the signature matches `NCA.grids`.
        """
        return partial(TrellisGrid, self)

    def states(self, tokens: Tensor) -> dict[str, Tensor]:
        """Run the NCA on `tokens` [B, L], and return its cells' final states by name, for probes.

        "grid" is the whole grid of cells, [B, L, L, channels]. "diagonal", "top row" and "last
        column" give, for each cell on that line, the states of the 5 x 5 cells around it.
        """
        return named_parts(self.grids(), tokens)


class TrellisGrid:
    """The state of a one-way neural cellular automaton on one string, updated a step at a time.

    Cell (i, j) holds a vector for the span from token i to token j. The automaton is one-way
    because a cell sees only the two spans that are one token shorter. Cells below the diagonal stay
    at 0.
    """

    def __init__(self, model: Trellis, tokens: np.ndarray) -> None:
        self.model, self.length = model, max(1, len(tokens))
        self.state = model.head.bias.new_zeros(self.length, self.length, model.channels)
        self.tokens = torch.tensor(list(tokens) or [model.padding]).long().to(self.state.device)

    def read(self) -> np.ndarray:
        return self.state.cpu().numpy().copy()

    def write(self, state: np.ndarray) -> None:
        self.state = torch.tensor(state).to(self.state)

    @torch.no_grad()
    def step(self) -> float:
        i, j = cells = torch.triu_indices(self.length, self.length, device=self.state.device)
        before, self.state = self.state, torch.zeros_like(self.state)
        signed = before.new_zeros(self.length + 1, self.length + 1, self.model.channels)
        signed[i, j] = 2 * before[i, j] - 1
        logits = self.model.rule(self.tokens[cells.T], signed[i, j - 1], signed[i + 1, j])
        self.state[i, j] = logits.sigmoid()
        return float((self.state - before).abs().max())

    @torch.no_grad()
    def fixed_point(self) -> np.ndarray:
        """Compute and return the grid's final state [L, L, channels], for a string of L tokens.

        The automaton reaches this state within L steps from any initial state, and then stays in
        it.
        """
        state, lengths = torch.zeros_like(self.state), self.tokens.new_tensor([self.length])
        for reach, (i, logits) in enumerate(self.model.sweep(self.tokens, lengths)):
            state[i, i + reach] = logits.sigmoid()
        return state.cpu().numpy()
