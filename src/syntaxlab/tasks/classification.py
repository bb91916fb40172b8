"""The loss and scores of a model that gives one label to each string.

A recogniser has a single logit, and any other classifier has one for each class.
"""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.errors import InputError
from syntaxlab.numerics.devices import device_of
from syntaxlab.store import Record
from syntaxlab.tasks.examples import Dataset, Examples

TOKENS_AT_ONCE = 1 << 14
NO_VERDICT = -1


def _as_tensors(batch: tuple[np.ndarray, ...], device: torch.device) -> tuple[Tensor, ...]:
    """Convert a batch of arrays (tokens, lengths, labels) to tensors, in the same order.

    Tokens and labels go to `device`. Lengths stay on the CPU, as `pack_padded_sequence` requires.
    """
    tokens, lengths, labels = map(torch.from_numpy, batch)
    return tokens.to(device), lengths, labels.to(device)


def _forward_once_per_string(model: nn.Module, tokens: Tensor, lengths: Tensor) -> Tensor:
    """Return `model(tokens, lengths)`, computing a string only once if it is repeated in the batch.

    The logits and their gradients are the same, provided that the model treats each string on its
    own and draws no random numbers.
    """
    rows = np.ascontiguousarray(tokens.numpy())
    as_bytes = rows.view(np.dtype((np.void, rows[0].nbytes))).ravel()  # sorts faster than rows do
    _, first, places = np.unique(as_bytes, return_index=True, return_inverse=True)
    logits: Tensor = model(tokens[first], lengths[first])
    return logits.index_select(0, torch.from_numpy(places))


def _checked_logits(model: nn.Module, tokens: Tensor, lengths: Tensor, outputs: int) -> Tensor:
    """Return the model's logits as [batch, outputs], or raise `InputError` for another shape.

    The model may leave out or add axes of size 1.
    """
    if getattr(model, "skips_repeated_strings", False) and tokens.is_cpu and tokens.numel():
        logits = _forward_once_per_string(model, tokens, lengths)
    else:
        logits = model(tokens, lengths)
    due = [len(tokens), outputs]
    if not isinstance(logits, Tensor):
        raise InputError(f"the model gave a {type(logits).__name__}, where logits {due} are due.")
    if list(logits.squeeze().shape) != [size for size in due if size != 1]:
        raise InputError(
            f"the model gave logits of shape {list(logits.shape)}, "
            f"where {due} is due: [batch, outputs]."
        )
    return logits.reshape(due)


def losses(logits: Tensor, labels: Tensor) -> Tensor:
    """Return each example's cross-entropy in nats, given logits [n, outputs] and labels [n].

    A single output is read as the logit of class 1 in a binary classification.
    """
    if logits.shape[1] == 1:
        return nn.functional.softplus(logits[:, 0] * (1 - 2 * labels))
    return nn.functional.cross_entropy(logits, labels, reduction="none")


def choices(logits: Tensor) -> Tensor:
    """Return the likeliest class [n] for logits [n, outputs], or `NO_VERDICT` (-1) for NaN logits.

    With a single output, the class is 1 if the logit is positive, and otherwise 0.
    """
    likeliest = (logits[:, 0] > 0).long() if logits.shape[1] == 1 else logits.argmax(1)
    return likeliest.masked_fill(logits.isnan().any(1), NO_VERDICT)


def same_lengths(examples: Examples, outputs: int = 1) -> Iterator[np.ndarray]:
    """Yield batches of example indices, such that the examples in a batch are equally long.

    Such batches need no padding. `outputs` is the model's number of logits per token. A large value
    makes the batches smaller, to limit memory.
    """
    lengths = np.diff(examples.offsets)
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        at_once = min(TOKENS_AT_ONCE, (1 << 22) // max(length, outputs))
        size = max(1, at_once // max(1, length))
        yield from np.split(rows, range(size, len(rows), size))


@torch.no_grad()
def predict(model: nn.Module, examples: Examples, padding: int, outputs: int) -> Tensor:
    """Return the model's logits [n, outputs] for the examples, in their order and on the CPU.

    `padding` is the id of the padding token, and `outputs` is the number of logits per example.
    """
    model.eval()
    order, parts, device = [], [], device_of(model)
    for rows in same_lengths(examples):
        tokens, lengths, _ = _as_tensors(examples.batch(rows, padding), device)
        order.append(rows)
        parts.append(_checked_logits(model, tokens, lengths, outputs).cpu())
    return torch.cat(parts)[np.argsort(np.concatenate(order))]


class Classification:
    """The training loss and the evaluation (loss and accuracy) of a classifier of whole strings."""

    def __init__(self, data: Dataset, label_outputs: int | None = None) -> None:
        """Set up the classification of the strings in `data`.

        The model's first `label_outputs` logits predict the label, and any further logits are left
        for auxiliary losses. If `label_outputs` is None, all the logits predict the label.
        """
        self.data, self._padding = data, len(data.vocabulary)
        self._label_outputs = label_outputs or data.outputs

    def check(self, model: nn.Module) -> None:
        """Raise `InputError` if a validation string is longer than the model can read.

        A model with its own `loss` method is also run on a few examples, to check the shape of its
        logits.
        """
        longest = int(np.diff(self.data.splits["validation"].offsets).max())
        if longest > (limit := getattr(model, "max_length", longest)):
            raise InputError(
                f"the model takes at most {limit} tokens, and a validation string has {longest}. "
                "Set max_length."
            )
        if hasattr(model, "loss"):  # its steps never call forward(), whose shape may be wrong
            self.score(model, self.data.splits["train"].first(4))

    def loss(self, model: nn.Module, rows: np.ndarray, device: torch.device) -> tuple[Tensor, int]:
        """Return (summed loss, number of examples) for the training examples at the indices `rows`.

        If the model has its own `loss` method, that gives a mean already, so return (mean loss, 1).
        """
        batch = self.data.splits["train"].batch(rows, self._padding)
        tokens, lengths, labels = _as_tensors(batch, device)
        if own_loss := getattr(model, "loss", None):
            return own_loss(tokens, lengths, labels), 1  # it is a mean already
        logits = _checked_logits(model, tokens, lengths, self.data.outputs)
        return losses(logits[:, : self._label_outputs], labels).sum(), len(rows)

    def _judge(self, model: nn.Module, examples: Examples) -> tuple[dict[str, float], np.ndarray]:
        """Return the model's loss and accuracy, and a mask [n] of the examples it got right."""
        lengths = np.diff(examples.offsets)
        limit = getattr(model, "max_length", lengths.max())
        logits = torch.full((len(examples), self._label_outputs), math.nan)
        if len(fitting := examples.up_to(limit)):
            found = predict(model, fitting, self._padding, self.data.outputs)
            found = found[:, : self._label_outputs]
            logits = logits.to(found.dtype).index_put_((torch.tensor(lengths <= limit),), found)
        labels, chosen = torch.tensor(examples.labels, dtype=torch.long), choices(logits)
        each, correct = losses(logits, labels).double(), (chosen == labels).numpy()
        scores = {
            "loss": float(each.mean()),
            "loss_error": float(each.std(correction=0)) / len(each) ** 0.5,
            "accuracy": float(correct.mean()),
            "no_verdict": int((chosen == NO_VERDICT).sum()),
        }
        return scores, correct

    def score(self, model: nn.Module, examples: Examples) -> dict[str, float]:
        """Return the mean loss, its standard error, the accuracy and the unclassified count.

        A string is unclassified (`no_verdict`) if it is too long for the model or its logits are
        NaN. It then counts as wrong, and the loss is NaN, since a mean over the other strings would
        flatter the model.
        """
        return self._judge(model, examples)[0]

    def test_summary(self, model: nn.Module) -> Record:
        """Return the loss and accuracy on the test set, and how much of it occurs in training.

        Each value that `score` gives is included, with `test_` before its name. `seen_in_training`
        is the share of test examples whose string and label both occur in a training example. For a
        legal/illegal classifier the string alone is compared, and `unseen_accuracy` gives the
        accuracy on the remaining test strings, if there are any.
        """
        train, test = self.data.splits["train"], self.data.splits["test"]
        scores, correct = self._judge(model, test)
        is_recogniser = self._label_outputs == 1
        seen = test.occur_in(train, with_labels=not is_recogniser)
        summary = {f"test_{name}": value for name, value in scores.items()}
        if is_recogniser and not seen.all():
            summary["unseen_accuracy"] = float(correct[~seen].mean())
        return {**summary, "seen_in_training": float(seen.mean())}
