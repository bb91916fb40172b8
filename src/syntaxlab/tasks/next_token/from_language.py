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
    """Return the task's word order, such as "reversed", or "normal" if it has no such setting."""
    return getattr(task, "word_order", NORMAL)


def _sampler(language: Language, limits: Withholding, task: NextToken, random: Random) -> Sentences:
    return Sentences(withheld(language, limits), task.longest, task.even_lengths, random)


def members(language: Language, task: NextToken, random: Random) -> Sentences:
    """Return a sampler of strings with the same distribution as the task's training strings.

    `language` is the task's language in normal word order. Raise `NotApplicable` if the task
    reorders words in a way that no known grammar describes, such as by shuffling them.
    """
    limits = Withholding.of(task)
    if word_order_of(task) == NORMAL:
        return _sampler(language, limits, task, random)
    if not (reversal := ordered_language(task)):
        raise NotApplicable("no grammar describes strings in this word order")
    return _sampler(reversal, mirrored_limits(limits), task, random)


def ordered_language(task: Task) -> Language | None:
    """Return the task's language, with its strings reversed if the task reverses word order.

    This is the full language, even if the task keeps some grammar rules or nesting depths out of
    its training data. Return None if no such language is known, as for a corpus or for shuffled
    words.
    """
    order, offers = word_order_of(task), task.source.offers
    if order == REVERSED and CHART in offers:
        return mirrored(language_of(task.source))
    return language_of(task.source) if order == NORMAL and {CHART, SAMPLE} & offers else None


def exact_sampler(task: Task) -> Sentences | None:
    """Return a sampler of the task's strings that also gives exact next-token probabilities.

    Return None if those probabilities cannot be computed.
    """
    if not (isinstance(task, NextToken) and CHART in task.source.offers and ordered_language(task)):
        return None
    sampler = members(language_of(task.source), task, Random())
    return sampler if sampler.has_truth else None


def of_language(task: NextToken) -> Dataset:
    """Build a language-modelling data set by sampling strings from the task's language.

    The training, validation and test sets are independent, so they may share strings. Words are
    reordered after sampling, so tasks that differ only in word order get the same sentences. A
    model needs an output for each token, and one more for the end of the string.
    """
    language, splits = language_of(task.source), {}
    for name, count in split_sizes(task).items():
        draw = _sampler(language, Withholding.of(task), task, scalar_rng(task.sample_seed, name))
        strings = [reordered(draw(), word_order_of(task)) for _ in range(count)]
        splits[name] = Examples.from_strings(strings, [0] * count)
    return Dataset(splits, language.tokens, outputs=len(language.tokens) + 1)
