"""The form that the figure `probes` takes when a model has too many layers for a column each."""

from typing import Any

from matplotlib.ticker import MaxNLocator, PercentFormatter

from syntaxlab.report.figures.series import Facet, mean_and_range
from syntaxlab.report.figures.style import GREY, Captioned, legend, literal, panels

#: A model with more layers than this is drawn as a curve.
MOST_LAYERS = 5
_CONTROLS: dict[str, dict[str, Any]] = {
    "ceiling": {"label": "exact ceiling", "color": "black"},
    "window": {"label": "window of raw tokens", "color": "black", "linestyle": "--"},
    "majority": {"label": "commonest label", "color": GREY, "linestyle": ":"},
}


def curves_over_layers(sources: list[tuple[str, Facet]]) -> Captioned:
    """Draw each model's probe accuracy against the layer, in a panel for each source and label."""
    across = max(panel.rows["target"].nunique() for _, panel in sources)
    figure, axes = panels(len(sources) * across, across, (3.2, 2.8))
    for k, (title, panel) in enumerate(sources):
        row, targets = axes[k * across : (k + 1) * across], panel.rows["target"].unique()
        for ax, target in zip(row, targets, strict=False):
            rows = panel.rows[panel.rows["target"] == target]
            for each in (each.within(rows) for each in panel.series):
                layers = each.rows.assign(layer=each.rows["layer"].factorize()[0] + 1)
                mean_and_range(ax, layers, "layer", "accuracy", label=each.label, **each.look)
                untrained = {**each.look, "linestyle": ":", "markerfacecolor": "white"}
                label = f"{each.label}, untrained"
                mean_and_range(ax, layers, "layer", "untrained", label=label, **untrained)
                for column, look in _CONTROLS.items():
                    for level in layers.groupby("layer")[column].mean().dropna().unique():
                        ax.axhline(level, linewidth=0.9, zorder=0, **look)
            ax.set(title=f"{title}: {literal(target)}", xlabel="Layer")
            ax.xaxis.set_major_locator(MaxNLocator(integer=True))
            ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            ax.yaxis.set_major_formatter(PercentFormatter(1))
        row[0].set_ylabel("Accuracy of the probe")
        for spare in row[len(targets) :]:
            spare.remove()
    legend(figure)
    return Captioned(
        figure,
        "What a linear probe reads from each layer: the smallest phrase around a word, the largest "
        "that ends with it, and its depth. Open marks are for the same architecture with fresh "
        "weights. A layer shows learnt structure only above both that control and the raw tokens. "
        "The ceiling is the best that the words which the layer has seen allow. Each panel has its "
        "own scale.",
    )
