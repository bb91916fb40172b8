"""Examples of the task `last_token` from a corpus."""

from pathlib import Path

import numpy as np

from syntaxlab.sources.word_corpus import read_corpus
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.last_token.positions import count_targets, draw_targets
from syntaxlab.tasks.last_token.specs import CorpusLastToken


def last_token(task: CorpusLastToken, root: Path) -> Dataset:
    """Build a data set of windows of a corpus, each labelled with the token that follows it.

    A window has `task.t` tokens. `root` is the results folder, which holds the corpus's copy.
    """
    path, drop_repeats = root / task.source.path, task.repeats == "drop"
    corpus = read_corpus(path, task.unit, task.max_vocabulary, drop_repeats)
    held_out = min(task.held_out, count_targets(corpus.size, "test"))
    counts = {"train": int(task.P), "validation": held_out, "test": held_out}
    ends = [draw_targets(corpus.size, name, n, task.sample_seed) for name, n in counts.items()]
    windows = corpus.windows(np.concatenate(ends), task.longest)
    splits = {
        name: Examples.from_matrix(part[:, :-1], part[:, -1])
        for name, part in zip(counts, np.split(windows, [int(task.P), -held_out]), strict=True)
    }
    return Dataset(splits, corpus.vocabulary, outputs=len(corpus.vocabulary))
