"""The Random Hierarchy Model as a source."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from syntaxlab.errors import InputError
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.rhm import RHM, Shape, draw_rhm

_CHUNK = 1 << 16


class RhmSettings(Protocol):
    """The settings that define one Random Hierarchy Model, a random grammar of fixed depth.

    It has `L` levels with `v` symbols on each, and `n_c` root symbols. A symbol has `m` rules, each
    with `s` children. `zipf` is the exponent of a Zipf law on the rules of level `zipf_level`. The
    rules are drawn from the seed `grammar_seed`.
    """

    L: int
    s: int
    v: int
    m: int
    n_c: int | None
    zipf: float
    zipf_level: int
    grammar_seed: int


def shape_of(source: RhmSettings) -> Shape:
    return Shape(source.L, source.s, source.v, source.m, source.n_c)


def rhm_of(source: RhmSettings) -> RHM:
    """Return the Random Hierarchy Model whose rules are drawn from `grammar_seed`."""
    return draw_rhm(shape_of(source), source.grammar_seed, source.zipf, source.zipf_level)


def language(source: RhmSettings) -> Language:
    """Return the Random Hierarchy Model as the language of a context-free grammar."""
    return Language(rhm_of(source).to_grammar())


def held_out_size(shape: Shape, P: int, held_out: int) -> int:
    """Return the size of the validation set, and so of the test set, for a Random Hierarchy Model.

    The size is `held_out` if the grammar has enough sentences. Otherwise it is half of those that
    remain after P are taken for training. `shape` gives the grammar's total number of sentences.
    Raise `InputError` if fewer than two remain.
    """
    if shape.sentences < P + 2:
        raise InputError(
            f"P = {P} is too large: the grammar has {shape.sentences} sentences, "
            "and two must be held out."
        )
    return min(held_out, (shape.sentences - P) // 2)


def in_chunks(rhm: RHM, count: int, random: np.random.Generator) -> Iterator[list[np.ndarray]]:
    """Yield `count` random trees, drawn with replacement, in batches that fit in memory."""
    for done in range(0, count, _CHUNK):
        yield rhm.sample(min(_CHUNK, count - done), random)


def distinct_trees(rhm: RHM, count: int, random: np.random.Generator) -> list[np.ndarray]:
    """Draw `count` derivation trees uniformly without replacement, as one array for each level.

    The first array holds the sentences, with the shape [count, length]. Each later array holds the
    symbols one level nearer the root.
    """
    if rhm.shape.sentences <= 64 * count:
        numbers = random.choice(rhm.shape.sentences, count, replace=False)
        parts = [rhm.numbered(part) for part in np.split(numbers, range(_CHUNK, count, _CHUNK))]
        return [np.concatenate(level) for level in zip(*parts, strict=True)]
    # Repeats are rare here, and sentences may outnumber any integer type.
    tree = rhm.sample(0, random)
    while missing := count - len(tree[0]):
        parts = list(in_chunks(rhm, missing, random))
        tree = [np.concatenate(level) for level in zip(tree, *parts, strict=True)]
        keys = tree[0].view(f"V{tree[0].strides[0]}").ravel()
        first = np.sort(np.unique(keys, return_index=True)[1])
        tree = [level[first] for level in tree]
    return tree
