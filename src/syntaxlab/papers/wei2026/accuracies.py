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
    """Return a query for the models trained on the language `source` with Wei 2026's settings.

    For arithmetic, it prefers training strings nested at most one deep, but allows other depths.
    """
    stated = _STATED.replace(builtin_source=source)
    return stated.leaving(max_depth=1) if source == "arithmetic" else stated


def nca_on(source: str) -> Selection:
    """Return a query for the NCAs trained as in Wei 2026 on the built-in language `source`."""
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
    """Return a query for the tests of `models` on strings of a controlled length.

    `models` is a query for trained models, and `where` adds required settings, such as
    `length=101`. The query prefers tests whose illegal examples are random strings, but allows
    other kinds of illegal example.
    """
    return models.of("length", shape="flat", **where).leaving(**{TEST_NEGATIVES: "random"})


def augmented(models: Selection) -> Selection:
    """Return a query like `models`, but for models trained with 30% deeply nested examples."""
    return models.replace(deep=DEEP).leaving(deep_length=17)


def judged_accuracy(strings: pd.DataFrame) -> Estimate:
    """Return a model's balanced accuracy, given a row for each test string.

    Raise `NotApplicable` if the model neither accepted nor rejected some string.
    """
    if unjudged := strings["accepted"].isna().sum():
        raise NotApplicable(f"{unjudged} of its {len(strings)} strings have no verdict")
    return accuracy_of(strings)


def accuracy_claim(text: str, paper_value: float | None, band: Band, of: Selection) -> Claim:
    """Build the claim that a model's balanced accuracy lies in the range `band`.

    `text` states the claim in words, `paper_value` is the published accuracy, if any, and `of`
    selects the test results to use.
    """
    return Claim(text, paper_value, BALANCED, band, lambda r: judged_accuracy(r[of.measure]), [of])


def depth_claim(text: str, band: Band, of: Selection) -> Claim:
    """Build the claim that a model's balanced accuracy lies in `band` at every nesting depth.

    `text` states the claim in words, and `of` selects the test results and their depths.
    """
    fails = band == FAILS

    def measure(results: Results) -> Estimate:
        pick(results["depth"], depth=of.where["depth"][0 if fails else -1])  # the one that it names
        by_depth = results.each(results["depth"])
        each = [judged_accuracy(rows) for _, rows in by_depth]
        return max(each) if fails else min(each)

    quantity = f"{BALANCED} at the {'best' if fails else 'worst'} depth"
    return Claim(text, None if fails else 1, quantity, band, measure, [of])


def partial_accuracy(value: float) -> Band:
    """Return the range of measured accuracies that would confirm the published accuracy `value`.

    The range is `value` ± 0.1, with two limits. It extends at most halfway up to 1. If `value` is
    0.55 or more, it also extends at most halfway down to chance (0.5). For a `value` of 0.95 or
    more, the range is simply 0.95 and above.
    """
    if value in PERFECT:
        return PERFECT
    low = value - 0.1 if value < 0.55 else max(value - 0.1, (value + 0.5) / 2)
    return Band(low, min(value + 0.1, (value + 1) / 2))


def in_distribution(*models: Results) -> Estimate:
    """Return the lowest in-distribution test accuracy among the models, with its 95% interval."""
    runs = pd.concat(model["summary"] for model in models)
    if runs["test_no_verdict"].sum():
        raise NotApplicable("some test strings have no verdict")
    accuracy, n = runs.sort_values("test_accuracy").iloc[0][["test_accuracy", "test_examples"]]
    return proportion(np.arange(n) < round(accuracy * n))
