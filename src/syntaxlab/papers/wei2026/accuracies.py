"""The settings of Wei 2026's models, and the rules for its claims about accuracy.

The paper's "100%" is read as at least 95%, since a finite test cannot show more.
"""

from typing import Any

import pandas as pd

from syntaxlab.measures.recognition.tables.accuracy import (
    TEST_NEGATIVES,
    accuracy_of,
    with_baselines,
)
from syntaxlab.numerics.intervals import Estimate, wilson
from syntaxlab.papers.rules import Band, Claim, Null, Premise, pick
from syntaxlab.papers.selection import Selection
from syntaxlab.report.results import Results

PERFECT, FAILS = Band(low=0.95), Band(high=0.65)
BALANCED = "balanced accuracy"
DEEPER = tuple(range(2, 11))
DEEP = 0.3  # the share of deep examples, where training has them

#: The settings that the paper states for every run. It gives the number of steps only roughly.
#: The values in `leaving` are those of the paper as written, and others make another reading.
_STATED = Selection({}, one_model=True).replace(
    task="membership", max_length=12, deep=0, curriculum=0, in_order=True, batch=64,
    optimizer="adam", lr=1e-3, warmup=0, decay=False, weight_decay=0, average=0, at=None,
    negatives="paper", noise=(0, None), min_length=1, language_model_loss=0, next_symbol_loss=0,
    **{TEST_NEGATIVES: ("paper", "random", None)},
).leaving(max_depth=None, sampler="by_length", clip=1, **{TEST_NEGATIVES: "paper"})  # fmt: skip


def nca_on(source: str) -> Selection:
    """Return a query for the NCAs trained as in Wei 2026 on the built-in language `source`."""
    stated = _STATED.replace(builtin_source=source, builtin_model="nca", width=16, rollout="paper")
    return stated.leaving(padding="zeros", rollout_per="string")


NCA = nca_on("arithmetic")
_TRANSFORMER = _STATED.replace(
    builtin_source="arithmetic",
    builtin_model="transformer",
    heads=(2, 4),
    position_encoding="learned",
    causal=False,
    norm="after",
)
TRANSFORMERS = {
    width: _TRANSFORMER.replace(width=width, layers=layers).leaving(pooling="mean", dropout=0)
    for width, layers in ((8, 1), (16, 2), (32, 2), (64, 2))
}


def at_length(models: Selection, **where: Any) -> Selection:
    """Return a query for the tests of `models` on strings of a controlled length.

    `models` is a query for trained models, and `where` adds required settings, such as
    `length=101`.
    """
    return models.of("length", shape="flat", **where)


def augmented(models: Selection) -> Selection:
    """Return a query like `models`, but for models trained with 30% deeply nested examples."""
    return models.replace(deep=DEEP).leaving(deep_length=None)


def in_distribution(*models: Results) -> Estimate:
    """Return the lowest in-distribution test accuracy among the models, with its 95% interval."""
    runs = pd.concat(model["summary"] for model in models)
    return wilson(*runs.sort_values("test_accuracy").iloc[0][["test_accuracy", "test_examples"]])


#: A model that has learned nothing is also near chance, and also has a flat grid.
LEARNED = Premise("learn the task", lambda results: in_distribution(results).value in PERFECT)


def surface_null(measure: str) -> Null:
    """Return the null that scores the strings of `measure` by their surface, without parsing.

    It accepts a string whose length, token counts and bigrams are all possible in the language. As
    with the model, its accuracy is that in the worst of the tested conditions, such as depths.
    """

    def worst(results: Results) -> float:
        tests = results.across(with_baselines(results[measure]), "seed")
        return min(accuracy_of(strings, "together").value for _, strings in tests)

    return Null("a check of length, token counts and bigrams", worst)


def _guard(band: Band, measure: str) -> dict[str, Any]:
    """Return the null that goes with a claim of success, or the premise of a claim of failure."""
    return {"null": surface_null(measure)} if band == PERFECT else {"premises": [LEARNED]}


def length_claim(
    text: str, paper_value: float, band: Band, of: Selection, figure: str | None = None
) -> Claim:
    """Build the claim that a model's balanced accuracy at one length lies in the range `band`.

    `text` states the claim in words, and `of` selects the test results to use.
    """
    return Claim(
        text,
        paper_value,
        BALANCED,
        band,
        lambda results: accuracy_of(results["length"]),
        [of],
        is_share=True,
        figure=figure,
        **_guard(band, "length"),
    )


def depth_claim(text: str, band: Band, of: Selection, figure: str) -> Claim:
    """Build the claim that a model's balanced accuracy lies in `band` at every nesting depth.

    `text` states the claim in words, and `of` selects the test results and their depths.
    """
    fails = band == FAILS

    def measure(results: Results) -> Estimate:
        pick(results["depth"], depth=of.where["depth"][0 if fails else -1])  # the one that it names
        by_depth = results.each(results["depth"])
        each = [accuracy_of(rows) for _, rows in by_depth]
        return max(each) if fails else min(each)

    return Claim(
        text,
        None if fails else 1,
        f"{BALANCED} at the {'best' if fails else 'worst'} depth",
        band,
        measure,
        [of],
        is_share=True,
        figure=figure,
        **_guard(band, "depth"),
    )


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
