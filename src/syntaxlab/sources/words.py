"""A text as a sequence of words: whatever spaces and line ends separate."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from syntaxlab.readers.textfile import stream_text

UNKNOWN = "<unk>"


def _pieces(path: Path) -> Iterator[list[str]]:
    unfinished = ""
    for piece in stream_text(path):
        words = (unfinished + piece).split()
        unfinished = "" if piece[-1].isspace() else words.pop()
        yield words
    yield unfinished.split()


def read_words(path: Path, most: int) -> tuple[np.ndarray, list[str]]:
    """The text as numbers, and their words. All but the commonest are `UNKNOWN`."""
    counts: Counter[str] = Counter()
    for words in _pieces(path):
        counts.update(words)
    if len(counts) > most:
        counts[UNKNOWN] = counts.total()
    numbers = {word: n for n, word in enumerate(sorted(dict(counts.most_common(most))))}
    unknown = numbers.get(UNKNOWN, 0)
    parts = (
        np.array([numbers.get(w, unknown) for w in words], np.int16) for words in _pieces(path)
    )
    return np.concatenate(list(parts)), list(numbers)
