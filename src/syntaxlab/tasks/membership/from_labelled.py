"""The membership task for a user's labelled strings."""

import math
from pathlib import Path

from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.specs import Strings
from syntaxlab.store import Record
from syntaxlab.store.parquet import read_table
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.membership.outputs import count_outputs
from syntaxlab.tasks.membership.specs import LabelledMembership


def entries(source: Strings, root: Path) -> list[Record]:
    """Return the `tokens`, `label` and `split` of each row of a user's file of labelled strings.

    They are read from the copy of that file in the results folder `root`.
    """
    return list(read_table(root / source.path)[0].to_pylist())


def build(task: LabelledMembership, root: Path) -> Dataset:
    """Build the training, validation and test sets from a user's file of labelled strings.

    The training set is a random sample of `task.P` training strings. Training and validation
    strings longer than `task.max_length` are dropped, but every test string is kept.
    """
    rows, splits = entries(task.source, root), {}
    vocabulary = sorted({token for row in rows for token in row["tokens"]})
    numbers = {token: number for number, token in enumerate(vocabulary)}
    for name in "train", "validation", "test":
        limit = math.inf if name == "test" else task.max_length or math.inf
        part = [row for row in rows if row["split"] == name and len(row["tokens"]) <= limit]
        if name == "train":
            part = scalar_rng(task.sample_seed, "train").sample(part, int(task.P))
        strings = [[numbers[token] for token in row["tokens"]] for row in part]
        splits[name] = Examples.from_strings(strings, [row["label"] for row in part])
    return Dataset(splits, vocabulary, count_outputs(task, len(vocabulary)))
