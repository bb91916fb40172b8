"""Correlation between the grid and the truth: Fig. 5 of Wei 2026, and its form for the RHM."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.measures.grid.tables import start_alignment
from syntaxlab.report.figures.style import (
    COLOURS,
    GREY,
    Captioned,
    error_bars,
    first_run,
    legend,
    literal,
    mean_and_range,
    panels,
    shades,
)
from syntaxlab.report.results import Results


def _one_example(ax: Axes, frame: pd.DataFrame) -> None:
    one = first_run(frame)
    example = one[(one["scope"] == "example") & one["untrained"].isna()]
    count = example["channel"].nunique()
    for channel, rows in example.groupby("channel"):
        places, r = np.arange(len(rows)), rows["r"]
        dodged, colour = (
            places + 0.76 * ((channel + 0.5) / count - 0.5),
            COLOURS[channel % len(COLOURS)],
        )
        bars = ax.bar(dodged, r.fillna(0), 0.72 / count, color=colour, label=f"channel {channel}")
        values = ["n/a" if np.isnan(value) else f"{value:.2f}" for value in r]
        ax.bar_label(bars, values, fontsize=8, padding=2, rotation=90 * (len(example) > 8))
        ax.set_xticks(places, map(literal, rows["nonterminal"]), rotation=45 * (len(rows) > 5))
    ax.set(xlabel="Non-terminal", title="One example")


def _many_strings(ax: Axes, results: Results) -> None:
    frame = results["alignment"]
    trained = start_alignment(results).drop_duplicates(frame.columns.intersection(["run", "at"]))
    blank = frame.loc[(frame["scope"] == "strings") & frame["untrained"].notna(), "r"]
    places = np.linspace(-0.25, 0.25, len(trained) + 2)[1:-1]
    ax.errorbar(places, trained["r"], error_bars(trained, "r"), fmt="o", c=COLOURS[0], capsize=2)
    ax.plot(1 + np.linspace(-0.25, 0.25, len(blank)), blank, "o", color=GREY, markersize=3.5)
    rows = frame.drop_duplicates(["study", "source", "model"]).to_dict("records")
    values = [[results.published(name, row) for name in ("r", "untrained_r")] for row in rows]
    if not np.isnan(values).any():
        paper = values[0]
        ax.hlines(paper, [-0.35, 0.65], [0.35, 1.35], "black", "--", linewidth=1, label="Wei 2026")
    ax.set_xticks([0, 1], ["trained", "untrained"])
    title = f"{trained['n'].max()} strings: channel 0, start symbol"
    ax.set(xlabel="Model", title=title, xlim=(-0.6, 1.6))


def cky_alignment(results: Results) -> Captioned:
    figure, (left, right) = panels(2, size=(3.8, 3))
    _one_example(left, results["alignment"])
    _many_strings(right, results)
    for ax in left, right:
        ax.axhline(0, color=GREY, linewidth=0.6)
        ax.set(ylabel="Pearson r with the CKY chart", ylim=(-1.15, 1.15))
    legend(figure)
    return Captioned(
        figure,
        "Correlation between the converged grid and the CKY chart, over the upper triangle. Left: "
        "the first run on one string. Right: each trained run, with its 95% interval over "
        "strings, beside models with fresh weights. See whether training lifts r above their "
        "spread. r is missing where a grid or a chart is constant.",
    )


def tree_alignment(results: Results) -> Captioned:
    frame = results["tree_alignment"].assign(size=lambda rows: rows["r"].abs())
    best = frame.groupby(["run", "P", "trained", "question", "level"], as_index=False)["size"].max()
    figure, (left, *axes) = panels(3)
    mean_and_range(left, results["summary"], "P", "test_accuracy", color=COLOURS[0], marker="o")
    left.set(ylabel="Test accuracy", ylim=(0.45, 1.02), title="Membership")
    titles = {"position": "Which spans are in the tree", "intact": "Which of them are intact"}
    colours = shades(best["level"])
    for ax, (question, title) in zip(axes, titles.items(), strict=True):
        asked = best[best["question"] == question].dropna()
        for (level, trained), rows in asked.groupby(["level", "trained"]):
            colour = colours[level]
            if trained:
                mean_and_range(ax, rows, "P", "size", c=colour, marker="o", label=f"level {level}")
            else:
                ax.axhline(rows["size"].mean(), color=colour, linestyle=":", linewidth=1)
        ax.set(ylabel="|r|, better channel", ylim=(0, 1.02), title=title)
    axes[0].plot([], ":", color=GREY, label="untrained")
    for ax in left, *axes:
        ax.set_xscale("log", base=2)
        ax.set_xlabel("Training examples, P")
    legend(figure)
    return Captioned(
        figure,
        "An NCA trained on membership of a Random Hierarchy Model. Among spans of each level's "
        "length, the grid is compared with the true tree: where its constituents lie (middle), "
        "and whether each still parses (right). See whether lower levels appear in the grid as P "
        "grows; the top level is the supervised cell. Bands span the seeds.",
    )
