"""A corpus as a sequence of words, which are whatever spaces and line ends separate."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from syntaxlab.sources.corpus import Corpus

UNKNOWN = "<unk>"


class Words(NamedTuple):
    """A text whose tokens are words."""

    tokens: np.ndarray  # indices into `vocabulary`
    vocabulary: list[str]
    unknown_words: int  # how many distinct words of the text `<unk>` stands for


def _word_lists(corpus: Corpus) -> Iterator[list[str]]:
    """Yield the corpus's words in consecutive lists."""
    unfinished = ""
    for piece in corpus.text():
        words = (unfinished + piece).split()
        unfinished = "" if piece[-1].isspace() else words.pop()
        yield words
    yield unfinished.split()


def count_words(corpus: Corpus) -> int:
    return sum(map(len, _word_lists(corpus)))


def read_words(corpus: Corpus, training_words: int, max_vocabulary: int) -> Words:
    """Return a corpus as words, with a vocabulary taken from its first `training_words` words.

    The vocabulary has the commonest of them, and `<unk>` for any other word. A word that occurs
    there only once is unknown too, so that a model learns how often to expect a new word.
    """
    words = chain.from_iterable(_word_lists(corpus))
    counts = Counter(islice(words, training_words))
    distinct = {*counts, *words}
    known = [word for word, count in counts.most_common() if count > 1 and word != UNKNOWN]
    needs_unknown = len(distinct) > min(len(known), max_vocabulary)
    known = known[: max_vocabulary - needs_unknown]
    vocabulary = sorted([*known, UNKNOWN] if needs_unknown else known)
    numbers = {word: number for number, word in enumerate(vocabulary)}
    unknown = numbers.get(UNKNOWN)
    parts = [
        np.array([numbers.get(w, unknown) for w in ws], np.int16) for ws in _word_lists(corpus)
    ]
    return Words(np.concatenate(parts), vocabulary, len(distinct) - len(known))
