"""Samples of pairs for a person to read, from question formation or from a transducer."""

import re
from collections.abc import Callable
from pathlib import Path
from random import Random

from syntaxlab.errors import InputError
from syntaxlab.readers.textfile import read_text
from syntaxlab.sources import questions, transducers
from syntaxlab.sources.deepmind import TRANSDUCERS
from syntaxlab.sources.specs import QuestionFormation
from syntaxlab.sources.string_columns import MAX_LENGTH
from syntaxlab.sources.string_pairs import StringPair

BUILTIN_PAIRS = QuestionFormation.name, *TRANSDUCERS
USUAL_LENGTHS = range(1, 41)


def is_transducer_file(path: Path) -> bool:
    is_python = path.suffix.lower() == ".py"
    return is_python and bool(re.search(r"^def transduce\(", read_text(path), re.M))


def pair_sampler(source: str, length: int | None, withheld: bool) -> Callable[[Random], StringPair]:
    """Return a function that draws one pair from a built-in source or from a user's program.

    With no `length`, a transducer's inputs have from 1 to 40 tokens.
    """
    if source == QuestionFormation.name:
        if length is not None:
            raise InputError(f"{source}: its sentences cannot be drawn by length.")
        return questions.withheld_question if withheld else questions.training_pair
    if withheld:
        raise InputError(f"{source}: only {QuestionFormation.name} has withheld pairs.")
    if length and length > MAX_LENGTH:
        raise InputError(f"{source}: an input has at most {MAX_LENGTH} tokens.")
    if source in TRANSDUCERS:
        transducer = transducers.Transducer(TRANSDUCERS[source], source)
    else:
        transducer = transducers.from_text(read_text(Path(source).expanduser()), source)
    wanted = USUAL_LENGTHS if length is None else [length]
    if not (lengths := list(filter(transducer.has_length, wanted))):
        raise InputError(
            f"{source}: no input has {'up to 40' if length is None else length} tokens."
        )
    return lambda random: transducer.pair(random.choice(lengths), random)
