"""Accuracy on near misses, and beside baselines that look only at a string's surface."""

from typing import Any

import numpy as np

from syntaxlab.measures.recognition.tables import accuracy
from syntaxlab.report.figures.style import (
    GREY,
    MOST_PANELS,
    Captioned,
    accuracy_axis,
    dots,
    legend,
    panels,
    series,
)
from syntaxlab.report.results import Results

_STYLES: tuple[dict[str, Any], ...] = (
    *({"colors": GREY, "linestyles": dash, "linewidth": 1.1} for dash in (":", "--", "-")),
    {"colors": GREY, "linewidth": 5, "alpha": 0.25},  # wide, as it often covers one of the others
)


def near_misses(results: Results) -> Captioned:
    table = accuracy.near_misses(results).query("kind != 'all'")
    order = sorted(set(table["kind"]), key=lambda kind: (kind != "legal", kind))
    groups = list(table.groupby(["shape", "length"]))[:MOST_PANELS]
    figure, axes = panels(len(groups), 4, (2.8, 3), sharey=True)
    for ax, ((shape, length), rows) in zip(axes, groups, strict=True):
        for each in series(results, table, ["shape", "length"]):
            dots(ax, each.within(rows), "kind", order, "accuracy")
        ax.set(title=f"{shape.capitalize()}, {length} tokens", xlabel="Kind of string")
    accuracy_axis(axes[0], "Accuracy")
    legend(figure)
    return Captioned(
        figure,
        "Accuracy on legal strings and on near misses of the same length (within one token, for "
        "an insertion or deletion). Unbalanced strings have only legal bigrams, so no local check "
        "can reject them. Each dot is one seed, with its 95% interval. "
        "See which kinds a model lets through.",
    )


def shortcuts(results: Results) -> Captioned:
    tests = {"The paper's negatives": results.get("length"), "Near misses": results["near_misses"]}
    tests = {title: strings for title, strings in tests.items() if len(strings)}
    figure, axes = panels(len(tests), size=(4.4, 3.2), sharey=True)
    for ax, (title, strings) in zip(axes, tests.items(), strict=True):
        table = accuracy.by_length(results, strings)
        table["test"] = table.get("shape", "flat") + ", " + table["length"].astype(str)
        order = list(dict.fromkeys(table["test"]))
        for each in series(results, table, ["shape", "length"]):
            dots(ax, each, "test", order, "accuracy")
        for (name, label), style in zip(accuracy.BASELINES.items(), _STYLES, strict=True):
            scores = table.groupby("test", sort=False)[f"baseline_{name}"].mean()
            x = np.arange(len(order))
            ax.hlines(scores, x - 0.45, x + 0.45, label=label, zorder=0, **style)
        ax.set(title=title, xlabel="Strings, and their length")
    accuracy_axis(axes[0])
    axes[0].set_ylim(0.4, 1.02)
    legend(figure)
    return Captioned(
        figure,
        "Each seed's accuracy, with its 95% interval, beside three shortcuts on the same strings: "
        "accept every length that has a member; check token counts; check each pair of "
        "neighbours. A model shows more than shortcuts only where it lies above the line of all "
        "three together.",
    )
