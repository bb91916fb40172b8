"""The `last_token` task for a general grammar: the last token of a member, from the t before it."""

import numpy as np

from syntaxlab.data.examples import Dataset, Examples
from syntaxlab.data.sources import Source, language_of
from syntaxlab.errors import InputError
from syntaxlab.grammar.language import Language
from syntaxlab.streams import scalar_stream


def member_length(language: Language, length: int) -> int:
    if (found := language.nearest_length(length)) is None:
        raise InputError(
            f"the language has no string of about {length} tokens. Set sentence_length."
        )
    return found


def members(
    source: Source, sentence_length: int, count: int, seed: int, purpose: str
) -> np.ndarray:
    """[count, length], independently, at the nearest length that exists."""
    language, random = language_of(source), scalar_stream(seed, purpose)
    length = member_length(language, sentence_length)
    return np.array([language.sample(length, random) for _ in range(count)], np.int32)


def last_token(
    source: Source, P: int, held_out: int, sample_seed: int, t: int, sentence_length: int
) -> Dataset:
    splits = {}
    for name, count in {"train": P, "validation": held_out, "test": held_out}.items():
        strings = members(source, sentence_length, count, sample_seed, name)
        splits[name] = Examples.from_matrix(strings[:, -t - 1 : -1], strings[:, -1])
    tokens = language_of(source).grammar.tokens
    return Dataset(splits, tokens, outputs=len(tokens))
