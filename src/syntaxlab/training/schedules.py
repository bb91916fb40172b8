"""The learning rate at each step, the steps at which validation runs, and each step's examples."""

import functools
import math

import numpy as np

from syntaxlab.numerics.rng import array_rng
from syntaxlab.spec.recipe import Recipe


def last_step(recipe: Recipe, examples: int) -> int:
    """Return the number of steps that training will take on a training set of size `examples`.

    It is `recipe.steps`, or fewer if each example is read only once and they run out first.
    """
    if not recipe.in_order:
        return recipe.steps
    return min(recipe.steps, math.ceil(examples / int(recipe.batch)))


def rate_factor(recipe: Recipe, step: int, steps: int) -> float:
    """Return the factor by which warm-up and cosine decay scale the learning rate at `step`.

    `step` counts from 0, and `steps` is the total number of training steps.
    """
    factor = min(1.0, (step + 1) / recipe.warmup) if recipe.warmup else 1.0
    angle = math.pi * step / steps * (step / steps or 1) ** (recipe.decay_power - 1)
    return factor * (0.5 + 0.5 * math.cos(angle) if recipe.decay else 1.0)


def validation_steps(steps: int) -> set[int]:
    """Return the training steps at which validation runs, in training that lasts `steps` steps.

    They start at step 8 and grow by a factor of 1.25, rounded up: 8, 10, 13, 17 and so on. The
    final step is always included.
    """
    chosen, step = {steps}, 8
    while step < steps:
        chosen.add(step)
        step = math.ceil(step * 1.25)
    return chosen


@functools.lru_cache(maxsize=1)
def _epoch_order(examples: int, seed: int, epoch: int) -> np.ndarray:
    return array_rng(seed, "order", epoch).permutation(examples)


def batch_rows(recipe: Recipe, examples: int, step: int) -> np.ndarray:
    """Return the indices of the batch for this step, in a training set of size `examples`.

    With `recipe.in_order`, each example is read once, in order. Otherwise the examples are shuffled
    for each epoch, and the few that do not fill a last batch are skipped.
    """
    batch = int(recipe.batch)
    if recipe.in_order:
        return np.arange(step * batch, min((step + 1) * batch, examples))
    epoch, place = divmod(step, max(1, examples // batch))
    order = _epoch_order(examples, recipe.weight_seed, epoch)
    return order[place * batch : (place + 1) * batch]
