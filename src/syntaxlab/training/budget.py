"""Finds the width at which a model fits a budget of parameters."""

from bisect import bisect_right
from pathlib import Path

from syntaxlab.errors import InputError
from syntaxlab.store import Record
from syntaxlab.training.weights import build_model

WIDEST = 8192


def within_budget(model: Record, budget: int, shape: Record, root: Path) -> Record:
    """Return a copy of the description `model`, widened as far as `budget` parameters allow.

    Only the setting `width` changes. If the model has attention heads, the width is a multiple of
    the number of heads. Parameters are counted by building the model: `shape` holds sizes for its
    constructor, such as the vocabulary size, and `root` is the results folder.
    """
    unit = model["settings"].get("heads", 1)

    def widened(multiple: int) -> Record:
        return {**model, "settings": {**model["settings"], "width": multiple * unit}}

    def parameters(multiple: int) -> int:
        return sum(p.numel() for p in build_model(widened(multiple), shape, 0, root).parameters())

    if (least := parameters(1)) > budget:
        raise InputError(
            f"parameter_budget is {budget}, but the least width, {unit}, has {least} parameters."
        )
    beyond = 2
    while beyond * unit <= WIDEST and parameters(beyond) <= budget:
        beyond *= 2
    return widened(bisect_right(range(1, beyond), budget, key=parameters))
