"""Benchmarks of the NCA's kernel against plain PyTorch and against optimised PyTorch."""

import copy
import logging
import statistics
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import torch

from syntaxlab.bench.hoisted import Hoisted, HoistedGrid
from syntaxlab.bench.steps import train_in_turn
from syntaxlab.bench.timing import Result, compare, in_turn, require_agreement, seconds
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.files import load_grammar
from syntaxlab.grammar.standard import format_grammar
from syntaxlab.measures.recognition.verdicts import draw_tests
from syntaxlab.models.nca.grid import Outcome, PlainGrid, decide, settle
from syntaxlab.models.nca.model import NCA
from syntaxlab.numerics.rng import derive, scalar_rng
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.specs import Grammar
from syntaxlab.spec.recipe import Recipe
from syntaxlab.tasks.classification import Classification
from syntaxlab.tasks.membership import from_language as membership
from syntaxlab.tasks.membership.specs import GrammarMembership
from syntaxlab.training.loop import Trainer

SOURCE = Grammar(text=format_grammar(load_grammar("arithmetic")))
LENGTH, SEEDS, TIMED_STEPS = 501, 5, 3
MULTIPLY_ADDS = 5216  # for one cell and one step, leaving out the tokens' constant contribution
_log = logging.getLogger(__name__)


def _training_setup(seed: int, steps: int) -> tuple[NCA, Classification, Recipe]:
    """Return an untrained NCA, labelled arithmetic strings, and settings to train for `steps`."""
    torch.manual_seed(derive(seed, "weights"))
    task = GrammarMembership(
        source=SOURCE, P=steps * 64, held_out=2, sample_seed=seed, negatives="paper"
    )
    recipe = Recipe(steps=steps, weight_seed=seed)
    return NCA(5), Classification(membership.build(task)), recipe


@cache
def trained(seed: int, steps: int = 2000) -> NCA:
    """Train and return an NCA that tells legal arithmetic expressions from illegal ones.

    The illegal training strings are generated as in Wei (2026).
    """
    _log.info("training the NCA of seed %d", seed)
    trainer = Trainer(*_training_setup(seed, steps))
    while not trainer.finished:
        trainer.step()
    assert isinstance(trainer.model, NCA)
    return trainer.model


def _five_steps(trainer: Trainer) -> None:
    for _ in range(5):
        trainer.step()


def train() -> Result:
    """Time an NCA's training step with the compiled kernel, against plain and optimised PyTorch.

    The times include the optimiser. All three versions get the same batches, and apply the NCA's
    update rule the same number of times.
    """
    model, data, recipe = _training_setup(0, 100)
    plain, best = copy.deepcopy(model), Hoisted(5)
    plain.wants_kernel = False
    best.load_state_dict(model.state_dict())
    times, gap = train_in_turn([model, plain, best], data, recipe, rounds=8, turn=_five_steps)
    ours, baseline, hoisted = times
    return compare(
        ours / 5,
        baseline / 5,
        best_pytorch_s=hoisted / 5,
        over_best_pytorch=hoisted / ours,
        gap=gap,
        note="gap in loss over the timed steps",
    )


class _Inference(NamedTuple):
    """The mean seconds that a trained NCA takes to classify a long string, by implementation."""

    verdict: float  # the kernel, when only the verdict is wanted
    settled: float  # the kernel, when the number of steps to convergence is wanted too
    plain: float
    hoisted: float
    gap: float  # the largest difference between the three implementations' states


def _infer(seed: int) -> _Inference:
    """Train an NCA with this seed, and time how long each implementation takes to classify.

    The test strings are 4 legal and 4 illegal arithmetic expressions of about `LENGTH` tokens.
    """
    model, language, random = trained(seed), language_of(SOURCE), scalar_rng(seed, "bench")
    member = partial(language.sample_flat, LENGTH, random)
    strings = [string for string, _ in draw_tests(language, member, "paper", range(4), random)]
    blank = model.grids()
    outcomes: list[Outcome] = []
    beliefs: dict[Tokens, float] = {}
    first = np.array(strings[0])
    grids = blank(first), PlainGrid(model.rule, first), HoistedGrid(model.rule, first)
    _, plain, best = in_turn(*(grid.step for grid in grids), rounds=TIMED_STEPS)
    gap = float(np.ptp([grid.read() for grid in grids], axis=0).max())
    verdict = seconds(lambda: beliefs.update(decide(blank, strings)))
    settled = seconds(lambda: outcomes.extend(settle(blank(np.array(s))) for s in strings))
    changed = ((beliefs[s] > 0.5) != end.accepted for s, end in zip(strings, outcomes, strict=True))
    require_agreement(sum(changed), 0)
    steps = statistics.mean(outcome.steps for outcome in outcomes)
    return _Inference(
        verdict / len(strings), settled / len(strings), plain * steps, best * steps, gap
    )


def infer() -> Result:
    """Time how fast trained NCAs classify long strings, with the compiled kernel and in PyTorch.

    Several NCAs are trained, and the result is for the one with the median speed-up.
    """
    rows = sorted(map(_infer, range(SEEDS)), key=lambda row: row.plain / row.verdict)
    median = rows[SEEDS // 2]
    return compare(
        median.verdict,
        median.plain,
        worst_speedup=rows[0].plain / rows[0].verdict,
        speedups=[round(row.plain / row.verdict, 1) for row in rows],
        with_iterations=statistics.median(row.plain / row.settled for row in rows),
        best_pytorch_s=median.hoisted,
        over_best_pytorch=median.hoisted / median.verdict,
        gap=require_agreement(max(row.gap for row in rows), 1e-2),
        note=f"the median of {SEEDS} models, on 4 legal and 4 illegal strings each; "
        f"PyTorch's time is that of {TIMED_STEPS} steps, scaled to the steps until convergence",
    )


def dense() -> Result:
    """Time one update of an NCA's cells against a matrix product with as many multiply-adds.

    This shows how near the NCA's compiled code comes to the processor's peak arithmetic rate. That
    code normally skips cells that have stopped changing, but here it computes every cell.
    """
    grid = NCA(5).grids(shortcuts=False)(np.arange(LENGTH) % 5)
    matrix = np.ones((side := round((MULTIPLY_ADDS * LENGTH**2) ** (1 / 3)), side), np.float32)
    tensor = torch.from_numpy(matrix)
    ours, *products = in_turn(
        grid.step, lambda: matrix @ matrix, lambda: tensor @ tensor, rounds=15
    )
    return compare(
        ours,
        min(products),
        note="the speed-up is the kernel's share of the faster of NumPy's and torch's rates",
    )
