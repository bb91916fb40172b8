"""A text file as a sequence of words, for code that can also read it by characters."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from syntaxlab.sources.corpus import Corpus
from syntaxlab.sources.words import count_words, read_words


class WordCorpus:
    """A corpus whose tokens are words, with the attributes and methods of a `Corpus`.

    The vocabulary holds the commonest words of the whole text, so that the token correlations and
    every training set share it. All other words become the token `<unk>`.
    """

    def __init__(self, text: Corpus, max_vocabulary: int) -> None:
        self.size = count_words(text)
        words = read_words(text, self.size, max_vocabulary)
        self._tokens, self.vocabulary = words.tokens, words.vocabulary

    def pieces(self) -> Iterator[np.ndarray]:
        """Yield the text as indices into `vocabulary`, in a single piece."""
        yield self._tokens

    def windows(self, ends: np.ndarray, t: int) -> np.ndarray:
        """Return the windows [len(ends), t + 1] of words that end at the positions `ends`."""
        return np.asarray(self._tokens[ends[:, None] + np.arange(-t, 1)])


def read_corpus(
    path: Path, unit: str, max_vocabulary: int, drop_repeats: bool = False
) -> Corpus | WordCorpus:
    """Return a text file as a sequence of tokens, where `unit` is "character" or "word"."""
    text = Corpus(path, drop_repeats)
    return WordCorpus(text, max_vocabulary) if unit == "word" else text
