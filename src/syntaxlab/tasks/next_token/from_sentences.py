"""Examples of the task `next_token` from a user's sentences."""

import math
from collections import Counter
from pathlib import Path

from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.stored_sentences import stored_sentences
from syntaxlab.sources.word_order import reordered
from syntaxlab.sources.words import choose_vocabulary
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.next_token.specs import SentenceNextToken


def of_sentences(task: SentenceNextToken, root: Path) -> Dataset:
    """Build a language-modelling data set from a user's file of sentences, keeping its splits.

    The `task.P` training sentences are drawn without replacement, and a smaller training set is a
    prefix of a larger one. The vocabulary comes from the whole training split, so that losses are
    comparable across training set sizes. Validation and test sentences keep the file's order. A
    model also predicts each sentence's end.
    """
    sentences = stored_sentences(task.source, root)
    counts = Counter(word for s in sentences if s.split == "train" for word in s.tokens)
    distinct = {word for sentence in sentences for word in sentence.tokens}
    vocabulary, splits = choose_vocabulary(counts, distinct, task.max_vocabulary), {}
    for name in "train", "validation", "test":
        limit = math.inf if name == "test" else task.max_length or math.inf
        part = [s.tokens for s in sentences if s.split == name and len(s.tokens) <= limit]
        if name == "train":
            scalar_rng(task.sample_seed, "train").shuffle(part)
            part = part[: int(task.P)]
        strings = [vocabulary.encode(reordered(words, task.word_order)) for words in part]
        splits[name] = Examples.from_strings(strings, [0] * len(strings))
    return Dataset(splits, vocabulary.words, len(vocabulary.words) + 1, vocabulary.unknown_words)
