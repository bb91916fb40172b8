"""Examples of the task `transduction` from a user's file of pairs."""

import math
from pathlib import Path

from syntaxlab.grammar.cfg import UNKNOWN
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.string_pairs import stored_pairs
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.transduction.examples import dataset
from syntaxlab.tasks.transduction.specs import FileTransduction


def of_file(task: FileTransduction, root: Path) -> Dataset:
    """Build a data set from a user's pairs, keeping their splits.

    The `task.P` training pairs are drawn without replacement, and a smaller training set is a
    prefix of a larger one. The vocabulary has every token of the file, and `<unk>` for the tokens
    that only a named test has.
    """
    pairs, splits = stored_pairs(root / task.source.path), {}
    for name in "train", "validation", "test":
        limit = math.inf if name == "test" else task.max_length or math.inf
        splits[name] = [pair for pair in pairs if pair.split == name and len(pair.tokens) <= limit]
    scalar_rng(task.sample_seed, "train").shuffle(splits["train"])
    del splits["train"][int(task.P) :]
    tokens = {UNKNOWN, *(token for pair in pairs for token in pair.tokens + pair.output)}
    return dataset(splits, sorted(tokens), task.computation_steps)
