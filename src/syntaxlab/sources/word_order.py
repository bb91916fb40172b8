"""Counterfactual word orders, after Kallini et al. 2024: reversal and two kinds of shuffle.

Each order is one fixed permutation for each length of sentence. It does not depend on a run's seed,
so every run, split and test set of a study is in the same language.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from syntaxlab.errors import InputError
from syntaxlab.numerics.rng import scalar_rng

NORMAL, REVERSED, SHUFFLED = "normal", "reversed", "shuffled"
_WITHIN = re.compile(r"shuffled_within_([2-9]|[1-9]\d{1,3})")
#: A corpus's sentence ends with its line, or at a space after a mark such as a full stop.
_SENTENCE_END = re.compile(r"""\n|[.!?…।؟]["'”’»)\]]{0,3}\s|\Z""")
_WORD = re.compile(r"(\S+)")
LONGEST_SENTENCE = 1000  # in words. A longer stretch of a corpus is taken to lack sentence ends.
Word = TypeVar("Word")


def checked_order(order: str) -> str:
    """Return `order` if it is a valid value of the setting `word_order`, such as "reversed".

    Otherwise raise an `InputError` that lists the valid values.
    """
    if order not in (NORMAL, REVERSED, SHUFFLED) and not _WITHIN.fullmatch(order):
        raise InputError(
            "normal, reversed, shuffled, or shuffled_within_N for windows of N words, where N is "
            "at least 2"
        )
    return order


@functools.lru_cache(maxsize=4096)
def _permutation(order: str, length: int) -> tuple[int, ...]:
    """Return, for each place in a reordered sentence, the place that its word came from."""
    places = list(range(length))
    if within := _WITHIN.fullmatch(order):
        size = int(within[1])
        windows = (places[start : start + size] for start in range(0, length, size))
        return tuple(place for window in windows for place in reordered(window, SHUFFLED))
    if order == SHUFFLED:
        random = scalar_rng(0, "word order", length)
        while length > 1 and any(k == place for k, place in enumerate(places)):  # every word moves
            random.shuffle(places)
    return tuple(places[::-1] if order == REVERSED else places)


def reordered(sentence: Sequence[Word], order: str) -> tuple[Word, ...]:
    """Return a sentence's words rearranged as `order` says, such as "reversed" or "shuffled"."""
    if order == NORMAL:
        return tuple(sentence)
    return tuple(sentence[place] for place in _permutation(order, len(sentence)))


def sentences_in(text: str) -> Iterator[str]:
    """Yield the whole of a running text in sentences. A line end also ends a sentence."""
    start = 0
    for end in _SENTENCE_END.finditer(text):
        yield text[start : end.end()]
        start = end.end()


def has_sentences(text: str) -> bool:
    """Return whether most of a text lies in sentences of several words, which can be reordered."""
    sizes = (len(s) for s in sentences_in(text) if 1 < len(s.split()) <= LONGEST_SENTENCE)
    return 2 * sum(sizes) > len(text)


def _character_places(sentence: str, order: str) -> list[int]:
    """Return the original index of each character of the sentence after its words are reordered.

    `order` names the rearrangement, such as "reversed". The spaces between words do not move.
    """
    ends = np.cumsum([0, *map(len, _WORD.split(sentence))]).tolist()
    parts = [range(*pair) for pair in pairwise(ends)]  # spaces and words by turns
    parts[1::2] = reordered(parts[1::2], order)
    return [place for part in parts for place in part]


def reorder_corpus(
    tokens: np.ndarray, text: str, order: str, by_word: bool, cuts: Sequence[int]
) -> None:
    """Rearrange the words of each sentence in `tokens` in place, by an `order` such as "reversed".

    `tokens` encodes the words of `text` if `by_word`, and otherwise its characters. No token moves
    across one of the `cuts`, the offsets at which the data splits begin.
    """
    start = 0
    for sentence in sentences_in(text):
        end = start + len(sentence.split() if by_word else sentence)
        for a, b in pairwise([start, *(cut for cut in cuts if start < cut < end), end]):
            if by_word:
                places = list(_permutation(order, b - a))
            else:
                places = _character_places(sentence[a - start : b - start], order)
            tokens[a:b] = tokens[a:b][places]
        start = end
