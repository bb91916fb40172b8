"""Wei 2026's two signs of CKY-like parsing in an NCA, measured on regular languages as well."""

from syntaxlab.papers.wei2026 import tables as wei
from syntaxlab.report.figures.series import (
    dots,
    series,
)
from syntaxlab.report.figures.style import (
    Captioned,
    legend,
    panels,
)
from syntaxlab.report.results import Results

_SIGNS = {"variance": "Grid variance", "r": "Pearson r with the CKY chart"}


def regular_controls(results: Results) -> Captioned:
    """Draw Wei 2026's two signs of parsing in an NCA, for regular and context-free languages.

    The signs are the variance of the NCA's final cell states, and their Pearson correlation with
    the CKY chart. The published values are marked beside the measured ones.
    """
    table = wei.languages(results)
    order = list(table.groupby("source")["variance"].mean().sort_values().index)
    figure, axes = panels(2, size=(4.4, 3.3))
    for ax, (value, label) in zip(axes, _SIGNS.items(), strict=True):
        bounded = table.rename(columns={f"{value}_low": "low", f"{value}_high": "high"})
        # Both signs are measured on sampled strings, so a study's `example` makes no new series.
        for each in series(results, bounded, ["source", "example"]):
            dots(ax, each, "source", order, value, width=0.6)
        if (paper := table.dropna(subset=f"paper_{value}").drop_duplicates("source")).size:
            places = paper["source"].map(order.index)
            ax.plot(places, paper[f"paper_{value}"], "x", color="black", label="Wei 2026")
        ax.set(xlabel="Language", ylabel=label)
    legend(figure)
    return Captioned(
        figure,
        "The paper's two signs of Proto-CKY, by language. a_star, a_star_b_star, flat_arithmetic "
        "and parity are regular. If the last two rank among the context-free languages, the signs "
        "do not mark hierarchy. Each dot is one seed; r is missing where the chart is constant.",
    )
