"""The figure `parsing`: each recogniser's accuracy on flat, deep and nested strings."""

import pandas as pd

from syntaxlab.measures.recognition.tables import parsing as tables
from syntaxlab.report.figures.panels import panel_legend, titled_panels
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    accuracy_axis,
    dots,
    panels,
    series_by,
)
from syntaxlab.report.results import Results


def draw_parsing(table: pd.DataFrame) -> Captioned:
    groups = titled_panels(table)
    most = max(rows["test"].nunique() for _, rows in groups)
    size = max(3.7, 0.7 * most) + 1.5, 3.0
    figure, axes = panels(len(groups), 2, size, sharey=True)
    for ax, (title, rows) in zip(axes, groups, strict=True):
        tests = list(rows["test"].unique())
        for each in series_by(rows, rows["recipe"]):
            dots(ax, each, "test", tests, "accuracy", 0.8 / rows["recipe"].nunique())
        baselines = rows.filter(like="baseline_").groupby(rows["test"], sort=False).mean()
        starts = pd.RangeIndex(len(tests)) - 0.45
        ax.hlines(
            baselines.max(axis=1), starts, starts + 0.9, GREY, "--", label="best shortcut", lw=1
        )
        accuracy_axis(ax, "Balanced accuracy" if ax.get_subplotspec().is_first_col() else "")  # type: ignore[union-attr]
        ax.set(title=title, xlabel="Test, and its length in tokens")
        panel_legend(ax, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0.3)
    axes[0].set_ylim(min(0.45, table["low"].min() - 0.02), 1.03)
    return Captioned(
        figure,
        "Each dot is one set of weights on one test, with a 95% interval over strings. "
        "“Rearranged” pools the nested tests' members with the negatives that keep a member's "
        "length and token counts and have only legal bigrams, so every shortcut is at chance.",
    )


def parsing(results: Results) -> Captioned:
    return draw_parsing(tables.parsing(results))
