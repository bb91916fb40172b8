"""The `last_token` task for a general grammar: the last token of a member, from the t before it."""

import numpy as np

from syntaxlab.grammar.language import Language
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.languages import language_of, member_length
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.last_token.specs import GrammarLastToken


def sentences(language: Language, length: int, count: int, seed: int, purpose: str) -> np.ndarray:
    """[count, length], independently, at the nearest length that exists."""
    length, random = member_length(language, length), scalar_rng(seed, purpose)
    return np.array([language.sample(length, random) for _ in range(count)], np.int32)


def last_token(task: GrammarLastToken) -> Dataset:
    language, splits = language_of(task.source), {}
    for name, count in (
        ("train", int(task.P)),
        ("validation", task.held_out),
        ("test", task.held_out),
    ):
        strings = sentences(language, task.sentence_length, count, task.sample_seed, name)
        splits[name] = Examples.from_matrix(strings[:, -task.longest - 1 : -1], strings[:, -1])
    return Dataset(splits, language.tokens, outputs=len(language.tokens))
