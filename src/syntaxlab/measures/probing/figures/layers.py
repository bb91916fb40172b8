"""The form that the figure `probes` takes when a model has too many layers for a column each."""

from typing import Any

from matplotlib.ticker import MaxNLocator, PercentFormatter

from syntaxlab.report.figures.series import Series, identify, mean_and_range, over_seeds
from syntaxlab.report.figures.style import GREY, Captioned, legend, panels

#: A model with more layers than this is drawn as a curve.
MOST_LAYERS = 5
_CONTROLS: dict[str, dict[str, Any]] = {
    "ceiling": {"label": "exact ceiling", "color": "black"},
    "window": {"label": "window of raw tokens", "color": "black", "linestyle": "--"},
    "majority": {"label": "commonest label", "color": GREY, "linestyle": ":"},
}


def curves_over_layers(shown: list[tuple[str, list[Series]]], across: int) -> Captioned:
    """Draw each model's probe accuracy against the layer.

    `shown` has the title and the series of each panel, and a row has `across` panels.
    """
    figure, axes = panels(len(shown), across, (3.2, 2.8))
    for ax, (title, series) in zip(axes, shown, strict=True):
        for each in (each for each in series if len(each.rows)):
            layers = each.rows.assign(layer=each.rows["layer"].factorize()[0] + 1)
            mean_and_range(ax, layers, "layer", "accuracy", label=each.label, **each.look)
            if layers["untrained"].notna().any():
                untrained = {**each.look, "linestyle": ":", "markerfacecolor": "white"}
                label = f"{each.label}, untrained"
                mean_and_range(ax, layers, "layer", "untrained", label=label, **untrained)
            for column, look in _CONTROLS.items():
                for level in over_seeds(layers, "layer", column)["mean"].dropna().unique():
                    line = ax.axhline(level, linewidth=0.9, zorder=0, **look)
                    identify(line, layers, f"{look['label']}: {each.label}")
        ax.set(title=title, xlabel="Layer", ylabel="Accuracy of the probe")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    legend(figure)
    return Captioned(
        figure,
        "What a linear probe reads from each layer: the smallest phrase around a word, the largest "
        "that ends with it, and its depth. Open marks are for the same architecture with fresh "
        "weights. A layer shows learnt structure only above both that control and the raw tokens. "
        "The ceiling is the best that the words which the layer has seen allow. Each panel has its "
        "own scale.",
    )
