"""The figure `parsing`: each recogniser's accuracy on flat, deep and nested strings."""

import pandas as pd

from syntaxlab.measures.recognition.tables import parsing as tables
from syntaxlab.report.figures.panels import (
    by_study_and_source,
    panel_legend,
)
from syntaxlab.report.figures.series import (
    baseline_marks,
    dots,
    series_by,
)
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    accuracy_axis,
    panels,
)
from syntaxlab.report.results import Results


def draw_parsing(table: pd.DataFrame) -> Captioned:
    """Draw each recogniser's accuracy on tests of nested structure, beside the best baseline.

    `table` has a row for each trained model and test, as `tables.parsing` returns it. There is a
    panel for each study and language.
    """
    groups = by_study_and_source(table)
    most = max(rows["test"].nunique() for _, rows in groups)
    size = max(3.7, 0.7 * most) + 1.5, 3.0
    figure, axes = panels(len(groups), 2, size, sharey=True)
    for ax, (title, rows) in zip(axes, groups, strict=True):
        tests = list(rows["test"].unique())
        for each in series_by(rows, rows["recipe"]):
            dots(ax, each, "test", tests, "accuracy", 0.8 / rows["recipe"].nunique())
            baselines = each.rows.filter(like="baseline_").groupby(each.rows["test"]).mean()
            look = {"colors": GREY, "linestyles": "--", "linewidth": 1, "label": "best baseline"}
            baseline_marks(ax, each, baselines.max(axis=1), tests, **look)
        accuracy_axis(ax, "Balanced accuracy" if ax.get_subplotspec().is_first_col() else "")  # type: ignore[union-attr]
        ax.set(title=title, xlabel="Test, and its length in tokens")
        panel_legend(ax, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0.3)
    axes[0].set_ylim(min(0.45, table["low"].min() - 0.02), 1.03)
    rearranged = (
        " “Rearranged” pools the nested tests' members with the negatives that keep a member's "
        "length and token counts and have only legal bigrams, so every baseline is at chance."
    )
    return Captioned(
        figure,
        "Each dot is one run on one test, with a 95% interval over strings. A string with no "
        "verdict counts as wrong."
        + (rearranged if table["test"].str.startswith("rearranged").any() else ""),
    )


def parsing(results: Results) -> Captioned:
    """Draw each trained recogniser's accuracy on tests of nested structure.

    The tests use strings of a set nesting depth, the least nested strings ("flat"), and strings
    drawn with the grammar's probabilities ("nested"). A further test, "rearranged", has illegal
    strings that no check of length, token counts or bigrams can reject.
    """
    return draw_parsing(tables.parsing(results))
