"""How many steps a verdict takes, at one length and depth."""

from functools import partial

import numpy as np
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.depth import DepthTooCostly
from syntaxlab.measures.grid.specs import VerdictSteps
from syntaxlab.measures.recognition.depth import member_at_depth
from syntaxlab.measures.recognition.verdicts import draw_tests
from syntaxlab.measures.samples import nearest_length
from syntaxlab.models.nca.grid import history
from syntaxlab.numerics.intervals import mean
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.membership.balanced import LEGAL
from syntaxlab.training.run import Run

SCHEMA = schema("legal:bool tokens:int wrong:int steps:float low:float high:float n:int")


def decided_at(verdicts: np.ndarray) -> int:
    """Return the iteration, counted from 1, from which a model's yes/no answers stay the same."""
    return 2 + int(np.flatnonzero(verdicts != verdicts[-1]).max(initial=-1))


def measure(run: Run, spec: VerdictSteps) -> pa.Table:
    """Return the mean number of iterations that an NCA takes to settle on the right answer.

    Legal and illegal strings get a row each. The NCA's cells may go on changing long after the
    classification is final.
    """
    language, length = run.language, nearest_length(run, spec.length)
    try:
        exists = language.has_depth(length, spec.depth)
    except DepthTooCostly as error:
        raise NotApplicable(str(error).rstrip(".")) from None
    if not exists:
        raise NotApplicable(f"no string of {length} tokens has depth {spec.depth}")
    random = scalar_rng(run.seed, "verdict_steps", length, spec.depth)
    member = partial(member_at_depth, language, length, spec.depth, random)
    tests = draw_tests(language, member, spec.negatives, range(spec.strings), random)
    new_grid, rows = run.model.grids(), []
    for legal in True, False:
        strings = [string for string, kind in tests if (kind == LEGAL) == legal]
        verdicts = (history(new_grid(string))[:, 0, -1, 0] > 0.5 for string in strings)
        steps = [decided_at(each) for each in verdicts if each[-1] == legal]
        rows.append((legal, length, len(strings) - len(steps), *mean(steps)))
    return from_rows(rows, SCHEMA)
