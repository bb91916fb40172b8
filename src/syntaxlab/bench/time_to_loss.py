"""Benchmarks of the CPU time that a network needs to reach a fixed loss on the RHM.

Each compares a network of the preset `cagnetta2024.yaml` with the authors' network in plain
PyTorch. The two differ in width, optimiser and batch size, so this times a whole training recipe.
"""

import math

import torch
from torch import nn

from syntaxlab.bench.direct import DirectAttention, DirectCNN
from syntaxlab.bench.timing import Result, compare, seconds
from syntaxlab.models.attention import AttentionOnly
from syntaxlab.models.tree import TreeCNN
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.sources.specs import Rhm
from syntaxlab.spec.recipe import Recipe
from syntaxlab.tasks.classification import Classification
from syntaxlab.tasks.last_token.from_rhm import last_token
from syntaxlab.tasks.last_token.specs import RhmLastToken
from syntaxlab.tasks.specs import EARLY_STOP
from syntaxlab.theory.exact import bayes_loss
from syntaxlab.training.loop import Trainer

GRAMMAR, CONTEXT, EXAMPLES = Rhm(L=3, s=2, v=16, m=4), 7, 2**16
#: The baseline is stopped once it has taken this many times as long as syntaxlab.
LONGEST_BASELINE = 30

_OURS = EARLY_STOP.replace(optimizer="muon", clip=None, patience=None)
OUR_ATTENTION = 64, _OURS.replace(lr=0.1, batch=1024)  # the width and the training settings
OUR_CNN = 128, _OURS.replace(lr=0.3, batch=256)
# These are from a notebook of the authors, since the paper's own code has no run scripts.
AUTHORS_ATTENTION = 512, Recipe(optimizer="adam", lr=0.001, batch=128, clip=None)
AUTHORS_CNN = 512, Recipe(optimizer="sgd", lr=1.0, batch=128, clip=None)


class Learner:
    """A network in training, with the CPU time of its steps so far and its validation loss."""

    def __init__(self, model: nn.Module, task: Classification, recipe: Recipe) -> None:
        self.trainer = Trainer(model, task, recipe.replace(steps=10**6, in_order=False))
        self.trainer.validation_steps.clear()
        self.seconds, self.loss = 0.0, math.inf

    def advance(self) -> None:
        """Take a tenth as many steps again, and then find the validation loss, which is untimed."""
        trainer = self.trainer
        for _ in range(1 + trainer.progress.step // 10):
            self.seconds += seconds(trainer.step)
        validation = trainer.objective.data.splits["validation"]
        self.loss = trainer.objective.score(trainer.result, validation)["loss"]
        if trainer.progress.diverged or not math.isfinite(self.loss):
            raise AssertionError(f"training diverged at step {trainer.progress.step}")


def race(ours: Learner, baseline: Learner, target: float) -> Result:
    """Train two networks in alternation until each one's validation loss is at most `target`.

    If the baseline is stopped before it gets there, the speed-up is a lower bound.
    """
    while ours.loss > target:
        if ours.trainer.passes > 100:
            raise AssertionError(f"the loss is still {ours.loss:.2f} after 100 epochs")
        ours.advance()
        if baseline.loss > target and baseline.seconds < ours.seconds:
            baseline.advance()
    while baseline.loss > target and baseline.seconds < LONGEST_BASELINE * ours.seconds:
        baseline.advance()
    steps = [each.trainer.progress.step for each in (ours, baseline)]
    note = f"a loss of {target:.2f} nats, in {steps[0]} steps against {steps[1]}"
    if baseline.loss > target:
        note += f"; a lower bound, as the baseline was stopped at a loss of {baseline.loss:.2f}"
    return compare(ours.seconds, baseline.seconds, note=note)


def _to_second_step(*networks: tuple[nn.Module, Recipe]) -> Result:
    """Race our network and the baseline to the loss halfway down the second step."""
    spec = RhmLastToken(source=GRAMMAR, P=EXAMPLES, held_out=1024, t=CONTEXT, longest=CONTEXT)
    task = Classification(last_token(spec))
    ours, baseline = (Learner(model, task, recipe) for model, recipe in networks)
    plateaus = [bayes_loss(rhm_of(GRAMMAR), context) for context in (1, 3)]
    return race(ours, baseline, sum(plateaus) / 2)


def attention() -> Result:
    """Time the attention-only transformer, which has 3 layers and 8 heads."""

    def build(kind: type[AttentionOnly], width: int) -> nn.Module:
        return kind(GRAMMAR.v, GRAMMAR.v, CONTEXT, True, width, layers=3, heads=8, whiten=True)

    torch.manual_seed(0)
    (width, recipe), (their_width, their_recipe) = OUR_ATTENTION, AUTHORS_ATTENTION
    ours, theirs = build(AttentionOnly, width), build(DirectAttention, their_width)
    ours(torch.zeros(16, CONTEXT, dtype=torch.long), None)  # this compiles the kernel
    return _to_second_step((ours, recipe), (theirs, their_recipe))


def cnn() -> Result:
    """Time the tree-shaped CNN."""

    def build(width: int) -> TreeCNN:
        return TreeCNN(GRAMMAR.v, GRAMMAR.v, CONTEXT, True, GRAMMAR.s, width, whiten=True)

    torch.manual_seed(0)
    (width, recipe), (their_width, their_recipe) = OUR_CNN, AUTHORS_CNN
    theirs = DirectCNN(build(their_width), GRAMMAR.s)
    return _to_second_step((build(width), recipe), (theirs, their_recipe))
