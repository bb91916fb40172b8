"""The claims of Wei 2026, Appendix A: the Transformers."""

from collections.abc import Iterator
from functools import partial

from syntaxlab.intervals import mean
from syntaxlab.report.claims.accuracies import (
    ACCURACY_MARGIN,
    BALANCED,
    DEEPER,
    FAILS,
    PERFECT,
    first_accuracy,
    in_distribution,
)
from syntaxlab.report.claims.rules import Band, Claim, around, pick
from syntaxlab.report.tables import wei


def claims() -> Iterator[Claim]:
    length = partial(first_accuracy, "length")
    depth = partial(first_accuracy, "depth", study="transformer_depth", inputs="pure")
    yield Claim(
        "All four Transformers are right on the training distribution",
        1,
        "the worst one's test accuracy, over strings",
        Band(low=0.99),
        partial(in_distribution, study="transformers"),
    )
    for width in 8, 16, 32:
        yield Claim(
            f"The Transformer of width {width} is near chance at length 50",
            0.5,
            BALANCED,
            FAILS,
            partial(length, study="transformers", width=width, length=51),
        )
    yield Claim(
        "The Transformer of width 64 is right at length 1000",
        1,
        BALANCED,
        PERFECT,
        partial(length, study="transformers", width=64, length=1001),
    )
    yield Claim(
        "Its attention is not local",
        0.33,
        "mean locality score, over probes and layers",
        Band(0.28, 0.38),
        lambda results: mean(pick(wei.locality(results), study="attention")["locality"]),
    )
    yield Claim(
        "It fails on pure nesting from depth 2",
        None,
        BALANCED,
        FAILS,
        partial(depth, model="tf64", depth=DEEPER),
    )
    yield Claim(
        "Deep-augmented, it reaches depth 7",
        1,
        BALANCED,
        PERFECT,
        partial(depth, model="tf64_deep", depth=7),
    )
    yield Claim(
        "Deep-augmented, it regresses at length 100",
        0.745,
        BALANCED,
        around(0.745, ACCURACY_MARGIN),
        partial(length, study="transformer_depth", model="tf64_deep", length=101),
    )
