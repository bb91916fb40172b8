"""Accuracy at one depth: on the shortest strings that have it, or on longer, mixed ones."""

from itertools import islice
from random import Random

import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.depth import DepthTooCostly
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.normal import normal_form
from syntaxlab.grammar.sampling import Sampler
from syntaxlab.measures.recognition.specs import AtDepth
from syntaxlab.measures.recognition.verdicts import draw_tests, verdicts
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.training.run import Run

LONGEST = 600
LENGTHS_TRIED = 6  # in an ambiguous grammar, every deep parse may have a shallower twin


def length_for(language: Language, depth: int, extra: int) -> int:
    """Return a length at which the language has strings of this nesting depth.

    With `extra` = 0 it is the shortest such length. Otherwise it is the first one that is at least
    `extra` tokens longer than the shortest.
    """
    if not language.nesting.pivots:
        raise NotApplicable("the grammar has no centre-embedding")

    def first(least: int, kind: str) -> int:
        candidates = islice(filter(parses.has_length, range(least, LONGEST + 1)), LENGTHS_TRIED)
        for length in candidates:
            if language.has_depth(length, depth):
                return length
        raise NotApplicable(f"no {kind} string of depth {depth} was found")

    try:
        parses = Sampler(normal_form(language.nesting.restrict(depth, exact=True)))
        shortest = first(1, "pure")
        return first(shortest + extra, "mixed") if extra else shortest
    except DepthTooCostly as error:
        raise NotApplicable(str(error).rstrip(".")) from None


def _length(run: Run, language: Language, spec: AtDepth) -> int:
    """Return the length at which to test strings of the nesting depth `spec.depth`.

    If `spec.inputs` is "pure", it is the shortest length that has strings of that depth. If it is
    "short", it is the longest such length that does not exceed the training length. Otherwise it is
    the first such length that is at least `spec.extra` tokens above the shortest.
    """
    depth = spec.depth
    if spec.inputs != "short":
        return length_for(language, depth, 0 if spec.inputs == "pure" else spec.extra)
    longer = range(run.task.max_length, length_for(language, depth, 0), -1)
    if (length := next((n for n in longer if language.has_depth(n, depth)), None)) is None:
        raise NotApplicable(f"no mixed string of depth {depth} is within the training length")
    return length


def member_at_depth(language: Language, length: int, depth: int, random: Random) -> Tokens:
    """Sample a string of `language` with this length and nesting depth.

    Raise `NotApplicable` if such strings are too rare to find in 20 tries.
    """
    for _ in range(20):
        if string := language.sample_at_depth(length, depth, random):
            return string
    raise NotApplicable(f"strings of depth {depth} are too rare to draw")


def measure(run: Run, spec: AtDepth) -> pa.Table:
    """Return whether the model accepts each of a sample of strings of one nesting depth.

    The table has a row for each legal string, and for each illegal one generated to go with them.
    """
    language, depth = run.language, spec.depth
    random = scalar_rng(run.seed, "depth", depth, spec.inputs, spec.negatives)
    length = _length(run, language, spec)

    def member() -> Tokens:
        if spec.inputs == "flat":
            return language.sample_flat(length, random)
        return member_at_depth(language, length, depth, random)

    tests = draw_tests(language, member, spec.negatives, range(spec.strings), random)
    return verdicts(run, tests, length, spec.shortcuts)
