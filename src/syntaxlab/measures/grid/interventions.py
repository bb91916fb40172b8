"""Table 3 of Wei 2026: interfere with the grid during inference, and see what survives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from syntaxlab.measures.grid.specs import Interventions
from syntaxlab.models.nca.grid import Grid, Outcome, settle
from syntaxlab.numerics.rng import array_rng, scalar_rng
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.membership.balanced import LEGAL, draw_balanced
from syntaxlab.tasks.membership.distribution import StringDistribution
from syntaxlab.training.run import Run

SCHEMA = schema(
    "intervention:str amount:float applied_at:int string:str legal:bool accepted:bool "
    "iterations:int extra_iterations:int converged:bool seen_in_training:bool"
)
Hook = Callable[[int, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Intervention:
    """A perturbation of an NCA's grid during inference: noise, a reset, a shuffle or a freeze."""

    name: str
    at: int  # after this iteration; sustained shuffles and freezes go on from there
    amount: float | None = None
    exempt_readout: bool = False

    def _change(self, state: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Return an NCA's `state` with noise added, zeroed or shuffled, as `self.name` says."""
        if self.name == "noise":
            return state + random.normal(0, self.amount or 0, state.shape).astype(np.float32)
        if self.name == "reset":
            return np.zeros_like(state)
        return random.permutation(state.reshape(-1, state.shape[-1])).reshape(state.shape)

    def _frozen(self, length: int, random: np.random.Generator) -> np.ndarray:
        """Return a mask [length, length] of the cells to freeze."""
        i, j = np.indices((length, length))
        regions = {"freeze upper": i < j, "freeze lower": i > j, "freeze diagonal": i == j}
        frozen = regions[self.name] if self.amount is None else random.random(i.shape) < self.amount
        frozen[0, -1] &= not self.exempt_readout
        return frozen

    def hook(self, length: int, random: np.random.Generator) -> Hook:
        """Return a function of (iteration, state) that applies this perturbation to an NCA's state.

        It is to be called after every iteration, on the grid for a string of `length` tokens.
        """
        if self.name.startswith("freeze"):
            frozen, held = self._frozen(length, random), np.zeros(1, np.float32)

            def freeze(step: int, state: np.ndarray) -> np.ndarray:
                nonlocal held
                if step <= self.at:
                    held = state.copy()
                return np.where(frozen[..., None], held, state)

            return freeze
        sustained = self.name == "sustained shuffle"
        return lambda step, state: (
            self._change(state, random) if step == self.at or sustained else state
        )

    def run(self, grid: Grid, random: np.random.Generator) -> Outcome:
        """Iterate an NCA's grid to convergence under this perturbation, and return the outcome.

        Iteration continues until after the perturbation, even if the grid converges earlier.
        """
        return settle(grid, self.hook(grid.length, random), least=self.at + 1)


def table_3(spec: Interventions) -> Iterator[Intervention]:
    """Yield each perturbation of an NCA's grid that Table 3 of Wei 2026 lists."""
    yield from (Intervention("noise", at, sigma) for sigma in (0.1, 0.5, 1.0) for at in range(1, 6))
    yield from (Intervention("reset", at) for at in (1, 2, 3, 5, 10))
    yield from (Intervention("shuffle", at) for at in (1, 2, 3, 5))
    yield Intervention("sustained shuffle", 1)
    at = spec.freeze_at if spec.frozen == "held" else 0  # the grid starts at zero
    for share in 0.3, 0.5, 0.7, 0.9:
        yield Intervention("freeze random", at, share, spec.exempt_readout)
    for region in "upper", "lower", "diagonal":
        yield Intervention(f"freeze {region}", at, None, spec.exempt_readout)


def measure(run: Run, spec: Interventions) -> pa.Table:
    """Perturb a trained NCA's grid during inference, and return a row per perturbation and string.

    A row says whether the string was accepted, and after how many iterations. The strings come from
    the training distribution.
    """
    of_strings = scalar_rng(run.seed, "interventions")
    drawn = draw_balanced(
        run.language, StringDistribution.of(run.task), 2 * spec.strings, of_strings
    )
    new_grid, rows = run.model.grids(), []
    seen = run.seen_in_training(string for string, _ in drawn)
    for number, (string, kind) in enumerate(drawn):
        random, untouched = array_rng(run.seed, "interventions", number), settle(new_grid(string))
        outcomes = {Intervention("none", 0): untouched}
        outcomes |= {each: each.run(new_grid(string), random) for each in table_3(spec)}
        text = run.decode(string)
        for each, end in outcomes.items():
            result = (
                end.accepted,
                end.steps,
                end.steps - untouched.steps,
                end.converged,
                string in seen,
            )
            rows.append((each.name, each.amount, each.at, text, kind == LEGAL, *result))
    return from_rows(rows, SCHEMA)
