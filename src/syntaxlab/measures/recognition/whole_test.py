"""Verdicts on one whole test set, the same for every model and seed, as in FLaRe."""

import functools

import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.measures.recognition.specs import DrawnTest, GivenTest
from syntaxlab.measures.recognition.verdicts import draw_tests, verdict_table
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.surface import SeenSurface, surface_of
from syntaxlab.tasks.membership.balanced import LEGAL, Drawn
from syntaxlab.training.run import Run


@functools.lru_cache(maxsize=8)
def _draw(language: Language, spec: DrawnTest) -> list[Drawn]:
    """Draw a test set of legal and illegal strings with up to `spec.up_to` tokens.

    For the legal strings, every length that occurs in the language is equally likely.
    """
    random = scalar_rng(0, "whole test")
    if not (lengths := list(filter(language.has_length, range(spec.up_to + 1)))):
        raise NotApplicable(f"the language has no string of up to {spec.up_to} tokens")

    def member() -> Tokens:
        return language.sample(random.choice(lengths), random)

    return draw_tests(language, member, spec.negatives, range(spec.strings), random, spec.up_to)


def drawn(run: Run, spec: DrawnTest) -> pa.Table:
    """Generate a test set of many lengths, and return whether the model accepts each string.

    The test set does not depend on the model's seed.
    """
    language = run.language
    return verdict_table(run, _draw(language, spec), surface_of(language), language.has_length)


def given(run: Run, spec: GivenTest) -> pa.Table:
    """Return whether the model accepts each string in the test split of a user's labelled data.

    The table also has the answers of length, token-count and bigram baselines, which are fitted on
    the legal training strings. The length baseline accepts anything longer than all of training.
    """
    train, test = (run.data.splits[name] for name in ("train", "test"))
    members = [s for s, label in zip(train.strings(), train.labels, strict=True) if label]
    if not members:
        raise NotApplicable("no training string is legal")
    lengths, longest = set(map(len, members)), max(map(len, train.strings()))
    tests = [
        (s, LEGAL if y else "illegal") for s, y in zip(test.strings(), test.labels, strict=True)
    ]
    surface = SeenSurface(members, len(run.vocabulary))
    return verdict_table(run, tests, surface, lambda n: n in lengths or n > longest)
