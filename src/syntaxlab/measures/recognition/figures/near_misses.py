"""The figures `near_misses` and `shortcuts`: accuracy by kind of string, and beside
the baselines.
"""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.measures.recognition.tables import accuracy
from syntaxlab.report.figures.series import (
    Series,
    baseline_marks,
    dots,
    facets,
    over_seeds,
)
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    accuracy_axis,
    legend,
    literal,
    panels,
)
from syntaxlab.report.results import Results

_STYLES: tuple[dict[str, Any], ...] = (
    *({"colors": GREY, "linestyles": dash, "linewidth": 1.1} for dash in (":", "--", "-")),
    {"colors": GREY, "linewidth": 5, "alpha": 0.25},  # wide, since it often equals another one
)


def near_misses(results: Results) -> Captioned:
    """Draw the accuracy on legal strings and on each kind of nearly legal string.

    Each string length has two panels. In the "flat" one, strings have the least nesting depth that
    their length allows. In the "nested" one, they are drawn with the grammar's probabilities.
    """
    table = accuracy.near_misses(results).query("kind != 'all'")
    order = sorted(set(table["kind"]), key=lambda kind: (kind != "legal", kind))
    groups = facets(
        results, table.sort_values(["shape", "length"], kind="stable"), ["shape", "length"]
    )
    figure, axes = panels(len(groups), 4, (2.8, 3), sharey=True)
    for ax, panel in zip(axes, groups, strict=True):
        for each in panel.series:
            dots(ax, each, "kind", order, "accuracy")
        title = f"{panel.where['shape'].capitalize()}, {panel.where['length']} tokens"
        ax.set(title=title, xlabel="Kind of string")
    accuracy_axis(axes[0], "Accuracy")
    legend(figure)
    unbalanced = "Unbalanced strings have only legal bigrams, so no local check can reject them. "
    return Captioned(
        figure,
        "Accuracy on legal strings and on each kind of illegal string. "
        f"{accuracy.negatives_used(table)} {unbalanced if 'unbalanced' in order else ''}"
        "Each dot is one seed, with its 95% interval. A string with no verdict counts as wrong. "
        "See which kinds a model lets through.",
    )


def _draw_beside_baselines(ax: Axes, drawn: list[Series]) -> None:
    """Draw each model's accuracy on each test as a dot for each seed, and mark the baselines.

    `drawn` holds each model's results. The baselines check only length, token counts or bigrams, or
    all three, and their accuracies are averaged over seeds.
    """
    order = list(dict.fromkeys(test for each in drawn for test in each.rows["test"]))
    for each in drawn:
        dots(ax, each, "test", order, "accuracy")
        for (name, label), style in zip(accuracy.BASELINES.items(), _STYLES, strict=True):
            scores = over_seeds(each.rows, "test", f"baseline_{name}")["mean"]
            baseline_marks(ax, each, scores, order, label=label, **style)


def _title(where: dict[str, str]) -> str:
    """Return a panel's title, which says how the illegal test strings were made.

    `where` holds the settings that the panel's tests share.
    """
    negatives = where.get(accuracy.TEST_NEGATIVES)
    return literal(f"Negatives: {negatives}" if negatives else "The file's own negatives")


def shortcuts(results: Results) -> Captioned:
    """Draw each model's accuracy beside baselines that check only length, token counts or bigrams.

    There is a panel for each way of generating the illegal test strings.
    """
    tests = results.get("length"), results["near_misses"]
    tables = [accuracy.by_length(results, strings) for strings in tests if len(strings)]
    table = pd.concat(tables, ignore_index=True)
    table["shape"] = table["shape"].fillna("flat")
    # The two measures give the same test if they have the same settings. The larger one is kept.
    largest_first = table.sort_values("strings", ascending=False, kind="stable")
    table = largest_first.drop_duplicates(results.keys(table)).sort_index()
    table["test"] = table["shape"] + ", " + table["length"].astype(str)
    groups = facets(results, table, [accuracy.TEST_NEGATIVES], ["shape", "length"])
    figure, axes = panels(len(groups), size=(4.4, 3.2), sharey=True)
    for ax, panel in zip(axes, groups, strict=True):
        _draw_beside_baselines(ax, panel.series)
        ax.set(title=_title(panel.where), xlabel="Strings, and their length")
    accuracy_axis(axes[0])
    axes[0].set_ylim(min(0.4, table["low"].min() - 0.02), 1.02)
    legend(figure)
    return Captioned(
        figure,
        "Each seed's accuracy, with its 95% interval, beside three baselines on the same strings: "
        "accept every length that has a member; check token counts; check each pair of "
        "neighbours. A model shows more than these checks only where it lies above the line of "
        "all three together. A string with no verdict counts as wrong.",
    )
