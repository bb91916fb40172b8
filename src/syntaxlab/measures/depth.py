"""Accuracy at one depth: on the shortest strings that have it, or on longer, mixed ones."""

import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.depth import DepthTooCostly
from syntaxlab.grammar.language import Language
from syntaxlab.measures.verdicts import draw_probes, verdicts
from syntaxlab.streams import scalar_stream
from syntaxlab.training.run import Run

LONGEST = 128


def length_for(language: Language, depth: int, extra: int) -> int:
    """The first length with strings of this depth that is at least `extra` above the shortest."""
    if not language.nesting.pivots:
        raise NotApplicable("the grammar has no centre-embedding")
    lengths = (length for length in range(1, LONGEST + 1) if language.has_depth(length, depth))
    try:
        shortest = next(lengths)
        return (
            next(length for length in lengths if length >= shortest + extra) if extra else shortest
        )
    except DepthTooCostly as error:
        raise NotApplicable(str(error).rstrip(".")) from None
    except StopIteration:
        which = "longer " if extra else ""
        raise NotApplicable(
            f"no {which}string of up to {LONGEST} tokens has depth {depth}"
        ) from None


def measure(
    run: Run, depth: int, inputs: str, extra: int, negatives: str, strings: int, shortcuts: bool
) -> pa.Table:
    language, random = run.language, scalar_stream(run.seed, "depth", depth, inputs, negatives)
    length = length_for(language, depth, extra if inputs == "mixed" else 0)

    def member() -> Tokens:
        for _ in range(20):
            if string := language.sample_at_depth(length, depth, random):
                return string
        raise NotApplicable(f"strings of depth {depth} are too rare to draw")

    return verdicts(
        run, draw_probes(language, member, negatives, range(strings), random), length, shortcuts
    )
