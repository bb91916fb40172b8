"""The `last_token`, `root` and `membership` tasks for the Random Hierarchy Model."""

from collections.abc import Iterator

import numpy as np

from syntaxlab.data.examples import Dataset, Examples
from syntaxlab.data.sources import Source, language_of, rhm_of
from syntaxlab.errors import InputError
from syntaxlab.grammar.rhm import RHM, Shape
from syntaxlab.streams import array_stream

_CHUNK = 1 << 16


def held_out_size(shape: Shape, P: int, held_out: int) -> int:
    """The size of the validation and the test set: `held_out`, or half of what P leaves."""
    if shape.sentences < P + 2:
        raise InputError(
            f"P = {P} is too large: the grammar has {shape.sentences} sentences, "
            "and two must be held out."
        )
    return min(held_out, (shape.sentences - P) // 2)


def in_chunks(rhm: RHM, count: int, random: np.random.Generator) -> Iterator[list[np.ndarray]]:
    """Random trees, with replacement, a few at a time."""
    for done in range(0, count, _CHUNK):
        yield rhm.sample(min(_CHUNK, count - done), random)


def distinct_trees(rhm: RHM, count: int, random: np.random.Generator) -> list[np.ndarray]:
    """Uniformly, without replacement. Entry l holds the symbols of level l."""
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


def _splits(
    source: Source, P: int, held_out: int, seed: int
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Sentences and roots: disjoint sets, or independent draws where rules are Zipfian."""
    rhm, random = rhm_of(source), array_stream(seed, "sentences")
    if source["zipf"]:
        tree = rhm.sample(P + 2 * held_out, random)
    else:
        held_out = held_out_size(rhm.shape, P, held_out)
        tree = distinct_trees(rhm, P + 2 * held_out, random)
    parts = {
        "train": slice(2 * held_out, None),
        "validation": slice(held_out),
        "test": slice(held_out, 2 * held_out),
    }
    return {name: (tree[0][part], tree[-1][part, 0]) for name, part in parts.items()}


def _vocabulary(source: Source) -> list[str]:
    return [str(token) for token in range(source["v"])]


def last_token(source: Source, P: int, held_out: int, sample_seed: int, t: int) -> Dataset:
    splits = {
        name: Examples.from_matrix(sentences[:, -t - 1 : -1], sentences[:, -1])
        for name, (sentences, _) in _splits(source, P, held_out, sample_seed).items()
    }
    return Dataset(splits, _vocabulary(source), outputs=source["v"])


def root(source: Source, P: int, held_out: int, sample_seed: int) -> Dataset:
    splits = {
        name: Examples.from_matrix(*part)
        for name, part in _splits(source, P, held_out, sample_seed).items()
    }
    return Dataset(splits, _vocabulary(source), outputs=source["n_c"] or source["v"])


def corrupt(rhm: RHM, sentences: np.ndarray, level: int, random: np.random.Generator) -> np.ndarray:
    """Each with one subtree of that level drawn afresh, root and all. Some stay legal."""
    count, size = len(sentences), rhm.shape.s**level
    fresh = rhm.descend(level, random.integers(rhm.shape.v, size=(count, 1)), random)[0]
    changed = sentences.reshape(count, -1, size).copy()
    changed[np.arange(count), random.integers(changed.shape[1], size=count)] = fresh
    return changed.reshape(sentences.shape)


def membership(source: Source, P: int, held_out: int, sample_seed: int) -> Dataset:
    """Every other sentence is corrupted, at each level in turn, until the chart rejects it."""
    rhm, language, splits = rhm_of(source), language_of(source), {}
    for name, (sentences, _) in _splits(source, P, held_out, sample_seed).items():
        random, strings = array_stream(sample_seed, "corrupt", name), sentences.copy()
        kinds = ["legal"] * len(strings)
        for row in range(1, len(strings), 2):
            level = row // 2 % rhm.shape.L
            candidates = corrupt(rhm, sentences[[row] * 64], level, random)
            illegal = next((s for s in candidates if not language.accepts(s)), None)
            if illegal is not None:
                strings[row], kinds[row] = illegal, f"level {level}"
        labels = [kind == "legal" for kind in kinds]
        splits[name] = Examples.from_strings(strings.tolist(), labels, kinds)
    return Dataset(splits, _vocabulary(source), outputs=1)
