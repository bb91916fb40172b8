"""One set of weights for both length and depth."""

from syntaxlab.report.figures.controls import dots
from syntaxlab.report.figures.style import (
    COLOURS,
    GREY,
    Plate,
    Series,
    accuracy_axis,
    legend,
    panels,
)
from syntaxlab.report.results import Results
from syntaxlab.report.tables import beyond


def tradeoff(results: Results) -> Plate:
    table = beyond.tradeoff(results)
    order, tests = list(dict.fromkeys(table["model"])), list(table.groupby("test", sort=False))
    figure, axes = panels(len(tests), size=(3.6, 3.4), sharey=True)
    for ax, (test, rows) in zip(axes, tests, strict=True):
        dots(
            ax, Series("one seed", rows, COLOURS[0], "o", 0), "model", order, "accuracy", width=0.7
        )
        ax.axhline(rows["target"].iloc[0], color=COLOURS[1], linestyle="--", label="target")
        ax.axhline(
            rows["baseline_by_bigrams"].mean(), color=GREY, linestyle=":", label="bigram scanner"
        )
        ax.set(title=test, xlabel="Training recipe")
    accuracy_axis(axes[0], "Balanced accuracy on near misses")
    axes[0].set_ylim(0.4, 1.02)
    legend(figure)
    return Plate(
        figure,
        "The same weights on three tests, with 95% intervals over strings. A recipe breaks the "
        "trade-off if its seeds are above the target in all three panels. "
        "Recipes with one seed are the ablation, which trains for fewer steps.",
    )
