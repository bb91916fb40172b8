"""The membership task for a grammar: balanced legal and illegal strings."""

from collections.abc import Mapping
from random import Random
from typing import Any

from syntaxlab.data.examples import Dataset, Examples
from syntaxlab.data.negatives import Negatives
from syntaxlab.data.positives import Mix, Positives
from syntaxlab.data.sources import language_of
from syntaxlab.grammar.language import Language
from syntaxlab.streams import scalar_stream

LEGAL = "legal"


def draw_examples(language: Language, mix: Mix, count: int, random: Random) -> Examples:
    """Legal and illegal strings in turn, so that any even run of them is balanced."""
    member = Positives(language, mix, random)
    negatives = Negatives(language, random, mix.max_length)
    drawn = [
        negatives.draw("near" if random.random() < mix.near else "paper", k // 2, member)
        if k % 2
        else (member(), LEGAL)
        for k in range(count)
    ]
    kinds = [kind for _, kind in drawn]
    return Examples.from_strings(
        [string for string, _ in drawn], [kind == LEGAL for kind in kinds], kinds
    )


def build(
    source: Mapping[str, Any], P: int, held_out: int, sample_seed: int, **mix: Any
) -> Dataset:
    """The splits are drawn independently. A small language repeats across them."""
    language = language_of(source)
    counts = {"train": P, "validation": held_out, "test": held_out}
    splits = {
        name: draw_examples(language, Mix(**mix), count, scalar_stream(sample_seed, name))
        for name, count in counts.items()
    }
    return Dataset(splits, language.grammar.tokens, outputs=1)
