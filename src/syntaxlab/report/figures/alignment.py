"""Correlation between the grid and the truth: Fig. 5 of Wei 2026, and its form for the RHM."""

import numpy as np

from syntaxlab.report import published
from syntaxlab.report.figures.style import (
    COLOURS,
    GREY,
    Plate,
    error_bars,
    first_run,
    legend,
    literal,
    mean_and_range,
    panels,
    shades,
)
from syntaxlab.report.results import Results
from syntaxlab.report.tables.wei import start_alignment


def cky_alignment(results: Results) -> Plate:
    frame = results["alignment"]
    figure, (left, right) = panels(2, size=(3.8, 3))
    one = first_run(frame)
    example = one[(one["scope"] == "example") & one["untrained"].isna()]
    for channel, rows in example.groupby("channel"):
        places = np.arange(len(rows)) + 0.38 * (channel - 0.5)
        bars = left.bar(
            places, rows["r"].fillna(0), 0.36, color=COLOURS[channel], label=f"channel {channel}"
        )
        left.bar_label(
            bars,
            ["n/a" if np.isnan(r) else f"{r:.2f}" for r in rows["r"]],
            fontsize=8,
            padding=2,
            rotation=90 * (len(rows) > 4),
        )
        left.set_xticks(
            range(len(rows)), map(literal, rows["nonterminal"]), rotation=45 * (len(rows) > 5)
        )
    left.set(xlabel="Non-terminal", title="One example")

    trained = start_alignment(results).drop_duplicates(
        [name for name in ("run", "at") if name in frame]
    )
    blank = frame.loc[(frame["scope"] == "strings") & frame["untrained"].notna(), "r"]
    right.errorbar(
        np.linspace(-0.25, 0.25, len(trained) + 2)[1:-1],
        trained["r"],
        error_bars(trained, "r"),
        fmt="o",
        color=COLOURS[0],
        capsize=2,
    )
    right.plot(1 + np.linspace(-0.25, 0.25, len(blank)), blank, "o", color=GREY, markersize=3.5)
    if set(frame["source"]) == {"arithmetic"}:
        paper = [published.ALIGNMENT["arithmetic"], published.UNTRAINED_ALIGNMENT]
        right.hlines(
            paper, [-0.35, 0.65], [0.35, 1.35], "black", "--", linewidth=1, label="Wei 2026"
        )
    right.set_xticks([0, 1], ["trained", "untrained"])
    right.set(
        xlabel="Model",
        title=f"{trained['n'].max()} strings: channel 0, start symbol",
        xlim=(-0.6, 1.6),
    )
    for ax in left, right:
        ax.axhline(0, color=GREY, linewidth=0.6)
        ax.set(ylabel="Pearson r with the CKY chart", ylim=(-1.15, 1.15))
    legend(figure)
    return Plate(
        figure,
        "Correlation between the converged grid and the CKY chart, over the upper triangle. Left: "
        "the first run on one string. Right: each trained run, with its 95% interval over "
        "strings, beside models with fresh weights. See whether training lifts r above their "
        "spread. r is missing where a grid or a chart is constant.",
    )


def tree_alignment(results: Results) -> Plate:
    frame = results["tree_alignment"].assign(size=lambda rows: rows["r"].abs())
    best = frame.groupby(["run", "P", "trained", "question", "level"], as_index=False)["size"].max()
    figure, (left, *axes) = panels(3)
    mean_and_range(left, results["summary"], "P", "test_accuracy", color=COLOURS[0], marker="o")
    left.set(ylabel="Test accuracy", ylim=(0.45, 1.02), title="Membership")
    titles = {"position": "Which spans are in the tree", "intact": "Which of them are intact"}
    colours = shades(best["level"])
    for ax, (question, title) in zip(axes, titles.items(), strict=True):
        for (level, trained), rows in (
            best[best["question"] == question].dropna().groupby(["level", "trained"])
        ):
            if trained:
                mean_and_range(
                    ax, rows, "P", "size", color=colours[level], marker="o", label=f"level {level}"
                )
            else:
                ax.axhline(rows["size"].mean(), color=colours[level], linestyle=":", linewidth=1)
        ax.set(ylabel="|r|, better channel", ylim=(0, 1.02), title=title)
    axes[0].plot([], ":", color=GREY, label="untrained")
    for ax in left, *axes:
        ax.set_xscale("log", base=2)
        ax.set_xlabel("Training examples, P")
    legend(figure)
    return Plate(
        figure,
        "An NCA trained on membership of a Random Hierarchy Model. Among spans of each level's "
        "length, the grid is compared with the true tree: where its constituents lie (middle), "
        "and whether each still parses (right). See whether lower levels appear in the grid as P "
        "grows; the top level is the supervised cell. Bands span the seeds.",
    )
