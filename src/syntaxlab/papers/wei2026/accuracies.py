"""The settings of Wei 2026's models, and the rules for its claims about accuracy.

The paper's "100%" is read as at least 95%, since a finite test cannot show more.
"""

from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.recognition.tables.accuracy import TEST_NEGATIVES, accuracy_of
from syntaxlab.numerics.intervals import Estimate, proportion
from syntaxlab.papers.rules import Band, Claim, pick
from syntaxlab.papers.selection import Selection
from syntaxlab.report.results import Results

PERFECT, FAILS = Band(low=0.95), Band(high=0.65)
BALANCED = "balanced accuracy"
DEEPER = tuple(range(2, 11))
DEEP = 0.3  # the share of deep examples, where training has them

#: The settings that the paper states for every run. It gives the number of steps only roughly.
_STATED = Selection({}, one_model=True).replace(
    task="membership", max_length=12, deep=0, curriculum=0, in_order=True, batch=64,
    optimizer="adam", lr=1e-3, warmup=0, decay=False, weight_decay=0, average=0, at=None,
    negatives="paper", noise=(0, None), min_length=1, language_model_loss=0, next_symbol_loss=0,
    **{TEST_NEGATIVES: ("paper", "random", None)},
).leaving(sampler="by_length", clip=1, **{TEST_NEGATIVES: "paper"})  # fmt: skip


def _runs_on(source: str) -> Selection:
    """Select the runs on a source with the paper's settings. It mentions depth only
    for arithmetic.
    """
    stated = _STATED.replace(builtin_source=source)
    return stated.leaving(max_depth=1) if source == "arithmetic" else stated


def nca_on(source: str) -> Selection:
    """Select the runs of the paper's NCA on a built-in source."""
    stated = _runs_on(source).replace(builtin_model="nca", width=16, rollout="paper")
    return stated.leaving(padding="zeros", rollout_per="string")


NCA = nca_on("arithmetic")
_TRANSFORMER = _runs_on("arithmetic").replace(
    builtin_model="transformer",
    heads=(2, 4),
    position_encoding="learned",
    causal=False,
    norm="after",
)
TRANSFORMERS = {
    width: _TRANSFORMER.replace(width=width, layers=layers).leaving(pooling="mean", dropout=0.1)
    for width, layers in ((8, 1), (16, 2), (32, 2), (64, 2))
}


def at_length(models: Selection, **where: Any) -> Selection:
    """Select these models' length tests, whose primary reading has random negatives."""
    return models.of("length", shape="flat", **where).leaving(**{TEST_NEGATIVES: "random"})


def augmented(models: Selection) -> Selection:
    """Select the same models trained with a share of deeply nested examples."""
    return models.replace(deep=DEEP).leaving(deep_length=17)


def judged_accuracy(strings: pd.DataFrame) -> Estimate:
    """Return the balanced accuracy, or raise `NotApplicable` if any string has no verdict."""
    if unjudged := strings["accepted"].isna().sum():
        raise NotApplicable(f"{unjudged} of its {len(strings)} strings have no verdict")
    return accuracy_of(strings)


def accuracy_claim(text: str, paper_value: float | None, band: Band, of: Selection) -> Claim:
    """Return the claim that the balanced accuracy of the selected test lies in `band`."""
    return Claim(text, paper_value, BALANCED, band, lambda r: judged_accuracy(r[of.measure]), [of])


def depth_claim(text: str, band: Band, of: Selection) -> Claim:
    """Return the claim that the balanced accuracy lies in `band` at every selected depth."""
    fails = band == FAILS

    def measure(results: Results) -> Estimate:
        pick(results["depth"], depth=of.where["depth"][0 if fails else -1])  # the one that it names
        by_depth = results.each(results["depth"])
        each = [judged_accuracy(rows) for _, rows in by_depth]
        return max(each) if fails else min(each)

    quantity = f"{BALANCED} at the {'best' if fails else 'worst'} depth"
    return Claim(text, None if fails else 1, quantity, band, measure, [of])


def partial_accuracy(value: float) -> Band:
    """Return the range that confirms a published accuracy between chance and 100%.

    It reaches 0.1 either way, but at most halfway to 100%, and at most halfway to chance unless the
    value is itself near chance. A value of 95% or more is read as 100%.
    """
    if value in PERFECT:
        return PERFECT
    low = value - 0.1 if value < 0.55 else max(value - 0.1, (value + 0.5) / 2)
    return Band(low, min(value + 0.1, (value + 1) / 2))


def in_distribution(*models: Results) -> Estimate:
    """Return the test accuracy on the training distribution of the worst of the models."""
    runs = pd.concat(model["summary"] for model in models)
    if runs["test_no_verdict"].sum():
        raise NotApplicable("some test strings have no verdict")
    accuracy, n = runs.sort_values("test_accuracy").iloc[0][["test_accuracy", "test_examples"]]
    return proportion(np.arange(n) < round(accuracy * n))
