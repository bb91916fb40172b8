"""The learning rate at each step, the steps at which validation runs, and each step's examples."""

import functools
import math

import numpy as np

from syntaxlab.numerics.rng import array_rng
from syntaxlab.spec.recipe import Recipe


def last_step(recipe: Recipe, examples: int) -> int:
    """Return `recipe.steps`, or fewer steps if examples that are read only once run out first."""
    if not recipe.in_order:
        return recipe.steps
    return min(recipe.steps, math.ceil(examples / int(recipe.batch)))


def rate_factor(recipe: Recipe, step: int, steps: int) -> float:
    """Return the multiple of the learning rate for update `step` of `steps`, counted from 0."""
    factor = min(1.0, (step + 1) / recipe.warmup) if recipe.warmup else 1.0
    angle = math.pi * step / steps * (step / steps or 1) ** (recipe.decay_power - 1)
    return factor * (0.5 + 0.5 * math.cos(angle) if recipe.decay else 1.0)


def validation_steps(steps: int) -> set[int]:
    """Return the steps at which validation runs: 8, then 25% more each time, and the last one."""
    chosen, step = {steps}, 8
    while step < steps:
        chosen.add(step)
        step = math.ceil(step * 1.25)
    return chosen


@functools.lru_cache(maxsize=1)
def _epoch_order(examples: int, seed: int, epoch: int) -> np.ndarray:
    return array_rng(seed, "order", epoch).permutation(examples)


def batch_rows(recipe: Recipe, examples: int, step: int) -> np.ndarray:
    """Return the indices of the training examples that a step reads.

    Fresh examples are read in order. Others are shuffled for each epoch, which leaves out the few
    that do not fill a batch.
    """
    batch = int(recipe.batch)
    if recipe.in_order:
        return np.arange(step * batch, min((step + 1) * batch, examples))
    epoch, place = divmod(step, max(1, examples // batch))
    order = _epoch_order(examples, recipe.weight_seed, epoch)
    return order[place * batch : (place + 1) * batch]
