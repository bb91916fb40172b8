"""Figures of how far a language model's predictions are from the true distribution."""

from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.rhm import Shape
from syntaxlab.measures.language_model import tables
from syntaxlab.report.figures.context import at_most, notice
from syntaxlab.report.figures.curves import mark_thresholds
from syntaxlab.report.figures.panels import by_source
from syntaxlab.report.figures.series import (
    Facet,
    each_seed,
    identify,
    mean_and_range,
    over_seeds,
    seed_mean,
    series,
)
from syntaxlab.report.figures.style import (
    DOT,
    GREY,
    MOST_PANELS,
    Captioned,
    accuracy_axis,
    legend,
    literal,
    mark_training_length,
    panels,
    shades,
)
from syntaxlab.report.labels import listed
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import largest_sample
from syntaxlab.theory.closed_forms import sample_complexity

MOST_POINTS, FEWEST_TOKENS = 24, 10
_PARTS = {
    "position": "Position of the token",
    "depth": "Depth of the string",
    "position in longer strings": "Position, in longer strings",
}


def _draw_training(ax: Axes, results: Results, panel: Facet, y: str) -> None:
    """Draw the validation loss or KL divergence against training step, for each model in `panel`.

    `y` is "loss" or "kl". A model with no training steps, such as an n-gram, gets a horizontal
    line.
    """
    log, columns = results.get("log"), ["study", "run", "step", f"validation_{y}"]
    for each in panel.series:
        runs = each.rows[each.rows["by"] == "all"]
        steps = runs.merge(log[columns], on=["study", "run"]) if len(log) else log
        if len(steps):
            look = {"color": each.colour, "label": each.label, "marker": "o", "markersize": 1.5}
            mean_and_range(ax, steps, "step", f"validation_{y}", **look)
        else:
            level = ax.axhline(seed_mean(runs, y), color=each.colour, label=each.label)
            identify(level, runs, seeds=len(runs))
    ax.set(xscale="log", xlabel="Training step")


def _in_bins(rows: pd.DataFrame, y: str, size: int) -> pd.DataFrame:
    """Return each seed's token-weighted mean of the column `y`, in bins of position or depth.

    The column `value` holds the position or depth. A bin covers `size` consecutive values, and is
    labelled with the largest.
    """
    rows = rows.assign(value=-(-rows["value"] // size) * size, total=rows[y] * rows["tokens"])
    sums = each_seed(rows, "value")[["total", "tokens"]].sum()
    return sums.assign(**{y: sums["total"] / sums["tokens"]})


def language_model(results: Results) -> Captioned:
    """Draw language models' KL divergence from the truth against training step, position and depth.

    Each data source gets a row of panels. The loss is drawn if the true distribution is unknown.
    """
    frame = largest_sample(results, results["language_model"])
    frame = frame[(frame["tokens"] >= FEWEST_TOKENS) | (frame["by"] == "all")]
    sources = by_source(results, frame)
    parts = [by for by in _PARTS if (frame["by"] == by).any()]
    across = 1 + len(parts)
    figure, axes = panels(len(sources) * across, across, (2.9, 2.5), sharey="row")
    for k, (title, panel) in enumerate(sources):
        rows, (first, *rest) = panel.rows, axes[k * across : (k + 1) * across]
        y = "kl" if rows["entropy"].notna().all() else "loss"
        _draw_training(first, results, panel, y)
        label = ("KL divergence" if y == "kl" else "Loss") + " (nats per token)"
        first.set(ylabel=label, yscale="log" if y == "kl" else "linear")
        first.set_title(title, loc="left", weight="bold")
        for ax, by in zip(rest, parts, strict=True):
            part = rows[rows["by"] == by]
            for each in panel.series:
                if len(mine := each.within(part).rows):
                    binned = _in_bins(mine, y, 1 + int(part["value"].max()) // MOST_POINTS)
                    mean_and_range(ax, binned, "value", y, color=each.colour, linewidth=1.1, **DOT)
            ax.set(xlabel=_PARTS[by], visible=len(part) > 0)
            ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
            if "longer" in by and len(part):
                mark_training_length(ax, results, part)
        if y == "kl":
            first.set_ylim(bottom=max(1e-5, first.get_ylim()[0]))
    legend(figure)
    return Captioned(
        figure,
        "How far each model's next-token distribution is from the exact one, at the largest "
        "training set size. The optimum has a KL divergence of 0. Where the truth is unknown for "
        "any run, the loss is shown. Depth counts levels of centre-embedding. Points with under "
        f"{FEWEST_TOKENS} tokens are left out.",
    )


def _thresholds(sizes: pd.Series) -> pd.DataFrame:
    """Return the training set size that theory predicts for each level of a Random Hierarchy Model.

    `sizes` holds the model's L (levels), s (children per rule), v (symbols per level) and m (rules
    per symbol). The result has the columns `level` and `P_level`.
    """
    shape = Shape(*(int(sizes[name]) for name in "Lsvm"))
    levels = range(1, shape.L + 1)
    return pd.DataFrame({"level": levels, "P_level": [sample_complexity(shape, n) for n in levels]})


def _draw_probes(ax: Axes, results: Results, probes: pd.DataFrame) -> None:
    """Draw the accuracy of each linear probe of the last layer against the training set size.

    A faint line shows the best of three controls: an untrained model, a window of raw tokens, and
    always guessing the commonest symbol.
    """
    top = probes.drop_duplicates([*results.keys(probes), "target"], keep="last")
    for each in series(results, top, ["P"]):
        for (target, rows), style in zip(each.rows.groupby("target"), cycle(["-", "--", ":"])):
            label = f"{each.label}, {literal(target)}"
            mean_and_range(ax, rows, "P", "accuracy", ls=style, label=label, **each.look)
            names = "untrained", "window", "majority"
            controls = pd.concat([over_seeds(rows, "P", name)["mean"] for name in names], axis=1)
            (line,) = ax.plot(
                controls.max(axis=1), style, color=each.colour, alpha=0.4, linewidth=0.8
            )
            identify(line, rows, f"best control: {label}")
    ax.plot([], color=GREY, alpha=0.4, linewidth=0.8, label="best control")
    accuracy_axis(ax, "Accuracy on held-out rules")
    ax.set_title("Probes of the last layer")


def data_steps(results: Results) -> Captioned:
    """Draw a language model's KL divergence at each token position against the training set size.

    The data must come from a Random Hierarchy Model. A last panel shows the accuracy of any linear
    probes for its hidden symbols.
    """
    parts, probes = tables.parts(results), results.get("probes")
    shapes = results.settings(parts, "Lsvm").reindex(columns=[*"Lsvm"]).dropna().astype(int)
    if shapes.empty:
        raise NotApplicable("this figure is for the Random Hierarchy Model")
    if others := sorted(set(parts.drop(shapes.index)["source"])):
        notice(f"Only Random Hierarchy Models are shown, and not {listed(others)}.")
    parts = parts.loc[shapes.index]
    parts = parts[(parts["by"] == "position") & (parts["value"] <= shapes["s"] ** shapes["L"])]
    models = at_most(MOST_PANELS, series(results, parts, ["P"]), "combinations of settings")
    colours = shades(parts["value"])
    figure, axes = panels(len(models) + bool(len(probes)), 4, (3.4, 3.3))
    for ax in axes:
        ax.set_xscale("log", base=2)
        ax.set_xlabel("Training sentences, P")
    for ax, each in zip(axes, models, strict=False):
        for position, mine in each.rows.groupby("value"):
            look = {"color": colours[position], "label": f"token {position}"}
            mean_and_range(ax, mine, "P", "kl", **look, **DOT)
        ax.set(title=each.label, yscale="log", ylabel="KL divergence (nats)")
        ax.set_ylim(max(1e-4, parts["kl"].min() / 2), parts["kl"].max() * 3)
        mark_thresholds(ax, _thresholds(shapes.loc[each.rows.index[0]]), height=0.83)
    if len(probes):
        _draw_probes(axes[-1], results, probes[probes["run"].isin(parts["run"])])
        if len(shapes.drop_duplicates()) == 1:
            mark_thresholds(axes[-1], _thresholds(shapes.iloc[0]), height=0.5)
    legend(figure, 7)
    return Captioned(
        figure,
        "The KL at each position against the number of training sentences, and how well a probe "
        "reads a hidden symbol from rules that it was not fitted on. P_ℓ is where correlations at "
        "level ℓ rise above sampling noise. A probe's controls are the untrained model, the raw "
        "tokens and the commonest symbol.",
    )
