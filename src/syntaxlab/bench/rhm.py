"""Benchmarks of a training step of the RHM networks, at the width that Cagnetta & Wyart use."""

import torch
from torch import nn

from syntaxlab.bench.direct import DirectAttention, DirectCNN
from syntaxlab.bench.timing import Result, compare, in_turn, require_agreement
from syntaxlab.models.attention import AttentionOnly
from syntaxlab.models.tree import TreeCNN
from syntaxlab.sources.specs import Rhm
from syntaxlab.spec.recipe import Recipe
from syntaxlab.tasks.classification import Classification, predict
from syntaxlab.tasks.last_token.from_rhm import last_token
from syntaxlab.tasks.last_token.specs import RhmLastToken
from syntaxlab.training.loop import Trainer

WIDTH, HEADS, BATCH = 512, 16, 128


def _compare_training(ours: nn.Module, direct: nn.Module, recipe: Recipe) -> Result:
    """Time a training step of the optimised model `ours` against the plain equivalent `direct`.

    `recipe` holds the training settings. Raise `AssertionError` if the two models' logits disagree
    after the timed steps.
    """
    data = last_token(RhmLastToken(source=Rhm(v=32, m=8), P=4096, held_out=64, t=7, longest=7))
    steps = [Trainer(model, Classification(data), recipe).step for model in (ours, direct)]
    fast, plain = in_turn(*steps, rounds=24)
    logits = [predict(model, data.splits["test"], 32, 32) for model in (ours, direct)]
    gap = float((logits[0] - logits[1]).abs().max() / logits[1].abs().max())
    return compare(
        fast,
        plain,
        gap=require_agreement(gap, 1e-2),
        note=f"width {WIDTH}, batch {BATCH}; gap in logits after the timed steps",
    )


def cnn() -> Result:
    """Time a training step of the tree-shaped CNN against its version with `conv1d`."""
    torch.manual_seed(0)
    model = TreeCNN(32, 32, 7, mask_last=True, branching=2, width=WIDTH, whiten=True)
    recipe = Recipe(batch=BATCH, optimizer="sgd", lr=0.1, clip=None)
    return _compare_training(model, DirectCNN(model, 2), recipe)


def transformer() -> Result:
    """Time a training step of the attention-only transformer against an unoptimised equivalent."""
    torch.manual_seed(0)
    settings = 32, 32, 7, True, WIDTH, 3, HEADS, True
    ours, direct = AttentionOnly(*settings), DirectAttention(*settings)
    direct.load_state_dict(ours.state_dict())
    return _compare_training(ours, direct, Recipe(batch=BATCH, lr=0.01, clip=None))
