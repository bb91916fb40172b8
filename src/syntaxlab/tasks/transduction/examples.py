"""Pairs as examples: each is the input, any pauses for computation, the blank and the output.

An example's label is the length of its input. The pause and the blank are the last two tokens of
the vocabulary. A model has a logit for each token and, as a language model does, one more for the
end of the output.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from syntaxlab.grammar.cfg import UNKNOWN
from syntaxlab.sources.string_pairs import StringPair
from syntaxlab.tasks.examples import Dataset, Examples

#: No token of a source can be the same as one of these, since none holds a space.
PAUSE, BLANK = "<pause token>", "<blank token>"


def encoded(pairs: Iterable[StringPair], vocabulary: Sequence[str], pauses: int = 0) -> Examples:
    """Return the pairs as examples, with this many `pauses` for each token of the input.

    A token outside the vocabulary becomes `<unk>`.
    """
    numbers = {token: number for number, token in enumerate(vocabulary)}
    strings, input_lengths = [], []
    for tokens, output, _ in pairs:
        words = *tokens, *[PAUSE] * (pauses * len(tokens)), BLANK, *output
        strings.append([numbers[word if word in numbers else UNKNOWN] for word in words])
        input_lengths.append(len(tokens))
    return Examples.from_strings(strings, input_lengths)


def dataset(
    splits: Mapping[str, Iterable[StringPair]], tokens: Iterable[str], pauses: int = 0
) -> Dataset:
    vocabulary = [*tokens, PAUSE, BLANK]
    examples = {name: encoded(pairs, vocabulary, pauses) for name, pairs in splits.items()}
    return Dataset(examples, vocabulary, len(vocabulary) + 1)


def pairs_in(data: Dataset, split: str) -> list[StringPair]:
    """Return the pairs of one split, with their tokens spelled out."""
    examples = data.splits[split]
    strings = (tuple(data.vocabulary[number] for number in each) for each in examples.strings())
    return [
        StringPair(words[:length], words[words.index(BLANK) + 1 :], split)
        for words, length in zip(strings, examples.labels, strict=True)
    ]


def _inputs(examples: Examples, vocabulary: Sequence[str]) -> Examples:
    """Return each example up to its first pause or blank. One of pre-training may have neither."""
    marks = np.concatenate([[0], np.cumsum(examples.flat >= vocabulary.index(PAUSE))])
    is_input = marks[1:] == marks[examples.offsets[:-1]].repeat(np.diff(examples.offsets))
    offsets = np.concatenate([[0], is_input.cumsum()])[examples.offsets]
    return Examples(examples.flat[is_input], offsets, examples.labels)


def seen_inputs(examples: Examples, trained_on: Examples, vocabulary: Sequence[str]) -> np.ndarray:
    """Return a mask [n] of the examples whose input occurs in `trained_on`, with any output."""
    return _inputs(examples, vocabulary).occur_in(_inputs(trained_on, vocabulary))


def commonest_output_token(data: Dataset) -> str:
    """Return the token that occurs most often in the outputs of the training examples."""
    train, size = data.splits["train"], len(data.vocabulary)
    counts = np.bincount(train.flat, minlength=size)
    counts -= np.bincount(_inputs(train, data.vocabulary).flat, minlength=size)
    return data.vocabulary[int(counts[:-2].argmax())]
