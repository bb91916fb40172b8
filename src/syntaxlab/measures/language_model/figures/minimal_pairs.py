"""The figure `minimal_pairs`: accuracy by kind of pair and by the span that shows the error."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.measures.language_model import tables
from syntaxlab.report.figures.panels import (
    by_source,
)
from syntaxlab.report.figures.series import (
    Facet,
    baseline_curves,
    baseline_marks,
    dots,
    mean_and_range,
    over_seeds,
)
from syntaxlab.report.figures.style import (
    GREY,
    Captioned,
    accuracy_axis,
    legend,
    panels,
)
from syntaxlab.report.results import Results
from syntaxlab.report.tables.curves import largest_sample

FEWEST_PAIRS = 10
#: The smallest window of each bin, in tokens.
_BIN_STARTS = [4, 5, 6, 7, 9, 11, 15, 23, 31, 63]
_TRIGRAMS = {"colors": GREY, "linestyles": "--", "lw": 0.9, "label": "trigram baseline"}


def _scores(results: Results, pairs: pd.DataFrame) -> pd.DataFrame:
    """Return each trained model's accuracy on minimal pairs, grouped in two ways.

    Rows with a `kind` group the pairs by which token replaced which. Rows with a `bin` group them
    by the length of the shortest substring that shows the error.
    """
    pairs = pairs.assign(bin=np.searchsorted(_BIN_STARTS, pairs["window"], side="right") - 1)
    by_kind, by_bin = (
        pd.DataFrame(where | tables.scored(rows) for where, rows in results.each(pairs, column))
        for column in ("kind", "bin")
    )
    shown = tables.commonest_kinds(by_kind), by_bin[by_bin["pairs"] >= FEWEST_PAIRS]
    return pd.concat(shown, ignore_index=True)


def _draw_kinds(ax: Axes, panel: Facet) -> None:
    """Draw each seed's accuracy on each kind of minimal pair, beside a trigram baseline.

    A pair's kind says which token replaced which. The commonest kinds come first.
    """
    counts = panel.rows.groupby("kind")["pairs"].sum().sort_values(ascending=False, kind="stable")
    order = list(counts.index)
    for each in panel.series:
        dots(ax, each, "kind", order, "accuracy")
        trigrams = over_seeds(each.rows.dropna(subset="kind"), "kind", "baseline_by_trigrams")
        baseline_marks(ax, each, trigrams["mean"], order, **_TRIGRAMS)
    ax.set_xlabel("Kind of pair: the legal token, and its replacement")


def _draw_windows(ax: Axes, panel: Facet) -> None:
    """Draw accuracy on minimal pairs against the length of the shortest illegal substring.

    Each model in `panel` gets a line, beside a trigram baseline.
    """
    baselines = []
    for each in panel.series:
        rows = each.rows.dropna(subset="bin")
        mean_and_range(ax, rows, "bin", "accuracy", **each.look)
        baselines.append((each, over_seeds(rows, "bin", "baseline_by_trigrams")["mean"]))
    baseline_curves(ax, baselines, "trigram baseline")
    ends = [f"–{b - 1}" if b - a > 1 else "" for a, b in pairwise(_BIN_STARTS)]
    names = [f"{start}{end}" for start, end in zip(_BIN_STARTS, [*ends, "+"], strict=True)]
    bins = sorted(set(panel.rows["bin"].dropna().astype(int)))
    ax.set_xticks(bins, [names[k] for k in bins], rotation=30)
    ax.set_xlabel("Shortest illegal window (tokens)")


def minimal_pairs(results: Results) -> Captioned:
    """Draw how often models prefer the legal string of a minimal pair to the illegal one.

    Each data source gets two panels: one by which token was replaced, and one by the length of the
    shortest substring that shows the error.
    """
    pairs = largest_sample(results, results["minimal_pairs"])
    sources = by_source(results, _scores(results, pairs))
    kinds = max(panel.rows["kind"].nunique() for _, panel in sources)
    widths = max(4.2, 0.4 * kinds), 3.4
    size = sum(widths) / 2, 3.2
    figure, axes = panels(2 * len(sources), 2, size, sharey=True, width_ratios=widths)
    for left, right, (title, panel) in zip(axes[::2], axes[1::2], sources, strict=True):
        _draw_kinds(left, panel)
        _draw_windows(right, panel)
        left.set_title(title, loc="left", weight="bold")
        accuracy_axis(left, "Legal string preferred")
    for ax in axes:
        ax.axhline(tables.CHANCE, color="black", linestyle=":", linewidth=0.8, label="chance")
    legend(figure)
    cut = pairs.groupby("source")["kind"].nunique().max() > tables.MOST_KINDS
    which = f"the {tables.MOST_KINDS} commonest kinds" if cut else "each kind"
    return Captioned(
        figure,
        "How often a model prefers a legal string to an illegal one that differs in one token and "
        "has only legal trigrams, at the largest training set size. The first panel of a source "
        f"shows {which} of pair, and each dot is one seed with its 95% interval. The second shows "
        "all kinds together, by the shortest stretch of the illegal string that no legal one has. "
        "A model that sees less than that window can only guess. Windows with under "
        f"{FEWEST_PAIRS} pairs are left out. A pair with no verdict counts as wrong.",
    )
