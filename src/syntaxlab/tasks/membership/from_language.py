"""Examples of the task `membership` from a grammar or a program."""

from random import Random

from syntaxlab.grammar.language import Language
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.languages import language_of
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.membership.balanced import LEGAL, draw_balanced
from syntaxlab.tasks.membership.distribution import StringDistribution
from syntaxlab.tasks.membership.outputs import count_outputs
from syntaxlab.tasks.membership.positives import Positives
from syntaxlab.tasks.membership.specs import GrammarMembership


def members(language: Language, task: GrammarMembership, random: Random) -> Positives:
    """Return a callable that samples one legal string, distributed as in the training set."""
    return Positives(language, StringDistribution.of(task), random)


def build(task: GrammarMembership) -> Dataset:
    """Build training, validation and test sets of legal and illegal strings of the task's language.

    The sets are sampled independently, so they may share strings if the language is small.
    """
    language, distribution = language_of(task.source), StringDistribution.of(task)

    def split(name: str, count: int, curriculum: float = 0.0) -> Examples:
        random = scalar_rng(task.sample_seed, name)
        drawn = draw_balanced(
            language, distribution, count, random, curriculum, task.curriculum_power
        )
        strings, kinds = zip(*drawn, strict=True)
        return Examples.from_strings(strings, [kind == LEGAL for kind in kinds], kinds)

    splits = {
        "train": split("train", int(task.P), task.curriculum),
        "validation": split("validation", task.held_out),
        "test": split("test", task.held_out),
    }
    return Dataset(splits, language.tokens, count_outputs(task, len(language.tokens)))
