"""Verdicts of a model that has a grid, which is run until it converges."""

from collections.abc import Collection, Iterator
from typing import Any

from syntaxlab.grammar.cfg import Tokens
from syntaxlab.models.nca.grid import decide, settle_all
from syntaxlab.store import Record


def probabilities(
    model: Any, strings: list[Tokens], shortcuts: bool, untimed: Collection[Tokens]
) -> Iterator[tuple[Tokens, float, Record]]:
    """Run a neural cellular automaton on each string, and yield (string, P(legal), details).

    The details are the number of iterations and whether it converged. They are left empty for the
    strings in `untimed`, which is faster. `shortcuts` allows faster, slightly inexact arithmetic.
    """
    new_grid = model.grids(shortcuts)
    for string, end in settle_all(new_grid, (s for s in strings if s not in untimed)):
        yield string, end.probability, {"iterations": end.steps, "converged": end.converged}
    for string, probability in decide(new_grid, [s for s in strings if s in untimed]):
        yield string, probability, {}
