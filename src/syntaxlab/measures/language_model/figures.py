"""Language models beside the exact optimum."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.rhm import Shape
from syntaxlab.measures.language_model import tables
from syntaxlab.report.figures.curves import SOURCE, mark_thresholds
from syntaxlab.report.figures.panels import by_source, largest_sample
from syntaxlab.report.figures.style import (
    DOT,
    GREY,
    Captioned,
    Series,
    accuracy_axis,
    legend,
    literal,
    mark_training_length,
    mean_and_range,
    panels,
    series,
    shades,
)
from syntaxlab.report.results import Results
from syntaxlab.theory.closed_forms import sample_complexity

MOST_POINTS, FEWEST_TOKENS = 24, 10
_BANDS = "Lines are means over seeds, and bands their range."
_PARTS = {
    "position": "Position of the token",
    "depth": "Depth of the string",
    "position in longer strings": "Position, in longer strings",
}
_WINDOWS = [4, 5, 6, 7, 9, 11, 15, 23, 31, 63]  # where each bin begins


def _looks(results: Results, frame: pd.DataFrame) -> list[Series]:
    return list(series(results, frame, [*SOURCE, *results.unswept(frame)]))


def _each(looks: list[Series], rows: pd.DataFrame) -> Iterator[tuple[Series, pd.DataFrame]]:
    for each in looks:
        if len(mine := rows[rows["run"].isin(each.rows["run"])]):
            yield each, mine


def _training(ax: Axes, results: Results, looks: list[Series], rows: pd.DataFrame, y: str) -> None:
    log = results.get("log")
    for each, mine in _each(looks, rows[rows["by"] == "all"]):
        if len(log) and len(steps := log[log["run"].isin(mine["run"])]):
            look = {"color": each.colour, "label": each.label, "marker": "o", "markersize": 1.5}
            mean_and_range(ax, steps, "step", f"validation_{y}", **look)
        else:  # it takes no steps
            ax.axhline(mine[y].mean(), color=each.colour, label=each.label)
    ax.set(xscale="log", xlabel="Training step")


def _in_bins(rows: pd.DataFrame, y: str, size: int) -> pd.DataFrame:
    """Means over the tokens of so many values at a time, at the last of each."""
    rows = rows.assign(value=-(-rows["value"] // size) * size, total=rows[y] * rows["tokens"])
    sums = rows.groupby(["run", "value"], as_index=False)[["total", "tokens"]].sum()
    return sums.assign(**{y: sums["total"] / sums["tokens"]})


def language_model(results: Results) -> Captioned:
    frame = largest_sample(results["language_model"])
    frame = frame[frame["tokens"] >= FEWEST_TOKENS]
    looks, sources = _looks(results, frame), by_source(results, frame)
    parts = [by for by in _PARTS if (frame["by"] == by).any()]
    across = 1 + len(parts)
    figure, axes = panels(len(sources) * across, across, (2.9, 2.5), sharey="row")
    for k, (title, rows) in enumerate(sources):
        first, *rest = axes[k * across : (k + 1) * across]
        y = "kl" if rows["entropy"].notna().any() else "loss"
        _training(first, results, looks, rows, y)
        label = "KL" if y == "kl" else "Loss"
        first.set(ylabel=f"{label} (nats a token)", yscale="log" if y == "kl" else "linear")
        first.set_title(title, loc="left", weight="bold")
        for ax, by in zip(rest, parts, strict=True):
            for each, mine in _each(looks, part := rows[rows["by"] == by]):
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
        "How far each model's next-token distribution is from the exact one, at the largest P. The "
        "optimum has a KL of 0. Where the truth is unknown, the loss is shown. Depth counts levels "
        f"of centre-embedding. Points with under {FEWEST_TOKENS} tokens are left out. {_BANDS}",
    )


def _thresholds(rows: pd.DataFrame) -> pd.DataFrame:
    shape = Shape(*(int(rows[name].iloc[0]) for name in "Lsvm"))
    levels = range(1, shape.L + 1)
    return pd.DataFrame({"level": levels, "P_level": [sample_complexity(shape, n) for n in levels]})


def data_steps(results: Results) -> Captioned:
    parts, probes = tables.parts(results), results.get("probes")
    if "L" not in parts or (parts := parts.dropna(subset="L")).empty:
        raise NotApplicable("it is for the Random Hierarchy Model")
    parts = parts[(parts["by"] == "position") & (parts["value"] <= parts["s"] ** parts["L"])]
    models = list(parts.groupby("model", sort=False))
    figure, axes = panels(len(models) + bool(len(probes)), 4, (3.4, 3.3))
    colours = shades(parts["value"])
    for ax, (model, rows) in zip(axes, models, strict=False):
        for position, mine in rows.groupby("value"):
            look = {"color": colours[position], "label": f"token {position}"}
            mean_and_range(ax, mine, "P", "kl", **look, **DOT)
        ax.set(title=literal(model), yscale="log", ylabel="KL (nats)")
        ax.set_ylim(max(1e-4, parts["kl"].min() / 2), parts["kl"].max() * 3)
    if len(probes):
        probes = probes[probes["run"].isin(parts["run"])]
        top = probes.drop_duplicates(["run", "target"], keep="last")
        for each in series(results, top, ["P", "width"]):
            for (target, rows), style in zip(
                each.rows.groupby("target"), ["-", "--", ":"] * 4, strict=False
            ):
                label = f"{each.label}, {target}"
                mean_and_range(axes[-1], rows, "P", "accuracy", ls=style, label=label, **each.look)
        axes[-1].axhline(
            top[["untrained", "window"]].mean().max(), color=GREY, lw=0.8, label="controls"
        )
        accuracy_axis(axes[-1], "Accuracy on held-out rules")
        axes[-1].set_title("Probes of the last layer")
    for ax in axes:
        ax.set_xscale("log", base=2)
        ax.set_xlabel("Training sentences, P")
        mark_thresholds(ax, _thresholds(parts), height=0.5 if ax.get_yscale() == "linear" else 0.83)
    legend(figure, 7)
    return Captioned(
        figure,
        "The KL at each position against the number of training sentences, and how well a probe "
        "reads a hidden symbol from rules that it was not fitted on. P_ℓ is where correlations at "
        f"level ℓ rise above sampling noise. {_BANDS}",
    )


def minimal_pairs(results: Results) -> Captioned:
    pairs = largest_sample(results["minimal_pairs"])
    pairs = pairs.assign(bin=np.searchsorted(_WINDOWS, pairs["window"], side="right") - 1)
    table = pd.DataFrame(where | tables.scored(rows) for where, rows in results.each(pairs, "bin"))
    if (table := table[table["pairs"] >= FEWEST_TOKENS]).empty:
        raise NotApplicable(f"no size of window has {FEWEST_TOKENS} pairs")
    looks, sources = _looks(results, table), by_source(results, table)
    figure, axes = panels(len(sources), 2 if len(sources) == 4 else 3, (3.9, 2.9), sharey=True)
    ends = [f"–{b - 1}" if b - a > 1 else "" for a, b in pairwise(_WINDOWS)]
    names = [f"{first}{rest}" for first, rest in zip(_WINDOWS, [*ends, "+"], strict=True)]
    for ax, (title, rows) in zip(axes, sources, strict=True):
        for each, mine in _each(looks, rows):
            mean_and_range(ax, mine, "bin", "accuracy", label=each.label, **each.look)
        counted = rows.groupby("bin")["baseline_by_trigrams"].mean()
        ax.plot(counted, "--", color=GREY, linewidth=0.9, label="trigram baseline")
        ax.set_xticks(counted.index, [names[k] for k in counted.index], fontsize=8, rotation=35)
        ax.set(title=title, xlabel="Shortest illegal window (tokens)")
        accuracy_axis(ax, "Member preferred")
    legend(figure)
    return Captioned(
        figure,
        "How often a model prefers a member to an illegal twin that differs in one token and has "
        "only legal trigrams. The window is the shortest stretch of the twin that no member has, "
        f"so a model that sees less can only guess. {_BANDS}",
    )
