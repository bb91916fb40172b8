"""The loss of a model that maps strings to strings, and its scores during training."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.errors import InputError
from syntaxlab.numerics.devices import device_of
from syntaxlab.store import Record
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.next_token.objective import (
    NO_TARGET,
    position_logits,
    require_causal,
    targets_of,
)
from syntaxlab.tasks.transduction.batches import in_batches, told_input_lengths
from syntaxlab.tasks.transduction.examples import BLANK, PAUSE, seen_inputs
from syntaxlab.tasks.transduction.specs import Transduction


class Forced(NamedTuple):
    """Each example's results under teacher forcing, as arrays [n]."""

    losses: np.ndarray  # summed over the output, or NaN if the model gave no verdict
    targets: np.ndarray  # the number of tokens in that sum
    exact: np.ndarray  # the likeliest token was right at every one of them


class TransductionObjective:
    """Cross-entropy on the output's tokens, and on the input's too if the task says so."""

    def __init__(self, data: Dataset, task: Transduction) -> None:
        self.data, self._task = data, task
        self._pause, self._blank = map(data.vocabulary.index, (PAUSE, BLANK))
        self._padding, self._stretch = len(data.vocabulary), 1 + task.computation_steps
        self._end = None if task.fixed_length else self._padding

    @torch.no_grad()
    def check(self, model: nn.Module) -> None:
        """Raise `InputError` unless a prediction depends on nothing but the tokens before it.

        Even the number of later tokens would give away the length of the output.
        """
        if hasattr(model, "fit") and self._task.output_mode == "blanks":
            raise InputError("a model with fit() cannot fill blanks. Set output_mode: generate.")
        length, outputs = min(8, self._task.longest), self.data.outputs
        require_causal(model, self._padding, length, outputs)
        tokens = torch.arange(length, device=device_of(model))[None] % self._padding
        whole, start = (position_logits(model, tokens[:, :n], outputs) for n in (length, 1))
        if (whole[:, :2] - start).abs().max() > 1e-4:
            raise InputError("position_logits is not causal: it depends on how many tokens follow.")

    def _predict(
        self, model: nn.Module, examples: Examples, rows: np.ndarray, with_input: bool
    ) -> tuple[Tensor, Tensor]:
        """Return the logits [B, 1 + T, outputs] and targets [B, 1 + T] of the examples at `rows`.

        The input's tokens, and the blank after them, are targets only `with_input`.
        """
        batch, device = examples.batch(rows, self._padding), device_of(model)
        tokens, lengths, input_lengths = (torch.from_numpy(each).to(device) for each in batch)
        targets = targets_of(tokens, lengths, self._end)
        places = torch.arange(targets.shape[1], device=device)
        is_output = places > self._stretch * input_lengths[:, None]
        if self._task.output_mode == "blanks":
            tokens = tokens.masked_fill(is_output[:, :-1], self._blank)
        logits = position_logits(
            told_input_lengths(model, input_lengths), tokens, self.data.outputs
        )
        is_ignored = targets == self._pause if with_input else ~is_output
        return logits, targets.masked_fill(is_ignored, NO_TARGET)

    def loss(self, model: nn.Module, rows: np.ndarray, device: torch.device) -> tuple[Tensor, int]:
        """Return the summed cross-entropy on these training pairs, and the number of targets."""
        train, total, count = self.data.splits["train"], torch.zeros((), device=device), 0
        for part in train.by_size(rows):
            logits, targets = self._predict(model, train, part, self._task.loss_on == "all")
            logits, targets = logits.flatten(0, 1), targets.flatten()
            total = total + nn.functional.cross_entropy(logits, targets, reduction="sum")
            count += int((targets != NO_TARGET).sum())
        return total, max(1, count)

    @torch.no_grad()
    def forced(self, model: nn.Module, examples: Examples) -> Forced:
        """Score each example's output with teacher forcing. One that is too long has no verdict.

        Greedy decoding gives the right output exactly when the likeliest token is right at every
        place here, so this one pass finds the exact match.
        """
        model.eval()
        lengths = np.diff(examples.offsets)
        losses, exact = np.full(len(examples), math.nan), np.zeros(len(examples), bool)
        readable = np.flatnonzero(lengths <= getattr(model, "max_length", math.inf))
        for rows in in_batches(readable, lengths, self.data.outputs):
            logits, targets = self._predict(model, examples, rows, with_input=False)
            each = nn.functional.cross_entropy(logits.mT, targets, reduction="none")
            losses[rows] = each.double().sum(1).cpu().numpy()
            is_right = (logits.argmax(2) == targets) | (targets == NO_TARGET)
            exact[rows] = is_right.all(1).cpu().numpy()
        counts = lengths - self._stretch * examples.labels - (self._end is None)
        return Forced(losses, counts, exact & ~np.isnan(losses))

    @staticmethod
    def _summary(forced: Forced) -> dict[str, float]:
        losses, counts, exact = forced
        loss = losses.sum() / counts.sum()
        return {
            "loss": float(loss),
            "loss_error": float(np.linalg.norm(losses - loss * counts) / counts.sum()),
            "accuracy": float(exact.mean()),
            "no_verdict": int(np.isnan(losses).sum()),
        }

    def score(self, model: nn.Module, examples: Examples) -> dict[str, float]:
        """Return the `loss` per output token, and the exact match as `accuracy`."""
        return self._summary(self.forced(model, examples))

    def test_summary(self, model: nn.Module) -> Record:
        """Return the scores on the test set, with the share of its inputs that occur in training.

        `unseen_accuracy` is the exact match on the other inputs, if there are any.
        """
        train, test = self.data.splits["train"], self.data.splits["test"]
        forced, seen = self.forced(model, test), seen_inputs(test, train, self.data.vocabulary)
        summary = {f"test_{name}": value for name, value in self._summary(forced).items()}
        if not seen.all():
            summary["unseen_accuracy"] = float(forced.exact[~seen].mean())
        return {**summary, "seen_in_training": float(seen.mean())}
