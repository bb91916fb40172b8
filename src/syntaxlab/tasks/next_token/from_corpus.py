"""Examples of the task `next_token` from a corpus."""

from pathlib import Path

import numpy as np

from syntaxlab.numerics.rng import array_rng
from syntaxlab.sources.corpus import Corpus
from syntaxlab.sources.word_order import NORMAL, reorder_corpus
from syntaxlab.sources.words import count_words, read_words
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.next_token.specs import CorpusNextToken
from syntaxlab.tasks.next_token.splits import unlabelled
from syntaxlab.tasks.next_token.windows import held_out_starts, training_tokens, window_starts


def of_corpus(task: CorpusNextToken, root: Path) -> Dataset:
    """Build a language-modelling data set from windows of a corpus that do not overlap.

    The `task.P` training windows are drawn without replacement, and a smaller training set is a
    prefix of a larger one. A window has no end-of-string token.
    """
    corpus = Corpus(root / task.source.path, drop_repeats=task.repeats == "drop")
    if task.unit == "word":
        for_training = training_tokens(count_words(corpus))
        text, vocabulary, unknown_words = read_words(corpus, for_training, task.max_vocabulary)
    else:
        text = np.concatenate([piece.astype(np.int16) for piece in corpus.pieces()])
        vocabulary, unknown_words = corpus.vocabulary, 0
    if task.word_order != NORMAL:
        cuts = held_out_starts(len(text))
        reorder_corpus(text, "".join(corpus.text()), task.word_order, task.unit == "word", cuts)
    starts = window_starts(len(text), task.longest)
    chosen = {
        "train": array_rng(task.sample_seed, "windows").permutation(starts["train"])[: int(task.P)],
        "validation": np.array(starts["validation"][: task.held_out]),
        "test": np.array(starts["test"][: task.held_out]),
    }
    places = np.arange(task.longest)
    splits = {name: unlabelled(text[at[:, None] + places]) for name, at in chosen.items()}
    return Dataset(splits, vocabulary, len(vocabulary), unknown_words)
