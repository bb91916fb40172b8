"""The figure `fine_tuning`: fine-tuned models beside the same models trained from scratch."""

from typing import Any

from matplotlib.axes import Axes

from syntaxlab.errors import NotApplicable
from syntaxlab.report.figures.floors import draw_floors
from syntaxlab.report.figures.numbers import describe, name_columns
from syntaxlab.report.figures.panels import by_source
from syntaxlab.report.figures.series import Series, mean_and_range, seed_dots
from syntaxlab.report.figures.style import Captioned, legend, panels
from syntaxlab.report.results import Results
from syntaxlab.report.tables.floors import with_floor


def _is_from_scratch(each: Series) -> bool:
    return "init_from" not in each.rows or bool(each.rows["init_from"].isna().all())


def _look(each: Series) -> dict[str, Any]:
    """Return the Matplotlib style for `each`, the group of training runs behind one legend entry.

    The markers are hollow if the runs were trained from scratch and not fine-tuned.
    """
    return each.look | ({"markerfacecolor": "white"} if _is_from_scratch(each) else {})


def _draw_test_losses(ax: Axes, series: list[Series]) -> None:
    """Draw the test loss of each run, with a column of dots for each series."""
    for x, each in enumerate(series):
        rows = each.rows
        dots = seed_dots(
            ax, [x] * len(rows), rows["test_loss"], rows, label=each.label, **_look(each)
        )
        describe(dots, x=each.label)
    # More names than two would not fit, and the legend has them.
    names = [each.label.replace(", ", "\n").replace("d from ", "d from\n") for each in series]
    if len(series) <= 2:
        ax.set_xticks(range(len(series)), names)
    else:
        ax.set(xticks=[], xlabel="Model, as in the legend")
    name_columns(ax, x="Model")
    ax.set(xlim=(-0.6, len(series) - 0.4), ylabel="Test loss (nats)")
    ax.margins(y=0.15)


def fine_tuning(results: Results) -> Captioned:
    """Draw fine-tuned models beside those trained from scratch, for each grammar or corpus.

    One panel shows validation loss during training, and another the test loss at the end.
    """
    runs, log = results["summary"], results.get("log")
    if (runs := runs[runs["status"] == "trained"]).empty:
        raise NotApplicable("no run finished training")
    sources, across = (
        by_source(results, with_floor(results, runs, "test_loss")),
        1 if log.empty else 2,
    )
    figure, axes = panels(across * len(sources), across, (3.8, 3))
    for k, (title, panel) in enumerate(sources):
        row = axes[across * k : across * (k + 1)]
        _draw_test_losses(row[-1], panel.series)
        row[-1].set_title(f"{title}: " + ("with no training" if log.empty else "after training"))
        if log.empty:
            continue
        curves = log[["run", "step", "validation_loss"]].drop_duplicates(["run", "step"])
        logged = [
            each._replace(rows=each.rows.drop(columns="validation_loss").merge(curves, on="run"))
            for each in panel.series
        ]
        for each in logged:
            style = {"linestyle": "--" if _is_from_scratch(each) else "-", **_look(each)}
            mean_and_range(row[0], each.rows, "step", "validation_loss", **style)
        draw_floors(row[0], logged, "step")
        row[0].set(xscale="log", xlabel="Training step", ylabel="Validation loss (nats)")
        row[0].set_title(f"{title}: during training")
    legend(figure)
    return Captioned(
        figure,
        "Models that start from pre-trained weights (filled), beside the same models trained from "
        "scratch (hollow) on the same examples in the same order. Each dot of test loss is one "
        "seed. Steps of pre-training are not counted.",
    )
