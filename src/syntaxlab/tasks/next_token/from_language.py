"""Examples of the task `next_token` from a grammar or a program."""

from random import Random

from syntaxlab.grammar.language import Language
from syntaxlab.grammar.withholding import Withholding, withheld
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.languages import language_of
from syntaxlab.spec.abilities import CHART
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.next_token.sampler import Sentences
from syntaxlab.tasks.next_token.specs import LanguageModelling, NextToken
from syntaxlab.tasks.next_token.splits import split_sizes


def members(language: Language, task: NextToken, random: Random) -> Sentences:
    """Return the sampler of the task's strings, which also knows their exact distribution."""
    return Sentences(
        withheld(language, Withholding.of(task)), task.longest, task.even_lengths, random
    )


def exact_sampler(task: LanguageModelling) -> Sentences | None:
    """Return the sampler of the task's strings, or None if their distribution is not known."""
    if not isinstance(task, NextToken) or CHART not in task.source.offers:
        return None
    sampler = members(language_of(task.source), task, Random())
    return sampler if sampler.has_truth else None


def of_language(task: NextToken) -> Dataset:
    """Return three independent samples of the language, which may share strings.

    A model has an output for each token, and one more for the end of the string.
    """
    language, splits = language_of(task.source), {}
    for name, count in split_sizes(task).items():
        draw = members(language, task, scalar_rng(task.sample_seed, name))
        splits[name] = Examples.from_strings([draw() for _ in range(count)], [0] * count)
    return Dataset(splits, language.tokens, outputs=len(language.tokens) + 1)
