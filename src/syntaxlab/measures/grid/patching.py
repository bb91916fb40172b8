"""Activation patching, which finds the cells of a grid that carry its verdict."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.measures.grid.specs import Patching
from syntaxlab.measures.samples import nearest_length
from syntaxlab.models.nca.grid import Grid, history, settle
from syntaxlab.numerics.intervals import proportion
from syntaxlab.numerics.rng import array_rng, scalar_rng
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.membership.mixture import REARRANGED
from syntaxlab.tasks.membership.negatives import Negatives, NoNegatives
from syntaxlab.training.run import Run

SCHEMA = schema(
    "region:str once_at:int cells:int into_legal:bool flipped:float low:float high:float n:int"
)
_KINDS = *REARRANGED, "substitution"
REACH = 2  # cells that one step sees each way


@dataclass(frozen=True)
class Patch:
    """A region of an NCA's grid that activation patching fills with another string's values."""

    region: str
    cells: np.ndarray  # [L, L]
    once_at: int | None = None  # the step after which it is made; by default, after every one

    def verdict(self, grid: Grid, donor: np.ndarray) -> bool | None:
        """Run an NCA with this region copied from `donor`, and return whether it accepts.

        `donor` holds the states on another string, as [iterations, length, length, channels].
        """

        def patch(step: int, state: np.ndarray) -> np.ndarray:
            taken = self.cells & (self.once_at in (None, step))
            return np.where(taken[..., None], donor[min(step, len(donor)) - 1], state)

        return settle(grid, patch, least=self.once_at or len(donor)).accepted


def patches(length: int, random: np.random.Generator) -> Iterator[Patch]:
    """Yield the regions of an NCA's [length, length] grid on which to try activation patching.

    The first five cover everything except the top right corner, where the output is read. Then come
    randomly scattered cells, and the whole grid at single iterations.
    """
    i, j = np.indices((length, length))
    top, last, diagonal = i <= REACH, j >= length - 1 - REACH, abs(i - j) <= REACH
    yield Patch("diagonal", diagonal)
    yield Patch("top rows", top & ~last & ~diagonal)
    yield Patch("last columns", last & ~top & ~diagonal)
    yield Patch("upper triangle", (i < j) & ~(top | last | diagonal))
    yield Patch("lower triangle", (i > j) & ~diagonal)
    yield Patch("scattered", random.permuted(diagonal) & ~(top & last))
    for step in length // 8, length // 4, length // 2:
        yield Patch("whole grid", i >= 0, step)


def _twins(run: Run, length: int, count: int) -> Iterator[tuple[Tokens, Tokens]]:
    """Yield `count` pairs of a legal string and an illegal variant, both of `length` tokens.

    Where possible, the variant has the same tokens in another order.
    """
    random = scalar_rng(run.seed, "patching", length)
    negatives = Negatives(run.language, random)
    for number in range(count):
        member = run.language.sample(length, random)
        try:
            twin, _ = negatives.draw(_KINDS, number % 2, partial(tuple, member))
        except NoNegatives:
            raise NotApplicable("no illegal string was found") from None
        yield member, twin


def measure(run: Run, spec: Patching) -> pa.Table:
    """Return how often activation patching of each region of an NCA's grid flips its answer.

    Values are copied between a legal string and an illegal variant of it. Only pairs that the
    unpatched model classifies correctly are counted.
    """
    length, new_grid = nearest_length(run, spec.length), run.model.grids()
    all_patches = list(patches(length, array_rng(run.seed, "patching")))
    flips = defaultdict(list)
    for member, twin in _twins(run, length, spec.strings):
        legal, illegal = history(new_grid(member)), history(new_grid(twin))
        if not illegal[-1, 0, -1, 0] <= 0.5 < legal[-1, 0, -1, 0]:
            continue
        for patch in all_patches:
            place = patch.region, patch.once_at, int(patch.cells.sum())
            flips[*place, True].append(patch.verdict(new_grid(member), illegal) is False)
            flips[*place, False].append(patch.verdict(new_grid(twin), legal) is True)
    if not flips:
        raise NotApplicable("the model tells no member from its illegal twin")
    return from_rows([(*place, *proportion(each)) for place, each in flips.items()], SCHEMA)
