"""Examples of the task `transduction` from a program."""

from collections.abc import Iterator
from typing import cast

from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.string_pairs import StringPair
from syntaxlab.sources.transducers import Transducer
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.transduction.examples import dataset
from syntaxlab.tasks.transduction.specs import ProgramTransduction


def of_transducer(task: ProgramTransduction) -> Dataset:
    """Draw a data set in which every length of input that the task allows is equally likely.

    The training examples come in groups of `task.of_one_length` whose inputs are equally long.
    """
    transducer = cast(Transducer, language_of(task.source))
    lengths = list(filter(transducer.has_length, range(task.min_length, task.max_length + 1)))

    def draw(split: str, count: int, group: int = 1) -> Iterator[StringPair]:
        random = scalar_rng(task.sample_seed, split)
        for first in range(0, count, group):
            length = random.choice(lengths)
            yield from (transducer.pair(length, random) for _ in range(min(group, count - first)))

    held_out = {split: draw(split, task.held_out) for split in ("validation", "test")}
    train = draw("train", int(task.P), task.of_one_length)
    return dataset({"train": train, **held_out}, transducer.tokens, task.computation_steps)
