"""The NCA's grid at inference, and the functions that run it until it converges."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Protocol

import numpy as np
import torch

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.models.nca.rule import Rule

EPSILON = 0.01  # a grid has converged once a step changes every value by less than this
LEAST_CAP = 50  # a string of L tokens gets at most max(LEAST_CAP, L) steps
#: A batch is tested for convergence once in this many steps, since each test makes a GPU wait.
CHECK_EVERY = 8
CELLS_AT_ONCE = 1 << 18  # roughly the most cells in one batch of grids


class Grid(Protocol):
    """The L x L cells of a neural cellular automaton (NCA) that is run on a string of L tokens.

    The cells' states can be read, overwritten, or updated by one step of the automaton.
    """

    length: int

    def read(self) -> np.ndarray:
        """Return a copy of all cells' states, [L, L, channels], for a string of L tokens."""

    def write(self, state: np.ndarray) -> None:
        """Replace all cells' states by `state`, [L, L, channels], for a string of L tokens."""

    def step(self) -> float:
        """Update every cell once by the automaton's rule, and return the largest change."""


class PlainGrid:
    """A cellular automaton's cells for one string, computed in plain PyTorch on any device."""

    def __init__(self, rule: Rule, tokens: np.ndarray) -> None:
        self.rule, self.length = rule, len(tokens)
        with torch.no_grad():
            self.pairs = rule.pairs(torch.tensor(tokens, device=rule.head.weight.device)[None])
        self.state = self.pairs.new_zeros(1, rule.channels, self.length, self.length)

    def read(self) -> np.ndarray:
        return self.state[0].permute(1, 2, 0).cpu().numpy().copy()

    def write(self, state: np.ndarray) -> None:
        self.state = torch.tensor(state).permute(2, 0, 1)[None].to(self.state)

    @torch.no_grad()
    def step(self) -> float:
        before, self.state = self.state, self.rule(self.pairs, self.state).sigmoid()
        return float((self.state - before).abs().max())


@dataclass(frozen=True)
class Outcome:
    """The end of a cellular automaton's run: its state, its step count and whether it converged."""

    state: np.ndarray
    steps: int
    converged: bool

    @property
    def probability(self) -> float:
        """Return the probability that the string is legal: channel 0 of the top right cell."""
        return float(self.state[0, -1, 0])

    @property
    def accepted(self) -> bool | None:
        """Return whether the model accepts the string, or None if its output is NaN."""
        return None if np.isnan(self.probability) else self.probability > 0.5


def settle(
    grid: Grid, after_step: Callable[[int, np.ndarray], np.ndarray] | None = None, least: int = 1
) -> Outcome:
    """Run a cellular automaton until it converges, and return its final state and step count.

    It has converged once it has taken at least `least` steps and no value changes by `EPSILON` or
    more. It is stopped unconverged after max(50, L) steps, where L is the string's length. If
    given, `after_step(step, state)` is called after each step and returns the state to continue
    from, so it can record or alter the cells.

    A grid with a `fixed_point` method takes at least L steps. Without `after_step`, that method
    computes the final state directly, and L steps are reported.
    """
    if hasattr(grid, "fixed_point"):
        if after_step is None:
            return Outcome(grid.fixed_point(), grid.length, converged=True)
        least = max(least, grid.length)
    cap = max(LEAST_CAP, grid.length)
    for step in range(1, cap + 1):
        if after_step is None:
            change = grid.step()
        else:
            before = grid.read()
            grid.step()
            grid.write(state := after_step(step, grid.read()))
            change = float(np.abs(state - before).max())
        if change < EPSILON and step >= least:
            return Outcome(grid.read(), step, converged=True)
    return Outcome(grid.read(), cap, converged=False)


@torch.no_grad()
def _settle_batch(grids: list[PlainGrid]) -> Iterator[Outcome]:
    """Run a cellular automaton to convergence on a batch of equally long strings' grids.

    Each grid keeps the state in which it first converged, so the outcomes equal `settle`'s.
    """
    rule, cap = grids[0].rule, max(LEAST_CAP, grids[0].length)
    pairs, state = torch.cat([g.pairs for g in grids]), torch.cat([g.state for g in grids])
    moving = torch.ones(len(grids), dtype=torch.bool, device=state.device)
    steps = moving.long() * 0
    for step in range(1, cap + 1):
        after = torch.where(moving[:, None, None, None], rule(pairs, state).sigmoid(), state)
        steps += moving
        moving &= ~((after - state).abs().amax((1, 2, 3)) < EPSILON)
        state = after
        if step % CHECK_EVERY == 0 and not moving.any():
            break
    states = state.permute(0, 2, 3, 1).cpu().numpy()
    return map(Outcome, states, steps.tolist(), (~moving).tolist())


def settle_all(
    blank: Callable[[Any], Grid], strings: Iterable[Tokens]
) -> Iterator[tuple[Tokens, Outcome]]:
    """Run a cellular automaton to convergence on each distinct string, yielding (string, outcome).

    `blank` makes a string's initial grid of cells. Grids in plain PyTorch are run in batches. The
    strings come in order of length, and not in the order given.
    """
    for length, group in groupby(sorted(dict.fromkeys(strings), key=len), len):
        waiting = list(group)
        while waiting:
            if type(grid := blank(string := waiting.pop())) is not PlainGrid:
                yield string, settle(grid)
                continue
            others = [waiting.pop() for _ in waiting[: CELLS_AT_ONCE // (length + 1) ** 2]]
            grids: list[Any] = [grid, *map(blank, others)]
            yield from zip([string, *others], _settle_batch(grids), strict=True)


def _probability_from_light_cone(grid: Any) -> float | None:
    """Return a cellular automaton's probability that its string is legal, or None if unsure.

    This saves time by updating only the light cone: the cells that can still affect the output cell
    at the top right. With r steps to go, they form a square of side 2r + 1. The square may stop
    changing before the rest of the grid does, so a full run could end at any of several steps.
    Return None if the string would be accepted at some of those steps and rejected at others.
    """
    cap, belief, verdicts = max(LEAST_CAP, grid.length), 0.0, set()
    for to_go in reversed(range(cap)):
        change, before, belief = grid.step(side := 2 * to_go + 1), belief, grid.readout()
        if max(change, abs(belief - before)) < EPSILON or not to_go:
            verdicts.add(belief > 0.5)
            if side >= grid.length:
                break
    return belief if len(verdicts) == 1 else None


def decide(blank: Callable[[Any], Grid], strings: list[Tokens]) -> Iterator[tuple[Tokens, float]]:
    """Yield each string with a cellular automaton's approximate probability that it is legal.

    `blank` makes a string's initial grid of cells. To save time, cells that cannot affect the
    output are skipped where possible. The probability may therefore differ from that of a full run,
    but it gives the same decision to accept or reject, barring rounding error. The strings may be
    yielded in a different order from the one given.
    """
    unsure = []
    for string in strings:
        belief = (
            _probability_from_light_cone(grid)
            if hasattr(grid := blank(string), "readout")
            else None
        )
        if belief is None:
            unsure.append(string)
        else:
            yield string, belief
    yield from ((string, end.probability) for string, end in settle_all(blank, unsure))


def history(grid: Grid) -> np.ndarray:
    """Run a cellular automaton to convergence, and return every step's state [steps, L, L, C].

    L is the length of the string, and C the number of channels.
    """
    states = []

    def record(_step: int, state: np.ndarray) -> np.ndarray:
        states.append(state)
        return state

    settle(grid, record)
    return np.stack(states)


def named_parts(blank: Callable[[Any], Grid], tokens: torch.Tensor) -> dict[str, torch.Tensor]:
    """Run a cellular automaton on `tokens` [B, L], and return its final states by region.

    `blank` makes a string's initial grid of cells, each with C channels. "grid" is [B, L, L, C].
    "diagonal", "top row" and "last column" are each [B, L, 25 C]: for each cell on that line, the
    states of the 5 x 5 cells around it.
    """
    strings = list(map(tuple, tokens.tolist()))
    ends = dict(settle_all(blank, strings))
    grid = torch.tensor(np.stack([ends[string].state for string in strings]))
    around = torch.nn.functional.pad(grid, (0, 0, 2, 2, 2, 2)).unfold(1, 5, 1).unfold(2, 5, 1)
    around = around.flatten(3)
    return {
        "diagonal": around.diagonal(0, 1, 2).mT,
        "top row": around[:, 0],
        "last column": around[:, :, -1],
        "grid": grid,
    }
