"""Examples of the task `last_token` from a corpus."""

from pathlib import Path

import numpy as np

from syntaxlab.sources.corpus import Corpus
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.last_token.positions import count_targets, draw_targets
from syntaxlab.tasks.last_token.specs import CorpusLastToken


def last_token(task: CorpusLastToken, root: Path) -> Dataset:
    """Build a data set of windows of a corpus, each labelled with the character that follows it.

    A window has `task.t` characters. `root` is the results folder, which holds the corpus's copy.
    """
    corpus = Corpus(root / task.source.path, drop_repeats=task.repeats == "drop")
    held_out = min(task.held_out, count_targets(corpus.size, "test"))
    counts = {"train": int(task.P), "validation": held_out, "test": held_out}
    ends = [draw_targets(corpus.size, name, n, task.sample_seed) for name, n in counts.items()]
    windows = corpus.windows(np.concatenate(ends), task.longest)
    splits = {
        name: Examples.from_matrix(part[:, :-1], part[:, -1])
        for name, part in zip(counts, np.split(windows, [int(task.P), -held_out]), strict=True)
    }
    return Dataset(splits, corpus.vocabulary, outputs=len(corpus.vocabulary))
