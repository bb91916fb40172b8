"""The `last_token` task for a corpus: a character, from the t before it."""

from pathlib import Path

import numpy as np

from syntaxlab.sources.corpus import Corpus, room, targets
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.last_token.specs import CorpusLastToken


def last_token(task: CorpusLastToken, root: Path) -> Dataset:
    corpus = Corpus(root / task.source.path)
    held_out = min(task.held_out, room(corpus.size, "test"))
    counts = {"train": int(task.P), "validation": held_out, "test": held_out}
    ends = [targets(corpus.size, name, count, task.sample_seed) for name, count in counts.items()]
    windows = corpus.windows(np.concatenate(ends), task.longest)
    splits = {
        name: Examples.from_matrix(part[:, :-1], part[:, -1])
        for name, part in zip(counts, np.split(windows, [int(task.P), -held_out]), strict=True)
    }
    return Dataset(splits, corpus.vocabulary, outputs=len(corpus.vocabulary))
