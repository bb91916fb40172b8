"""Whether a layer encodes a hidden symbol whichever rule expanded it (Cagnetta & Wyart, Eq. 14)."""

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.rhm import RHM
from syntaxlab.measures.activations import layer_states
from syntaxlab.measures.probing.specs import Sensitivity
from syntaxlab.numerics.rng import array_rng
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.training.run import Run

SCHEMA = schema("level:int layer:int to_rule:float to_symbol:float ratio:float")


def variants(
    rhm: RHM, tree: list[np.ndarray], level: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Return two altered copies of a batch of sentences from a Random Hierarchy Model.

    `tree` holds the sentences' symbols, level by level. Both copies redraw the subtree of the
    second symbol from the right at `level`. The first expands that symbol by another rule, and the
    second replaces it by another symbol (R and S in Cagnetta & Wyart's Eq. 14).
    """
    shape, symbols = rhm.shape, tree[level][:, -2:-1]
    children = tree[level - 1][:, -2 * shape.s : -shape.s]
    taken = rhm.rule_of(level, symbols[:, 0], children)
    other_rule = (taken[:, None] + random.integers(1, shape.m, symbols.shape)) % shape.m
    other_symbol = (symbols + random.integers(1, shape.v, symbols.shape)) % shape.v
    subtrees = (
        rhm.descend(level - 1, rhm.expand(level, symbols, other_rule), random)[0],
        rhm.descend(level, other_symbol, random)[0],
    )
    size = shape.s**level
    return [np.hstack([tree[0][:, : -2 * size], part, tree[0][:, -size:]]) for part in subtrees]


def distance(before: Tensor, after: Tensor) -> float:
    """Return the mean cosine distance between two sets of activations [batch, units].

    Each unit is first standardised by its mean and SD in `before`.
    """
    centre, scale = before.mean(0), before.std(0) + 1e-8
    cosines = torch.cosine_similarity((before - centre) / scale, (after - centre) / scale)
    return float(1 - cosines.mean())


def measure(run: Run, spec: Sensitivity) -> pa.Table:
    """Return how much each layer's activations change when a sentence's hidden symbol is altered.

    For each level of a Random Hierarchy Model, the table gives the cosine distance after expanding
    a symbol by another rule, the distance after replacing the symbol, and their ratio (Cagnetta &
    Wyart's Eq. 14).
    """
    rhm, random = rhm_of(run.task.source), array_rng(run.seed, "sensitivity")
    if rhm.shape.m < 2 or rhm.shape.L < 2:
        raise NotApplicable("it needs two levels, and two rules for each symbol")
    t = getattr(run.task, "t", None)

    def states(sentences: np.ndarray) -> list[Tensor]:
        return layer_states(run, sentences[:, -t - 1 : -1] if t else sentences)

    tree, rows = rhm.sample(spec.strings, random), []
    original = states(tree[0])
    for level in range(1, rhm.shape.L):
        new_rule, new_symbol = map(states, variants(rhm, tree, level, random))
        for k, before in enumerate(original):
            r, s = distance(before, new_rule[k]), distance(before, new_symbol[k])
            rows.append((level, k + 1, r, s, r / s if s > 1e-5 else None))
    return from_rows(rows, SCHEMA)
