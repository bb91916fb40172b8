"""Examples of the task `next_token` from a grammar or a program."""

from random import Random

from syntaxlab.grammar.language import Language
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.languages import language_of
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.next_token.sampler import Sentences
from syntaxlab.tasks.next_token.specs import NextToken
from syntaxlab.tasks.next_token.splits import split_sizes


def members(language: Language, task: NextToken, random: Random) -> Sentences:
    """Return the sampler of the task's strings, which also knows their exact distribution."""
    return Sentences(language, task.longest, task.even_lengths, random)


def of_language(task: NextToken) -> Dataset:
    """Return three independent samples of the language, which may share strings.

    A model has an output for each token, and one more for the end of the string.
    """
    language, splits = language_of(task.source), {}
    for name, count in split_sizes(task).items():
        draw = members(language, task, scalar_rng(task.sample_seed, name))
        splits[name] = Examples.from_strings([draw() for _ in range(count)], [0] * count)
    return Dataset(splits, language.tokens, outputs=len(language.tokens) + 1)
