"""Examples of the task `next_token` from a grammar or a program."""

from random import Random

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.mirror import mirrored, mirrored_limits
from syntaxlab.grammar.withholding import Withholding, withheld
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.word_order import NORMAL, REVERSED, reordered
from syntaxlab.spec.abilities import CHART, SAMPLE
from syntaxlab.spec.base import Task
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.next_token.sampler import Sentences
from syntaxlab.tasks.next_token.specs import NextToken
from syntaxlab.tasks.next_token.splits import split_sizes


def word_order_of(task: Task) -> str:
    """Return a task's `word_order`, which is normal for a task that has no such setting."""
    return getattr(task, "word_order", NORMAL)


def _sampler(language: Language, limits: Withholding, task: NextToken, random: Random) -> Sentences:
    return Sentences(withheld(language, limits), task.longest, task.even_lengths, random)


def members(language: Language, task: NextToken, random: Random) -> Sentences:
    """Return a sampler of strings like the task's. `language` is that of the task's source.

    Raise `NotApplicable` if no grammar or program describes those strings, as after a shuffle.
    """
    limits = Withholding.of(task)
    if word_order_of(task) == NORMAL:
        return _sampler(language, limits, task, random)
    if not (reversal := ordered_language(task)):
        raise NotApplicable("no grammar describes strings in this word order")
    return _sampler(reversal, mirrored_limits(limits), task, random)


def ordered_language(task: Task) -> Language | None:
    """Return the task's whole language in its word order, or None if no such language is known."""
    order, offers = word_order_of(task), task.source.offers
    if order == REVERSED and CHART in offers:
        return mirrored(language_of(task.source))
    return language_of(task.source) if order == NORMAL and {CHART, SAMPLE} & offers else None


def exact_sampler(task: Task) -> Sentences | None:
    """Return the sampler of the task's strings, or None if their distribution is not known."""
    if not (isinstance(task, NextToken) and CHART in task.source.offers and ordered_language(task)):
        return None
    sampler = members(language_of(task.source), task, Random())
    return sampler if sampler.has_truth else None


def of_language(task: NextToken) -> Dataset:
    """Return three independent samples of the language, which may share strings.

    Every word order gets the same sentences. A model has an output for each token, and one more
    for the end of the string.
    """
    language, splits = language_of(task.source), {}
    for name, count in split_sizes(task).items():
        draw = _sampler(language, Withholding.of(task), task, scalar_rng(task.sample_seed, name))
        strings = [reordered(draw(), word_order_of(task)) for _ in range(count)]
        splits[name] = Examples.from_strings(strings, [0] * count)
    return Dataset(splits, language.tokens, outputs=len(language.tokens) + 1)
