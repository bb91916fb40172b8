"""A corpus as a sequence of words, which are whatever spaces and line ends separate."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from syntaxlab.grammar.cfg import UNKNOWN
from syntaxlab.sources.corpus import Corpus


class Vocabulary:
    """The words that a model knows, each with an index.

    `unknown_words` counts the other distinct words of the corpus, which all become `<unk>`.
    """

    def __init__(self, words: list[str], unknown_words: int) -> None:
        self.words, self.unknown_words = words, unknown_words
        self._numbers = {word: number for number, word in enumerate(words)}

    def encode(self, words: Iterable[str]) -> list[int]:
        """Return each word's index in the vocabulary, or else the index of `<unk>`."""
        numbers = self._numbers
        return [numbers[word if word in numbers else UNKNOWN] for word in words]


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


def choose_vocabulary(counts: Counter[str], distinct: set[str], most: int) -> Vocabulary:
    """Return a vocabulary of the commonest training words, with `<unk>` for any other words.

    It has at most `most` entries, including `<unk>`. `counts` gives each word's frequency in
    training, and `distinct` holds the words of all splits. A word that occurs only once in training
    also becomes `<unk>`, so that a model learns how often to expect a new word.
    """
    known = [word for word, count in counts.most_common() if count > 1 and word != UNKNOWN]
    needs_unknown = len(distinct) > min(len(known), most)
    known = known[: most - needs_unknown]
    words = sorted([*known, UNKNOWN] if needs_unknown else known)
    return Vocabulary(words, len(distinct) - len(known))


def read_words(corpus: Corpus, training_words: int, max_vocabulary: int) -> Words:
    """Return a corpus as words, with a vocabulary taken from its first `training_words` words."""
    words = chain.from_iterable(_word_lists(corpus))
    counts = Counter(islice(words, training_words))
    vocabulary = choose_vocabulary(counts, {*counts, *words}, max_vocabulary)
    parts = [np.array(vocabulary.encode(part), np.int16) for part in _word_lists(corpus)]
    return Words(np.concatenate(parts), vocabulary.words, vocabulary.unknown_words)
