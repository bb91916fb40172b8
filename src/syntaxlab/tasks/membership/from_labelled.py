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
    """Return the `tokens`, `label` and `split` of each row, from planning's copy of the file."""
    return list(read_table(root / source.path)[0].to_pylist())


def build(task: LabelledMembership, root: Path) -> Dataset:
    """Return a labelled file's splits, with P of its training strings in a random order.

    `max_length` limits training and validation strings, and every test string is kept.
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
