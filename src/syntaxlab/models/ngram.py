"""The counting baseline: a back-off n-gram, with interpolated Kneser-Ney smoothing."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from torch import Tensor, nn

from syntaxlab.tasks.examples import Examples

DISCOUNTS = (0.1, 0.3, 0.5, 0.75, 0.9, 1.0)
#: A language model chooses its order on at most this many probabilities (positions times outputs).
MAX_PROBABILITIES = 1 << 22


class _Order(NamedTuple):
    """An n-gram model's next-token counts for all the training contexts of one length.

    `keys` holds a sorted integer key for each context. The key is row * vocabulary size + token,
    where token is the context's oldest token, and row is the index of the remaining tokens in the
    table of contexts that are one token shorter.
    """

    keys: np.ndarray
    seen: sparse.csr_array  # [context, next token]: occurrences
    continued: sparse.csr_array  # [context, next token]: Kneser-Ney's continuation counts


def _counts(rows: np.ndarray, labels: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Return a sparse table of how often each pair (rows[k], labels[k]) occurs."""
    return sparse.csr_array((np.ones(len(rows)), (rows, labels)), shape)


class NGram(nn.Module):
    """An n-gram model, whose order and Kneser-Ney discount minimise the validation loss.

    With `every_position` it is a language model, which predicts each token from at most `order` - 1
    tokens before it. Otherwise it predicts one label from the `context` tokens of an example.

    A checkpoint holds the training set and the chosen context length and discount. The n-gram
    counts are rebuilt from the training set on loading.
    """

    examples: Tensor
    chosen: Tensor

    def __init__(
        self,
        vocabulary: int,
        outputs: int,
        context: int,
        *,
        every_position: bool = False,
        order: int = 5,
    ) -> None:
        super().__init__()
        self.start, self.outputs, self.every_position = vocabulary, outputs, every_position
        self.vocabulary = vocabulary + self.every_position  # the start token is one more
        context = order - 1 if self.every_position else context
        self.register_buffer("examples", torch.zeros(0, context + 1, dtype=torch.int16))
        self.register_buffer("chosen", torch.zeros(2, dtype=torch.float64))
        self.orders: list[_Order] = []

    def _count(self) -> None:
        """Build the count tables of every context length from the stored training examples."""
        examples = self.examples.cpu().numpy().astype(np.int64)
        rows, labels = np.zeros(len(examples), np.int64), examples[:, -1]
        keys, self.orders = np.zeros(1, np.int64), []
        for column in [*examples[:, :-1].T[::-1], None]:
            seen = continued = _counts(rows, labels, (len(keys), self.outputs))
            longer = keys
            if column is not None:
                longer, rows = np.unique(rows * self.vocabulary + column, return_inverse=True)
                context, label = np.divmod(np.unique(rows * self.outputs + labels), self.outputs)
                continued = _counts(longer[context] // self.vocabulary, label, seen.shape)
            self.orders.append(_Order(keys, seen, continued))
            keys = longer

    def _by_order(self, tokens: np.ndarray, discount: float) -> Iterator[np.ndarray]:
        """Yield the next-token probabilities [B, outputs] for each context length, from 0 upwards.

        Each context is the end of a row of `tokens` [B, T]. `discount` is the Kneser-Ney discount.
        """

        def smoothed(table: sparse.csr_array) -> np.ndarray:
            counts = table[rows[found]].toarray()
            spare = discount * (counts > 0).sum(1, keepdims=True) * lower[found]
            result = lower.copy()
            result[found] = ((counts - discount).clip(min=0) + spare) / counts.sum(1, keepdims=True)
            return result

        lower = np.full((len(tokens), self.outputs), 1 / self.outputs)
        rows, found = np.zeros(len(tokens), np.int64), np.ones(len(tokens), bool)
        for n, order in enumerate(self.orders):
            if n:
                keys = rows * self.vocabulary + tokens[:, -n]
                rows = np.searchsorted(order.keys, keys).clip(max=len(order.keys) - 1)
                found &= order.keys[rows] == keys
            yield smoothed(order.seen)
            lower = smoothed(order.continued)

    def _rows(self, examples: Examples) -> np.ndarray:
        """Return a row for each prediction in `examples`: its context, and then its label.

        In a language model, a single extra token id pads the context before the start of a string,
        and is also the label that marks the string's end.
        """
        if not self.every_position:
            return np.column_stack([examples.flat.reshape(len(examples), -1), examples.labels])
        size = self.examples.shape[1]
        marked = np.insert(examples.flat, examples.offsets.repeat(size), self.start)
        counts = np.diff(examples.offsets) + (self.outputs > self.start)
        firsts = examples.offsets[:-1] + size * np.arange(len(examples)) + 1
        places = (firsts - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())
        return np.asarray(sliding_window_view(marked, size)[places])

    def fit(self, train: Examples, validation: Examples) -> None:
        """Count the n-grams of `train`, and choose the order and discount on `validation`."""
        self.examples = torch.tensor(self._rows(train)).to(self.examples)
        self._count()
        rows = self._rows(validation)
        if self.every_position:
            rows = rows[: MAX_PROBABILITIES // self.outputs]
        tokens, labels, each = rows[:, :-1], rows[:, -1], np.arange(len(rows))
        _, order, discount = min(
            (-np.log(probabilities[each, labels]).mean(), order, discount)
            for discount in DISCOUNTS
            for order, probabilities in enumerate(self._by_order(tokens, discount))
        )
        self.chosen = self.chosen.new_tensor([order, discount])

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> Any:
        """Load a stored training set of any size, and rebuild the counts from it."""
        self.examples = self.examples.new_empty(state_dict["examples"].shape)
        outcome = super().load_state_dict(state_dict, strict, assign)
        self._count()
        return outcome

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return the log-probabilities [B, outputs] of what follows `tokens` [B, T]."""
        order, discount = self.chosen.tolist()
        by_order = self._by_order(tokens.cpu().numpy(), discount)
        probabilities = next(islice(by_order, int(order), None))
        return torch.tensor(np.log(probabilities), dtype=torch.float32, device=tokens.device)

    def position_logits(self, tokens: Tensor) -> Tensor:
        """Return the log-probabilities [B, 1 + T, outputs] after each prefix of `tokens` [B, T]."""
        size = self.examples.shape[1]
        windows = nn.functional.pad(tokens, (size, 0), value=self.start).unfold(1, size, 1)
        return self(windows.flatten(0, 1)[:, 1:], tokens).unflatten(0, windows.shape[:2])
