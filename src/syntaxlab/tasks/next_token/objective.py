"""The loss and scores of a language model, which predicts each next token or the string's end."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import UNKNOWN, Tokens
from syntaxlab.numerics.devices import device_of
from syntaxlab.store import Record
from syntaxlab.tasks.classification import same_lengths
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.next_token.from_language import exact_sampler
from syntaxlab.tasks.next_token.specs import LanguageModelling

NO_TARGET = -100
KL_STRINGS = 200  # validation strings on which training measures the KL from the true distribution


def position_logits(model: Any, tokens: Tensor, outputs: int) -> Tensor:
    """Return the model's next-token logits [batch, 1 + length, outputs] for tokens [batch, length].

    Position k predicts what follows the first k tokens. Raise `InputError` if the model gives
    another shape.
    """
    if not hasattr(model, "position_logits"):
        raise InputError(
            f"{type(model).__name__} has no method position_logits(), so it cannot predict the "
            "next token at each position."
        )
    logits, due = model.position_logits(tokens), [len(tokens), tokens.shape[1] + 1, outputs]
    if (got := list(getattr(logits, "shape", []))) != due:
        raise InputError(
            f"position_logits gave the shape {got}, where {due} is due: [batch, 1 + length, "
            "outputs]. Its first place predicts the first token."
        )
    return logits


def targets_of(tokens: Tensor, lengths: Tensor, end: int | None) -> Tensor:
    """Return the next-token targets [batch, 1 + length], with `NO_TARGET` at padded positions.

    `end` is the id of the end-of-string target, or None if the end is not predicted.
    """
    places = torch.arange(tokens.shape[1] + 1, device=tokens.device)
    targets = nn.functional.pad(tokens, (0, 1)).masked_fill(places >= lengths[:, None], NO_TARGET)
    return targets if end is None else targets.masked_fill(places == lengths[:, None], end)


@torch.no_grad()
def require_causal(model: nn.Module, vocabulary: int, length: int, outputs: int) -> None:
    """Raise `InputError` if the model's next-token prediction after a prefix sees later tokens.

    The test uses a string of `length` tokens, or of 8 if `length` is greater. `vocabulary` is the
    number of token ids, and `outputs` is the number of logits per position.
    """
    model.eval()
    tokens = torch.arange(length := min(length, 8), device=device_of(model))[None] % vocabulary
    before = position_logits(model, tokens, outputs)
    for k in range(length):
        changed = torch.cat([tokens[:, :k], (tokens[:, k:] + 1) % vocabulary], 1)
        after = position_logits(model, changed, outputs)
        if (before - after)[0, : k + 1].abs().max() > 1e-4:
            raise InputError(
                f"position_logits is not causal: place {k} depends on token {k + 1} or a later one."
            )


@torch.no_grad()
def log_predictions(
    model: nn.Module, strings: Sequence[Tokens], padding: int, outputs: int
) -> Iterator[tuple[Tokens, np.ndarray]]:
    """Yield each string, shortest first, with next-token log-probabilities [1 + length, outputs].

    `padding` is the id of the padding token, and `outputs` is the number of logits per position.
    """
    model.eval()
    examples = Examples.from_strings(strings, [0] * len(strings))
    for rows in same_lengths(examples, outputs):
        tokens = torch.from_numpy(examples.batch(rows, padding)[0]).to(device_of(model))
        logs = position_logits(model, tokens, outputs).double().log_softmax(2).cpu().numpy()
        yield from ((strings[r], logs[k, : len(strings[r]) + 1]) for k, r in enumerate(rows))


def divergences(truth: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """Return KL(truth ‖ model) at each position, from log-probabilities [position, outputs]."""
    gaps = np.subtract(truth, logs, out=np.zeros_like(truth), where=truth > -np.inf)
    return np.asarray((np.exp(truth) * gaps).sum(1))


class Prediction:
    """The training objective of a language model, which is next-token cross-entropy.

    It also evaluates the model, by its loss, accuracy and KL divergence from the true next-token
    distribution.
    """

    def __init__(self, data: Dataset, task: LanguageModelling) -> None:
        self.data, self._task, self._padding = data, task, len(data.vocabulary)
        self._end = self._padding if data.outputs > self._padding else None
        # The token `<unk>` is charged for a uniform choice among the words that it stands for.
        self._unknown = list(data.vocabulary).index(UNKNOWN) if data.unknown_words else None
        self._unknown_charge = math.log(data.unknown_words or 1)
        sampler = exact_sampler(task)
        self._truth = functools.cache(sampler.truth) if sampler else None

    def check(self, model: nn.Module) -> None:
        require_causal(model, self._padding, self._task.longest, self.data.outputs)

    def loss(self, model: nn.Module, rows: np.ndarray, device: torch.device) -> tuple[Tensor, int]:
        """Return the summed cross-entropy on these training strings, and the number of targets.

        Short and long strings go in separate batches, which saves most of the padding.
        """
        train, total, count = self.data.splits["train"], torch.zeros((), device=device), 0
        for part in train.by_size(rows):
            batch = train.batch(part, self._padding)
            tokens, lengths, _ = (torch.from_numpy(each).to(device) for each in batch)
            logits = position_logits(model, tokens, self.data.outputs).flatten(0, 1)
            targets = targets_of(tokens, lengths, self._end).flatten()
            total = total + nn.functional.cross_entropy(logits, targets, reduction="sum")
            if self._unknown is not None:
                total = total + self._unknown_charge * (targets == self._unknown).sum()
            count += int(batch[1].sum()) + len(part) * (self._end is not None)
        return total, count

    def _score(self, model: nn.Module, examples: Examples, kl_strings: int) -> dict[str, float]:
        """Return a language model's per-token `loss`, `accuracy` and `kl` on the examples.

        `kl` is the mean KL(true ‖ model) of the next-token distributions on the first `kl_strings`
        examples, or NaN if it is not computed. The result also holds `loss_error`, the loss's
        standard error, and `no_verdict`, the number of strings whose loss is NaN.
        """
        strings, rows, known = examples.strings(), [], {}
        exact = set(strings[:kl_strings])
        for string, logs in log_predictions(model, strings, self._padding, self.data.outputs):
            targets = np.array([*string] if self._end is None else [*string, self._end])
            if self._unknown is not None:
                logs[:, self._unknown] -= self._unknown_charge
            correct = (logs.argmax(1)[: len(targets)] == targets) & (targets != self._unknown)
            correct &= ~np.isnan(logs[: len(targets)]).any(1)
            rows.append((-logs[range(len(targets)), targets].sum(), correct.sum(), len(targets)))
            if self._truth and string in exact:
                known[string] = divergences(self._truth(string), logs)
        kls = [known[string] for string in strings[:kl_strings] if string in known]
        losses, right, counts = np.array(rows).T
        loss = losses.sum() / counts.sum()
        return {
            "loss": float(loss),
            "loss_error": float(np.linalg.norm(losses - loss * counts) / counts.sum()),
            "accuracy": float(right.sum() / counts.sum()),
            "no_verdict": int(np.isnan(losses).sum()),
            "kl": float(np.concatenate(kls).mean()) if kls else math.nan,
        }

    def score(self, model: nn.Module, examples: Examples) -> dict[str, float]:
        """Return a language model's per-token `loss`, `accuracy` and `kl` on the examples.

        `kl` is the mean KL(true ‖ model) of the next-token distributions on the first `KL_STRINGS`
        examples, or NaN if the true distribution is unknown. The result also holds `loss_error`,
        the loss's standard error, and `no_verdict`, the number of strings whose loss is NaN.

        Each word outside the vocabulary gets an equal share of the probability of `<unk>`. For
        accuracy, such a word always counts as wrongly predicted, as does a NaN prediction.
        """
        return self._score(model, examples, KL_STRINGS)

    def test_summary(self, model: nn.Module) -> Record:
        """Return the loss and accuracy on the test set, with two statistics of that set.

        `seen_in_training` is the share of its strings that also occur in training, and
        `unknown_share` is the share of its tokens that are `<unk>`.
        """
        train, test = self.data.splits["train"], self.data.splits["test"]
        scores = self._score(model, test, kl_strings=0)
        return {
            **{f"test_{name}": value for name, value in scores.items() if name != "kl"},
            "seen_in_training": float(test.occur_in(train).mean()),
            "unknown_share": float((test.flat == self._unknown).sum() / max(1, len(test.flat))),
        }
