"""Examples of the task `next_token` from a corpus."""

from pathlib import Path

import numpy as np

from syntaxlab.errors import InputError
from syntaxlab.numerics.rng import array_rng
from syntaxlab.sources.corpus import Corpus
from syntaxlab.sources.words import read_words
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.next_token.specs import CorpusNextToken
from syntaxlab.tasks.next_token.splits import unlabelled

_PARTS = 10  # of a text: eight to train on, then one each for validation and the test


def of_corpus(task: CorpusNextToken, root: Path) -> Dataset:
    """Windows of the text, which have no end. Held-out ones do not overlap, and come last."""
    path, size = root / task.source.path, task.longest
    if task.unit == "word":
        text, vocabulary = read_words(path, task.max_vocabulary)
    else:
        corpus = Corpus(path)
        text = np.concatenate([piece.astype(np.int16) for piece in corpus.pieces()])
        vocabulary = corpus.vocabulary
    if (tenth := len(text) // _PARTS) < size:
        raise InputError(f"{task.source.label} has under {_PARTS * size} {task.unit}s.")
    random, train = array_rng(task.sample_seed, "windows"), len(text) - 2 * tenth
    windows = train // size - 1  # in one pass, which begins at a place of its own
    passes = range(1 if task.once else -(-int(task.P) // windows))
    places = [size * random.permutation(windows) + random.integers(size) for _ in passes]
    starts = {"train": np.concatenate(places)[: int(task.P)]}
    for k, name in enumerate(["validation", "test"]):
        starts[name] = train + k * tenth + size * np.arange(min(task.held_out, tenth // size))
    splits = {name: unlabelled(text[at[:, None] + np.arange(size)]) for name, at in starts.items()}
    return Dataset(splits, vocabulary, outputs=len(vocabulary))
