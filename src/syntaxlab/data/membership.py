"""The membership task for a grammar: balanced legal and illegal strings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from syntaxlab.data.examples import Dataset, Examples
from syntaxlab.data.negatives import Negatives
from syntaxlab.data.positives import Mix, Positives
from syntaxlab.data.sources import Source, language_of
from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.streams import scalar_stream

LEGAL = "legal"


def _draw(language: Language, mix: Mix, count: int, random: Random) -> Iterator[tuple[Tokens, str]]:
    """Legal and illegal strings in turn, so that any even run of them is balanced."""
    member = Positives(language, mix, random)
    negatives = Negatives(language, random, mix.max_length)
    for k in range(count):
        if k % 2:
            yield negatives.draw("near" if random.random() < mix.near else "paper", k // 2, member)
        else:
            yield member(), LEGAL


def draw_examples(
    language: Language, mix: Mix, count: int, random: Random, curriculum: float = 0.0
) -> Examples:
    """Over the first `curriculum` of them, the longest length rises from a third of its limit."""
    drawn: list[tuple[Tokens, str]] = []
    limits = range(max(1, mix.max_length // 3), mix.max_length) if curriculum else range(0)
    for limit in limits:
        share = int(count * curriculum / len(limits)) // 2 * 2
        with suppress(InputError):  # the language has no such short strings
            drawn += list(_draw(language, replace(mix, max_length=limit), share, random))
    drawn += _draw(language, mix, count - len(drawn), random)
    kinds = [kind for _, kind in drawn]
    labels = [kind == LEGAL for kind in kinds]
    return Examples.from_strings([string for string, _ in drawn], labels, kinds)


def build(
    source: Source, P: int, held_out: int, sample_seed: int, curriculum: float = 0.0, **mix: Any
) -> Dataset:
    """The splits are drawn independently. A small language repeats across them."""
    language = language_of(source)
    sizes = {"train": (P, curriculum), "validation": (held_out, 0.0), "test": (held_out, 0.0)}
    splits = {
        name: draw_examples(language, Mix(**mix), count, scalar_stream(sample_seed, name), ramp)
        for name, (count, ramp) in sizes.items()
    }
    return Dataset(splits, language.grammar.tokens, outputs=1)
