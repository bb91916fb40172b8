"""Benchmarks of a training step on a GPU against one CPU core, timed by the wall clock."""

import copy
import time
from collections.abc import Callable
from functools import partial

import torch
from torch import nn

from syntaxlab.bench.nca import SOURCE
from syntaxlab.bench.steps import train_in_turn
from syntaxlab.bench.timing import Result, compare
from syntaxlab.models.lstm import LSTM
from syntaxlab.models.nca.model import NCA
from syntaxlab.models.nca.trellis import Trellis
from syntaxlab.models.transformer import Transformer
from syntaxlab.numerics.devices import prepare_process
from syntaxlab.spec.recipe import Recipe
from syntaxlab.tasks.classification import Classification
from syntaxlab.tasks.membership import from_language as membership
from syntaxlab.tasks.membership.specs import GrammarMembership
from syntaxlab.training.loop import Trainer

MODELS: dict[str, Callable[[], nn.Module]] = {
    "nca": partial(NCA, 5),
    "trellis": partial(Trellis, 5, width=128, channels=48, noise=1.0),
    "lstm": partial(LSTM, 5, 1, width=256, layers=2),
    "transformer": partial(Transformer, 5, 1, width=256, layers=4, heads=8, positions=32),
}
ROUNDS, BATCH, LONGEST = 15, 64, 25


def _step_and_wait(trainer: Trainer) -> None:
    """Take a training step, and wait until the GPU has finished it."""
    trainer.step()
    torch.cuda.synchronize()


def train(kind: str) -> Result:
    """Time one training step on the GPU and on one CPU core, for the model named `kind`."""
    device = prepare_process("cuda", threads=1)
    torch.manual_seed(0)
    model = MODELS[kind]()
    task = GrammarMembership(
        source=SOURCE, P=(ROUNDS + 1) * BATCH, held_out=2, max_length=LONGEST, negatives="paper"
    )
    data, recipe = Classification(membership.build(task)), Recipe(batch=BATCH, lr=1e-4)
    models = copy.deepcopy(model).to(device), model
    times, gap = train_in_turn(models, data, recipe, ROUNDS, _step_and_wait, time.perf_counter)
    note = f"{torch.cuda.get_device_name()}; gap in loss over the timed steps"
    return compare(*times, gap=gap, note=note)
