"""The figure `brackets`: bracket F1 from each layer's states, beside its controls."""

from typing import Any

from syntaxlab.measures.probing.figures.probes import draw_layers
from syntaxlab.report.figures.panels import by_source
from syntaxlab.report.figures.style import GREY, Captioned, accuracy_axis, legend, panels
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import largest_sample

_LINES: dict[str, dict[str, Any]] = {
    "ceiling": {"label": "best binary tree", "color": "black"},
    "right_branching": {"label": "right-branching", "color": "black", "linestyle": "--"},
    "left_branching": {"label": "left-branching", "color": GREY, "linestyle": ":"},
}


def brackets(results: Results) -> Captioned:
    """Draw the bracket F1 of the trees probed from each layer, with a panel for each data source.

    The controls are an untrained model, right- and left-branching trees, and the best binary tree.
    """
    sources = by_source(results, largest_sample(results, results["brackets"]))
    layers = max(sum(each.rows["layer"].nunique() for each in p.series) for _, p in sources)
    figure, axes = panels(len(sources), size=(max(3.2, 0.6 * layers), 3), sharey=True)
    for ax, (title, panel) in zip(axes, sources, strict=True):
        draw_layers(ax, panel.series, "f1", _LINES)
        accuracy_axis(ax, "Unlabelled bracket F1")
        ax.set_title(title)
    legend(figure)
    return Captioned(
        figure,
        "Unlabelled bracket F1 of the binary trees that a linear probe reads from each layer, at "
        "the largest training set size. The probe is fitted on some true trees and tested on "
        "others, and each dot is one seed. A layer shows learned structure only above both the "
        "untrained model and the branching baselines. No binary tree can pass the solid line.",
    )
