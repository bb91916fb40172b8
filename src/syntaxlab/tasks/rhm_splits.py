"""Training, validation and test sentences of a Random Hierarchy Model, shared by three tasks."""

from collections.abc import Callable
from random import Random

import numpy as np

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.numerics.rng import array_rng
from syntaxlab.sources.hierarchy import distinct_trees, held_out_size, rhm_of
from syntaxlab.spec.base import Task
from syntaxlab.tasks.specs import OnRhm


def rhm_splits(task: OnRhm) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Sample each split's Random Hierarchy Model sentences [n, length] and root symbols [n].

    The splits share no sentence, unless the rules have Zipfian probabilities. In that case every
    sentence is drawn independently.
    """
    rhm, random = rhm_of(task.source), array_rng(task.sample_seed, "sentences")
    if task.source.zipf:
        held_out = task.held_out
        tree = rhm.sample(int(task.P) + 2 * held_out, random)
    else:
        held_out = held_out_size(rhm.shape, int(task.P), task.held_out)
        tree = distinct_trees(rhm, int(task.P) + 2 * held_out, random)
    parts = {
        "train": slice(2 * held_out, None),
        "validation": slice(held_out),
        "test": slice(held_out, 2 * held_out),
    }
    return {name: (tree[0][part], tree[-1][part, 0]) for name, part in parts.items()}


def members(language: Language, task: Task, random: Random) -> Callable[[], Tokens]:
    """Return a function that draws one sentence of the Random Hierarchy Model."""
    return lambda: language.sample(task.longest, random)


def rhm_vocabulary(task: OnRhm) -> list[str]:
    """Return the names of a Random Hierarchy Model's tokens, which are their numbers."""
    return [str(token) for token in range(task.source.v)]
