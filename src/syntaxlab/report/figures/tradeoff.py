"""One set of weights for both length and depth."""

import pandas as pd

from syntaxlab.report.figures.style import (
    COLOURS,
    GREY,
    MOST_PANELS,
    Plate,
    Series,
    accuracy_axis,
    dots,
    legend,
    panels,
)
from syntaxlab.report.results import Results
from syntaxlab.report.tables import tradeoff as tables

_SHORTCUTS = {"by_counts": ("token counts", "--"), "by_bigrams": ("bigram scanner", ":")}


def _tally(rows: pd.DataFrame) -> str:
    counts = rows.dropna(subset="target").groupby("test", sort=False)["met"].agg(["sum", "size"])
    return "; ".join(f"{test}: {met} of {n}" for test, (met, n) in counts.iterrows())


def tradeoff(results: Results) -> Plate:
    table = tables.tradeoff(results)
    models = list(table["model"].value_counts().index)
    tests = list(table.groupby("test", sort=False))[:MOST_PANELS]
    figure, axes = panels(len(tests), 2, (4.4, 3.1), sharey=True)
    for ax, (test, rows) in zip(axes, tests, strict=True):
        order = [model for model in models if model in set(rows["model"])]
        dots(ax, Series("one seed", rows, COLOURS[0], "o", 0), "model", order, "accuracy", 0.9)
        if pd.notna(target := rows["target"].iloc[0]):
            ax.axhline(target, color=COLOURS[1], linewidth=1, label="target", zorder=0)
        for name, (label, style) in _SHORTCUTS.items():
            score = rows[f"baseline_{name}"].mean()
            ax.axhline(score, color=GREY, linestyle=style, linewidth=1, label=label, zorder=0)
        accuracy_axis(ax)
        ax.set(title=test, xlabel="Training recipe", ylim=(0.4, 1.02))
    legend(figure)
    return Plate(
        figure,
        "The same weights on each test, against near misses, with 95% intervals over strings. A "
        "recipe breaks the trade-off if its seeds reach every target. Seeds of "
        f"{models[0]} that reach it: {_tally(table[table['model'] == models[0]])}. Recipes with "
        "one seed are the ablation: compare each with quarter_steps to see what it lacks.",
    )
