"""Benchmarks of the one-way NCA, at inference and in training."""

import copy

import numpy as np
import torch

from syntaxlab.bench.nca import SOURCE
from syntaxlab.bench.steps import train_in_turn
from syntaxlab.bench.timing import Result, compare, in_turn, require_agreement
from syntaxlab.models.nca.trellis import Trellis
from syntaxlab.numerics.rng import array_rng
from syntaxlab.spec.recipe import Recipe
from syntaxlab.tasks.classification import Classification
from syntaxlab.tasks.membership import from_language as membership
from syntaxlab.tasks.membership.specs import GrammarMembership

LENGTH, ROUNDS = 100, 30


def sweep() -> Result:
    """Time two ways to compute the final state of an NCA whose information flows one way.

    The fast way computes each cell once, after the cells that it depends on. The baseline updates
    all cells as many times as the string has tokens.
    """
    grid = Trellis(4, 128, 48).eval().grids()(array_rng(0, "bench").integers(4, size=LENGTH))
    ours, plain = in_turn(grid.fixed_point, lambda: [grid.step() for _ in range(LENGTH)], rounds=3)
    gap = float(np.abs(grid.fixed_point() - grid.read()).max())
    return compare(ours, plain, gap=require_agreement(gap, 1e-3))


def train() -> Result:
    """Time a training step of the one-way NCA in compiled code, against PyTorch autograd.

    The one-way NCA is a neural cellular automaton in which information flows between cells in one
    direction only. The times include the optimiser, and a backward pass for every string, however
    small its loss.
    """
    task = GrammarMembership(
        source=SOURCE, P=(ROUNDS + 1) * 64, held_out=2, max_length=25, negatives="paper"
    )
    torch.manual_seed(0)
    ours = Trellis(5, 128, 48, noise=1.0)
    plain = copy.deepcopy(ours)
    plain.wants_kernel = False
    data = Classification(membership.build(task))
    times, gap = train_in_turn([ours, plain], data, Recipe(), ROUNDS)
    return compare(*times, gap=gap, note="gap in loss over the timed steps")
