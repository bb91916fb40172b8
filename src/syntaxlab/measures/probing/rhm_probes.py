"""The measure `probes` on a Random Hierarchy Model: whether a layer encodes a hidden symbol.

The probe is fitted on half of each symbol's rules, and tested on the other half. An ordinary probe
would do nearly as well on the raw tokens.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.activations import string_states
from syntaxlab.measures.probing.linear_probe import SCHEMA, Question
from syntaxlab.measures.probing.specs import RhmProbes
from syntaxlab.measures.samples import untrained_control
from syntaxlab.numerics.rng import array_rng
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.store.schema import from_rows
from syntaxlab.training.run import Run


def _at(states: dict[str, np.ndarray], back: int, length: int) -> dict[str, np.ndarray]:
    """Return each layer's activations at the position `back` tokens before the last one.

    `states` maps a layer's name to an array [strings, `length`, units]. An array of any other shape
    is flattened to one row for each string instead.
    """
    return {
        name: each[:, -1 - back] if each.shape[1:-1] == (length,) else each.reshape(len(each), -1)
        for name, each in states.items()
    }


def measure(run: Run, spec: RhmProbes) -> pa.Table:
    """Return how well linear probes read a Random Hierarchy Model's hidden symbols from a model.

    There is a row for each layer and each level of the tree. The symbol to be read is the second
    from the right at that level.
    """
    rhm, random = rhm_of(run.task.source), array_rng(run.seed, "probes")
    shape, t = rhm.shape, getattr(run.task, "t", None)
    if shape.m < 2 or shape.L < 2:
        raise NotApplicable("it needs two levels, and two rules for each symbol")
    tree = rhm.sample(2 * spec.strings, random)
    shown = tree[0][:, -t - 1 : -1] if t else tree[0]
    strings = list(map(tuple, shown.tolist()))
    control, why_missing = untrained_control(run)
    trained, fresh = (
        {name: np.stack(each) for name, each in string_states(run, model, strings).items()}
        if model
        else {}
        for model in (run.on_strings(), control)
    )
    rows: list[tuple[Any, ...]] = []
    for level in range(1, shape.L):
        size, symbols = shape.s**level, tree[level][:, -2]
        if (back := size - bool(t)) + size > shown.shape[1]:
            break
        children = tree[level - 1][:, -2 * shape.s : -shape.s]
        taken = rhm.rule_of(level, symbols, children)
        question = Question(f"level {level}", symbols, taken < (shape.m + 1) // 2)
        layers = (_at(states, back, shown.shape[1]) for states in (trained, fresh))
        window = tree[0][:, -2 * size : -size]
        rows += question.rows(
            next(layers), next(layers), window, dict.fromkeys(trained, 1.0), why_missing
        )
    return from_rows(rows, SCHEMA)
