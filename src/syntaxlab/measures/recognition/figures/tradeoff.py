"""One set of weights for both length and depth."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from syntaxlab.measures.recognition.tables import tradeoff as tables
from syntaxlab.measures.recognition.tables.accuracy import BASELINES
from syntaxlab.report.figures.style import (
    COLOURS,
    GREY,
    MOST_PANELS,
    Captioned,
    error_bars,
    legend,
    literal,
    panels,
)
from syntaxlab.report.results import Results

_STYLES = {"by_counts": "--", "by_bigrams": ":", "together": "-."}
_GAP = 0.6  # between recipes, in rows


def _tally(rows: pd.DataFrame) -> str:
    met = rows.dropna(subset="target").pivot(index="run", columns="test", values="met").dropna()
    met["All at once"] = met.all(axis=1)
    return "; ".join(f"{test}: {count} of {len(met)}" for test, count in met.sum().items())


def _rows(table: pd.DataFrame, models: list[str]) -> pd.DataFrame:
    """The height and label of each run. A recipe's runs stay together."""
    runs = table.drop_duplicates("run").set_index("run")
    runs = runs.assign(recipe=runs["model"].map(models.index)).sort_values(["recipe", "seed"])
    return runs.assign(
        y=-np.arange(len(runs)) - _GAP * runs["recipe"],
        label=[literal(f"{run.model}, seed {run.seed}") for run in runs.itertuples()],
    )


def _panel(ax: Axes, rows: pd.DataFrame, heights: pd.Series) -> None:
    y, bars = rows["run"].map(heights), error_bars(rows, "accuracy")
    ax.errorbar(rows["accuracy"], y, xerr=bars, fmt="o", ms=4, elinewidth=0.9, color=COLOURS[0])
    if pd.notna(target := rows["target"].iloc[0]):
        ax.axvline(target, color=COLOURS[1], linewidth=1, label="target", zorder=1)
    for name, style in _STYLES.items():
        score, label = rows[f"baseline_{name}"].mean(), BASELINES[name]
        ax.axvline(score, color=GREY, linestyle=style, linewidth=1, label=label, zorder=1)
    ax.set_xlabel("Balanced accuracy")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(axis="y", color="#ececec")


def tradeoff(results: Results) -> Captioned:
    table = tables.tradeoff(results)
    models = list(table["model"].value_counts().index)
    runs, tests = _rows(table, models), list(table.groupby("test", sort=False))[:MOST_PANELS]
    size = 2.6, 0.9 + 0.22 * len(runs)
    figure, axes = panels(len(tests), 4, size, sharex=True, sharey=True)
    for ax, (test, rows) in zip(axes, tests, strict=True):
        _panel(ax, rows, runs["y"])
        ax.set_title(test)
    axes[0].set_yticks(runs["y"], runs["label"])
    axes[0].set(ylabel="Training recipe", xlim=(min(0.5, table["low"].min()), 1.02))
    legend(figure)
    return Captioned(
        figure,
        "Each row is one set of weights, against near misses, with 95% intervals over strings. "
        "It breaks the trade-off if it lies right of every target. "
        f"Seeds of {models[0]} that reach them: {_tally(table[table['model'] == models[0]])}. "
        "Recipes with one seed are the ablation: compare each with the first of them to see "
        "what it lacks. A row with no dot was not put to that test.",
    )
