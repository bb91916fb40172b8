"""The figure `training_curves`: loss against training step."""

from syntaxlab.report.figures.series import mean_and_range, series
from syntaxlab.report.figures.style import Captioned, legend, panels
from syntaxlab.report.results import Results


def training_curves(results: Results) -> Captioned:
    """Draw the training loss and the validation loss against the step."""
    log = results["log"]
    figure, axes = panels(2, size=(3.8, 3), sharey=True)
    labels = {"train_loss": "Training", "validation_loss": "Validation"}
    for ax, (column, label) in zip(axes, labels.items(), strict=True):
        for each in series(results, log):
            mean_and_range(ax, each.rows, "step", column, label=each.label, **each.look)
        ax.set(xscale="log", yscale="log", xlabel="Training step", ylabel=f"{label} loss (nats)")
    legend(figure)
    return Captioned(
        figure,
        "Loss during training: on the batches since the last point (left), and on the validation "
        "set (right). See whether it has levelled off, and whether the two have parted. "
        "Bands span the seeds.",
    )
