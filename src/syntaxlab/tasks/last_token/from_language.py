"""Examples of the task `last_token` from a grammar or a program."""

import numpy as np

from syntaxlab.grammar.language import Language
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.languages import language_of, member_length
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.last_token.specs import GrammarLastToken


def sentences(language: Language, length: int, count: int, seed: int, purpose: str) -> np.ndarray:
    """Sample `count` strings of the language, all of one length, as token ids [count, n].

    n is `length`, or the nearest length at which the language has strings. `purpose` is a label,
    such as "train", that selects an independent random stream for the same seed.
    """
    length, random = member_length(language, length), scalar_rng(seed, purpose)
    return np.array([language.sample(length, random) for _ in range(count)], np.int32)


def last_token(task: GrammarLastToken) -> Dataset:
    """Build a data set for predicting the last token of sentences sampled from a language.

    Each input is the `task.t` tokens before the last token, and its label is that token.
    """
    language, splits = language_of(task.source), {}
    for name, count in (
        ("train", int(task.P)),
        ("validation", task.held_out),
        ("test", task.held_out),
    ):
        strings = sentences(language, task.sentence_length, count, task.sample_seed, name)
        splits[name] = Examples.from_matrix(strings[:, -task.longest - 1 : -1], strings[:, -1])
    return Dataset(splits, language.tokens, outputs=len(language.tokens))
