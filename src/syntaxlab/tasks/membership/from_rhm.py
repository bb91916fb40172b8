"""Examples of the task `membership` from a Random Hierarchy Model."""

import numpy as np

from syntaxlab.grammar.rhm import RHM
from syntaxlab.numerics.rng import array_rng
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.sources.languages import language_of
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.rhm_splits import rhm_splits, rhm_vocabulary
from syntaxlab.tasks.specs import OnRhm


def corrupt(rhm: RHM, sentences: np.ndarray, level: int, random: np.random.Generator) -> np.ndarray:
    """Return Random Hierarchy Model sentences [n, length], each with one random subtree resampled.

    `level` is the subtree's height, where 0 is a single token. The subtree's root symbol is
    resampled too, so most results are illegal, but some stay legal.
    """
    count, size = len(sentences), rhm.shape.s**level
    fresh = rhm.descend(level, random.integers(rhm.shape.v, size=(count, 1)), random)[0]
    changed = sentences.reshape(count, -1, size).copy()
    changed[np.arange(count), random.integers(changed.shape[1], size=count)] = fresh
    return changed.reshape(sentences.shape)


def membership(task: OnRhm) -> Dataset:
    """Build a data set of Random Hierarchy Model sentences labelled legal or illegal.

    Every second sentence is made illegal by resampling one subtree, whose height cycles through the
    levels of the tree. A sentence stays legal if 64 attempts all fail.
    """
    rhm, language, splits = rhm_of(task.source), language_of(task.source), {}
    for name, (sentences, _) in rhm_splits(task).items():
        random, strings = array_rng(task.sample_seed, "corrupt", name), sentences.copy()
        kinds = ["legal"] * len(strings)
        for row in range(1, len(strings), 2):
            level = row // 2 % rhm.shape.L
            candidates = corrupt(rhm, sentences[[row] * 64], level, random)
            illegal = next((s for s in candidates if not language.accepts(s)), None)
            if illegal is not None:
                strings[row], kinds[row] = illegal, f"level {level}"
        labels = [kind == "legal" for kind in kinds]
        splits[name] = Examples.from_strings(strings.tolist(), labels, kinds)
    return Dataset(splits, rhm_vocabulary(task), outputs=1)
