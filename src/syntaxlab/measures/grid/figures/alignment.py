"""How the grid correlates with the CKY chart (Fig. 5 of Wei 2026), and with the tree of an RHM."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.measures.grid.tables import start_alignment
from syntaxlab.report.figures.context import at_most
from syntaxlab.report.figures.numbers import describe
from syntaxlab.report.figures.panels import (
    MOST_SOURCES,
)
from syntaxlab.report.figures.series import (
    dots,
    each_seed,
    first_run,
    mean_and_range,
    seed_dots,
    series,
)
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    legend,
    literal,
    panels,
    shades,
)
from syntaxlab.report.results import Results


def _draw_one_example(ax: Axes, results: Results) -> None:
    """Draw the first trained NCA's correlation with the CKY chart on one example string.

    There is a bar for each pair of an NCA channel and a non-terminal.
    """
    one = first_run(results, results["alignment"])
    example = one[(one["scope"] == "example") & one["untrained"].isna()]
    count = example["channel"].nunique()
    for channel, rows in example.groupby("channel"):
        places, r = np.arange(len(rows)), rows["r"]
        dodged = places + 0.76 * ((channel + 0.5) / count - 0.5)
        colour = str(0.25 + 0.5 * channel / max(1, count - 1))  # a grey, which is no model's colour
        bars = ax.bar(dodged, r.fillna(0), 0.72 / count, color=colour, label=f"channel {channel}")
        describe(bars[0], y=r)  # a bar of no height stands where r is missing
        values = ["n/a" if np.isnan(value) else f"{value:.2f}" for value in r]
        ax.bar_label(bars, values, fontsize="small", padding=2, rotation=90 * (len(example) > 8))
        ax.set_xticks(places, map(literal, rows["nonterminal"]), rotation=45 * (len(rows) > 5))
    ax.set(xlabel="Non-terminal", title="One example")


def _draw_many_strings(ax: Axes, results: Results) -> None:
    """Draw each trained NCA's correlation with the CKY chart, pooled over many strings.

    Untrained models and the values published by Wei 2026 are shown for comparison.
    """
    frame = results["alignment"]
    trained = start_alignment(results)
    untrained = frame[(frame["scope"] == "strings") & frame["untrained"].notna()]
    shown = pd.concat([trained.assign(weights="trained"), untrained.assign(weights="untrained")])
    for each in series(results, shown):
        fresh = each.rows[each.rows["weights"] == "untrained"]
        dots(ax, each.within(trained), "weights", ["trained", "untrained"], "r", width=0.5)
        x = 1 + 0.8 * each.place + each.share * np.linspace(-0.25, 0.25, len(fresh))
        drawn = seed_dots(ax, x, fresh["r"], fresh, markerfacecolor="white", **each.look)
        describe(drawn, draw=fresh["untrained"].astype(int))
    rows = frame.drop_duplicates(["study", "source", "model"]).to_dict("records")
    values = [[results.published(name, row) for name in ("r", "untrained_r")] for row in rows]
    if not np.isnan(values).any() and len(np.unique(values, axis=0)) == 1:
        paper = values[0]
        ax.hlines(paper, [-0.35, 0.65], [0.35, 1.35], "black", "--", linewidth=1, label="Wei 2026")
    ax.set_xticks([0, 1], ["trained", "untrained"], rotation=0, ha="center")
    title = f"{trained['n'].max()} strings: channel 0, start symbol"
    ax.set(xlabel="Model", title=title, xlim=(-0.6, 1.6))


def cky_alignment(results: Results) -> Captioned:
    """Draw the correlation between an NCA's grid and the CKY chart, on one string and on many."""
    figure, (left, right) = panels(2, size=(3.8, 3))
    _draw_one_example(left, results)
    _draw_many_strings(right, results)
    for ax in left, right:
        ax.axhline(0, color=GREY, linewidth=0.6)
        ax.set(ylabel="Pearson r with the CKY chart", ylim=(-1.15, 1.15))
    legend(figure)
    return Captioned(
        figure,
        "Correlation between the converged grid and the CKY chart, over the upper triangle. The "
        "bars are the first run on one string. The dots are each trained run, with its 95% "
        "interval over strings, beside models with fresh weights. See whether training lifts r "
        "above their spread. r is missing where a grid or a chart is constant.",
    )


def _draw_levels(ax: Axes, rows: pd.DataFrame, colours: dict) -> None:
    """Draw an NCA's correlation with each level of the true parse tree, against training set size.

    For each seed, the value is the largest absolute Pearson's r of any of the NCA's channels.
    Dotted lines show untrained models. `rows` are the results of one experimental condition, and
    `colours` gives each level's colour.
    """
    best = each_seed(rows.assign(size=rows["r"].abs()), "P", "trained", "level")[["size"]].max()
    for (level, trained), mine in best.dropna(subset="size").groupby(["level", "trained"]):
        look = {"marker": "o", "label": f"level {level}"} if trained else {"linestyle": ":"}
        line = mean_and_range(ax, mine, "P", "size", color=colours[level], **look)
        describe(line, series=f"level {level}" + ("" if trained else ", untrained"))


def tree_alignment(results: Results) -> Captioned:
    """Draw an NCA's accuracy, and its correlation with the true tree, against training set size.

    The trees are those of a Random Hierarchy Model. Each experimental condition gets a row of
    panels.
    """
    frame = results["tree_alignment"]
    conditions = at_most(MOST_SOURCES, series(results, frame, ["P"]), "combinations of settings")
    colours = shades(frame["level"])
    figure, axes = panels(3 * len(conditions))
    titles = {"position": "Which spans are in the tree", "intact": "Which of them are intact"}
    accuracies = results["summary"][["study", "run", "test_accuracy"]]
    for k, each in enumerate(conditions):
        left, *others = axes[3 * k : 3 * k + 3]
        runs = each.rows.drop_duplicates("run").merge(accuracies.drop_duplicates())
        mean_and_range(left, runs, "P", "test_accuracy", **each.look)
        left.set(ylabel="Test accuracy", ylim=(0.45, 1.02), title=f"Membership: {each.label}")
        for ax, (question, title) in zip(others, titles.items(), strict=True):
            _draw_levels(ax, each.rows[each.rows["question"] == question], colours)
            ax.set(ylabel="|r|, better channel", ylim=(0, 1.02), title=title)
    axes[1].plot([], ":", color=GREY, label="untrained")
    for ax in axes:
        ax.set_xscale("log", base=2)
        ax.set_xlabel("Training examples, P")
    legend(figure)
    return Captioned(
        figure,
        "An NCA trained on membership of a Random Hierarchy Model. Among spans of each level's "
        "length, the grid is compared with the true tree: where its constituents lie, and whether "
        "each still parses. See whether lower levels appear in the grid as the training set grows. "
        "The top level is the supervised cell.",
    )
