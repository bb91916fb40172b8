"""Probes beside their controls."""

from typing import Any

import numpy as np

from syntaxlab.report.figures.panels import by_source, largest_sample
from syntaxlab.report.figures.style import (
    COLOURS,
    GREY,
    Captioned,
    accuracy_axis,
    legend,
    literal,
    panels,
)
from syntaxlab.report.results import Results

_LINES: dict[str, dict[str, Any]] = {
    "ceiling": {"label": "exact ceiling", "color": "black"},
    "window": {"label": "window of raw tokens", "color": COLOURS[1], "linestyle": "--"},
    "majority": {"label": "commonest label", "color": GREY, "linestyle": ":"},
}
_DOTS: dict[str, dict[str, Any]] = {
    "accuracy": {"label": "trained", "color": COLOURS[0]},
    "untrained": {"label": "untrained", "color": GREY, "markerfacecolor": "white"},
}


def probes(results: Results) -> Captioned:
    table = largest_sample(results["probes"])
    table = table.assign(place=table["model"] + "\n" + table["layer"])
    sources = by_source(results, table)
    across = max(rows["target"].nunique() for _, rows in sources)
    width = max(2.8, 0.75 * table["place"].nunique())
    figure, axes = panels(len(sources) * across, across, (width, 2.5), sharey=True)
    for k, (title, of_source) in enumerate(sources):
        row, targets = axes[k * across : (k + 1) * across], of_source.groupby("target", sort=False)
        for ax, (target, rows) in zip(row, targets, strict=False):
            places = rows.groupby("place", sort=False)
            x = np.arange(places.ngroups)
            for column, look in _LINES.items():
                ax.hlines(places[column].mean(), x - 0.5, x + 0.5, linewidth=1, **look)
            for shift, (column, look) in zip((0.1, -0.1), _DOTS.items(), strict=True):
                ax.plot(places.ngroup() + shift, rows[column], "o", markersize=4, **look)
            ax.set_xticks(x, map(literal, rows["place"].unique()), fontsize=8)
            ax.set_title(f"{title}: {target}")
        accuracy_axis(row[0], "Accuracy of the probe")
        for spare in row[targets.ngroups :]:
            spare.remove()
    legend(figure)
    return Captioned(
        figure,
        "What a linear probe reads from each layer, at the largest P: the smallest phrase around a "
        "token, the largest that ends with it, and its depth; or a hidden symbol of the Random "
        "Hierarchy Model, on held-out rules. Each dot is one seed. A layer shows learnt structure "
        "only above both the untrained model and the raw tokens. The ceiling is the best that the "
        "tokens which the layer has seen allow.",
    )
