"""Times the training of equivalent models on the same batches."""

import time
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from torch import nn

from syntaxlab.bench.timing import Clock, in_turn, require_agreement
from syntaxlab.spec.recipe import Recipe
from syntaxlab.training.loop import Objective, Trainer


def train_in_turn(
    models: Iterable[nn.Module],
    data: Objective,
    recipe: Recipe,
    rounds: int,
    turn: Callable[[Trainer], None] = Trainer.step,
    clock: Clock = time.process_time,
) -> tuple[list[float], float]:
    """Train equivalent models in alternation, to time them and check that their losses agree.

    `turn` is the work to time, by default one training step, and it is timed `rounds` times for
    each model. `recipe` holds the training settings, and validation is turned off.

    Return each model's median time, and the largest difference between two models' losses at the
    same step. Raise `AssertionError` if that difference exceeds 0.01.
    """
    trainers = [Trainer(model, data, recipe) for model in models]
    for trainer in trainers:
        trainer.validation_steps.clear()
    times = in_turn(*(partial(turn, each) for each in trainers), rounds=rounds, clock=clock)
    gap = float(np.ptp([trainer.progress.recent for trainer in trainers], axis=0).max())
    return times, require_agreement(gap, 1e-2)
