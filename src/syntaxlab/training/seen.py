"""The examples that a run's model has been trained on, including those of pre-training."""

from pathlib import Path

import numpy as np

from syntaxlab.store import Record
from syntaxlab.tasks.examples import Dataset, Examples

#: The number of a pre-training token that the run lacks. Test sets use -1 for an unknown token.
FOREIGN = -2


def _renumbered(path: Path, data: Dataset, task: str) -> Examples:
    """Read the training examples of the data set at `path`, converted to the token ids of `data`.

    If `task` is "last_token", the labels are tokens and are converted too.
    """
    earlier, number = Dataset.read(path), {token: k for k, token in enumerate(data.vocabulary)}
    ours = np.array([number.get(token, FOREIGN) for token in earlier.vocabulary], np.int32)
    train = earlier.splits["train"]
    labels_are_tokens = task == "last_token" and earlier.outputs == len(ours)
    labels = ours[train.labels] if labels_are_tokens else train.labels
    return Examples(ours[train.flat], train.offsets, labels)


def seen_examples(root: Path, settings: Record, data: Dataset) -> Examples:
    """Return all the examples that a model was trained on, including those of any pre-training.

    `data` is the model's own data set, which is left out if `settings` ask for 0 training steps.
    """
    own = data.splits["train"]
    own = own.first(0) if settings["recipe"].get("steps") == 0 else own
    if not settings["init_from"]:
        return own
    files = settings["init_from"]["examples"]
    parts = [own, *(_renumbered(root / file, data, settings["task"]) for file in files)]
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    flat = np.concatenate([part.flat for part in parts])
    return Examples(flat, lengths.cumsum(), np.concatenate([part.labels for part in parts]))
