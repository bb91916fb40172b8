"""The figure `training_curves`: loss against training step."""

from itertools import product

from syntaxlab.report.figures.floors import draw_floors
from syntaxlab.report.figures.panels import by_source
from syntaxlab.report.figures.series import mean_and_range
from syntaxlab.report.figures.style import Captioned, legend, panels, plain_log_axis
from syntaxlab.report.labels import on_axis
from syntaxlab.report.results import Results
from syntaxlab.report.tables.floors import with_floor

_LOSSES = "train_loss", "validation_loss"


def training_curves(results: Results) -> Captioned:
    """Draw the training and validation losses against the step, with a row for each source."""
    sources = by_source(results, with_floor(results, results["log"], "validation_loss"))
    figure, axes = panels(2 * len(sources), 2, (3.8, 3), sharey="row")
    for ax, ((title, panel), column) in zip(axes, product(sources, _LOSSES), strict=True):
        for each in panel.series:
            mean_and_range(ax, each.rows, "step", column, label=each.label, **each.look)
        draw_floors(ax, panel.series, "step")
        ax.set(title=title, xlabel=on_axis("step"), ylabel=on_axis(column))
    for ax in axes:
        ax.set(xscale="log", yscale="log")
        plain_log_axis(ax.xaxis)
        plain_log_axis(ax.yaxis)
    legend(figure)
    return Captioned(
        figure,
        "Loss during training, on the batches since the last point and on the validation set. See "
        "whether it has levelled off, and whether the two have parted.",
    )
