"""The claims of Wei 2026, Appendix A: the Transformers."""

from collections.abc import Iterator

from syntaxlab.measures.probing.tables import locality
from syntaxlab.numerics.intervals import Estimate, mean
from syntaxlab.papers.rules import Band, Claim
from syntaxlab.papers.wei2026.accuracies import (
    DEEPER,
    FAILS,
    LEARNED,
    PERFECT,
    TRANSFORMERS,
    at_length,
    augmented,
    depth_claim,
    in_distribution,
    length_claim,
    partial_accuracy,
)
from syntaxlab.report.results import Results


def _sink_share(results: Results) -> Estimate:
    """Return the mean share of a transformer's attention that goes to its three most attended keys.

    Only strings of 9 tokens or more count, so uniform or local attention gives a third or less. A
    high share therefore shows attention that is concentrated on a few positions.
    """
    maps = locality(results)
    return mean(maps.loc[maps["string"].str.count(" ") >= 8, "sink_share"])


def claims() -> Iterator[Claim]:
    """Yield the claims that Wei 2026's Appendix A makes about its Transformer baselines."""
    widest, deep = TRANSFORMERS[64], augmented(TRANSFORMERS[64])
    yield Claim(
        "All four Transformers are right on the training distribution",
        1,
        "the worst one's test accuracy",
        Band(low=0.99),
        in_distribution,
        [*TRANSFORMERS.values()],
        is_share=True,
    )
    by_length, by_depth = "transformer_length", "transformer_depth"
    for width in 8, 16, 32:
        text = f"The Transformer of width {width} is near chance at length 50"
        yield length_claim(text, 0.5, FAILS, at_length(TRANSFORMERS[width], length=51), by_length)
    text = "The Transformer of width 64 is right at length 1000"
    yield length_claim(text, 1, PERFECT, at_length(widest, length=1001), by_length)
    yield Claim(
        "The Transformer's attention is not local, but gathers on a few keys",
        None,
        "the share of attention on the three most attended keys, over probes and layers",
        Band(low=0.5),
        _sink_share,
        [widest.of("attention")],
        on_strings=False,
        figure="attention",
        premises=[LEARNED],
    )
    text = "The Transformer fails on pure nesting from depth 2"
    yield depth_claim(text, FAILS, widest.of("depth", inputs="pure", depth=DEEPER), by_depth)
    text = "The deep-augmented Transformer reaches depth 7"
    yield depth_claim(
        text, PERFECT, deep.of("depth", inputs="pure", depth=tuple(range(8))), by_depth
    )
    text, band = "The deep-augmented Transformer regresses at length 100", partial_accuracy(0.745)
    yield length_claim(text, 0.745, band, at_length(deep, length=101))
