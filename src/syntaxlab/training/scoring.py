"""Losses and accuracies, for one logit (membership) or one for each class."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.data.examples import Examples

TOKENS_AT_ONCE = 1 << 14


def device_of(model: nn.Module) -> torch.device:
    return next((t.device for t in (*model.parameters(), *model.buffers())), torch.device("cpu"))


def losses(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy in nats, for each example."""
    logits = logits.reshape(len(labels), -1)
    if logits.shape[1] == 1:
        return nn.functional.softplus(logits[:, 0] * (1 - 2 * labels))
    return nn.functional.cross_entropy(logits, labels, reduction="none")


def choices(logits: Tensor) -> Tensor:
    return (logits[:, 0] > 0).long() if logits.shape[1] == 1 else logits.argmax(1)


def _batches(examples: Examples) -> Iterator[np.ndarray]:
    """Rows of one length at a time, so that no result can depend on padding."""
    lengths = np.diff(examples.offsets)
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        size = max(1, min(TOKENS_AT_ONCE // max(1, length), (1 << 22) // max(1, length) ** 2))
        yield from np.split(rows, range(size, len(rows), size))


@torch.no_grad()
def predict(model: nn.Module, examples: Examples, padding: int) -> Tensor:
    """Logits [n, outputs], on the CPU."""
    model.eval()
    order, parts, device = [], [], device_of(model)
    for rows in _batches(examples):
        tokens, lengths, _ = (torch.from_numpy(a).to(device) for a in examples.batch(rows, padding))
        order.append(rows)
        parts.append(model(tokens, lengths).reshape(len(rows), -1).cpu())
    return torch.cat(parts)[np.argsort(np.concatenate(order))]


def score(model: nn.Module, examples: Examples, padding: int) -> dict[str, float]:
    """Mean loss, its standard error, and accuracy."""
    logits = predict(model, examples, padding)
    labels = torch.tensor(examples.labels, dtype=torch.long)
    each = losses(logits, labels).double()
    return {
        "loss": float(each.mean()),
        "loss_error": float(each.std(correction=0)) / len(each) ** 0.5,
        "accuracy": float((choices(logits) == labels).double().mean()),
    }
