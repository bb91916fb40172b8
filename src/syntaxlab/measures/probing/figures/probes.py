"""The figure `probes`: the accuracy of linear probes, beside their controls."""

from typing import Any

from matplotlib.axes import Axes

from syntaxlab.measures.probing.figures.layers import MOST_LAYERS, curves_over_layers
from syntaxlab.report.figures.numbers import describe
from syntaxlab.report.figures.panels import by_source
from syntaxlab.report.figures.series import Series, identify, seed_dots, seed_mean
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    accuracy_axis,
    legend,
    literal,
    panels,
)
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import largest_sample

_LINES: dict[str, dict[str, Any]] = {
    "ceiling": {"label": "exact ceiling", "color": "black"},
    "window": {"label": "window of raw tokens", "color": "black", "linestyle": "--"},
    "majority": {"label": "commonest label", "color": GREY, "linestyle": ":"},
}
_UNTRAINED: dict[str, Any] = {"label": "untrained", "color": GREY, "marker": "o", "mfc": "white"}


def draw_layers(ax: Axes, series: list[Series], score: str, lines: dict[str, Any]) -> None:
    """Draw a probe's result on each layer of each model, beside that of an untrained model.

    Each of `series` holds one experimental condition's results, and `score` names the column to
    plot, such as the accuracy. Further baselines are drawn as horizontal lines: `lines` maps each
    baseline's column name to its line style.
    """
    columns = [
        (each, literal(layer), rows)
        for each in series
        for layer, rows in each.rows.groupby("layer", sort=False)
    ]
    for x, (each, layer, rows) in enumerate(columns):
        for column, look in lines.items():
            if rows[column].notna().any():
                level = ax.hlines(seed_mean(rows, column), x - 0.5, x + 0.5, linewidth=1, **look)
                identify(level, rows, f"{look['label']}: {each.label}", x=layer)
        trained = {"label": each.label, **each.look}
        for shift, column, look in (0.15, score, trained), (-0.15, "untrained", _UNTRAINED):
            if rows[column].notna().any():
                drawn = seed_dots(ax, [x + shift] * len(rows), rows[column], rows, **look)
                name = each.label if look is trained else f"untrained: {each.label}"
                describe(drawn, series=name, x=layer)
    names = [layer for _, layer, _ in columns]
    if len(set(names)) < len(names):  # several models have a layer of the same name
        names = [f"{literal(rows['model'].iloc[0])}\n{layer}" for _, layer, rows in columns]
    ax.set_xticks(range(len(columns)), names)
    ax.set_xlabel("Layer")


def probes(results: Results) -> Captioned:
    """Draw the accuracy of linear probes on each layer, beside an untrained model and baselines.

    There is a panel for each data source and each property that is probed for.
    """
    sources = by_source(results, largest_sample(results, results["probes"]))
    shown = [
        (f"{title}: {literal(target)}", [each.within(rows) for each in panel.series])
        for title, panel in sources
        for target, rows in panel.rows.groupby("target", sort=False)
    ]
    across = max(panel.rows["target"].nunique() for _, panel in sources)
    if results["probes"].groupby("run")["layer"].nunique().max() > MOST_LAYERS:
        return curves_over_layers(shown, across)
    layers = max(sum(each.rows["layer"].nunique() for each in p.series) for _, p in sources)
    figure, axes = panels(len(shown), across, (max(2.8, 0.5 * layers), 2.5), sharey=True)
    for ax, (title, series) in zip(axes, shown, strict=True):
        draw_layers(ax, series, "accuracy", _LINES)
        ax.set_title(title)
    accuracy_axis(axes[0], "Accuracy of the probe")
    legend(figure)
    return Captioned(
        figure,
        "What a linear probe reads from each layer, at the largest training set size: the "
        "smallest phrase around a token, the largest that ends with it, and its depth; or a "
        "hidden symbol of the Random Hierarchy Model, on held-out rules. Each dot is one seed. A "
        "layer shows learnt structure only above both the untrained model and the raw tokens. The "
        "ceiling is the best that the tokens which the layer has seen allow.",
    )
