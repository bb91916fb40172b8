"""The figures of the task `transduction`. Each shows every seed."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from syntaxlab.measures.transduction import tables
from syntaxlab.measures.transduction.specs import LONGER, SPLIT_TESTS
from syntaxlab.report.figures.context import at_most
from syntaxlab.report.figures.panels import by_source
from syntaxlab.report.figures.series import (
    Series,
    baseline_marks,
    dots,
    each_seed,
    identify,
    over_seeds,
    seed_dots,
    series,
)
from syntaxlab.report.figures.style import (
    GREY,
    MOST_PANELS,
    Captioned,
    accuracy_axis,
    legend,
    literal,
    mark_training_length,
    panels,
)
from syntaxlab.report.results import Results

MOST_BINS = 8
_HELD_OUT, _IN_WORDS = SPLIT_TESTS["test"], "held out"
_OF_TESTS = "test", "collection"
_LABELS = {
    "exact_match": "Exact match",
    "token_accuracy": "Token accuracy",
    "first_token": "First token's accuracy",
}
_BASELINES: dict[str, dict[str, Any]] = {
    "copy": {"label": "copies the input", "color": GREY, "linestyle": ":", "linewidth": 1.2},
    "commonest": {"label": "commonest token", "color": GREY, "linestyle": "--", "linewidth": 0.9},
}
_ABOUT_BASELINES = (
    "One baseline copies the input. The other is told the output's length, and fills it with the "
    "commonest token of the training outputs."
)


def _final(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the final weights, or all the rows if only checkpoints were measured."""
    return rows[rows["at"].isna()] if "at" in rows and rows["at"].isna().any() else rows


def _seed_dots(ax: Axes, each: Series, category: str, order: list[str], score: str) -> None:
    """Draw a dot for each seed, with no error bar."""
    rows = each.rows.drop(columns=["low", "high"], errors="ignore")
    dots(ax, each._replace(rows=rows), category, order, score, width=0.5)


def _about_modes(results: Results) -> str:
    """Return a sentence for the caption if the runs differ in `output_mode`, and otherwise ''."""
    if results.settings(results.runs, ["output_mode"]).nunique().max() > 1:
        return (
            " Token accuracy may not be comparable between output modes, because it counts the end "
            "of the output as a token if the model must write that in a blank."
        )
    return ""


def by_test(results: Results) -> Captioned:
    """Draw the three scores of each run on each test, with a row of panels for each source."""
    table = _final(tables.by_test(results)).replace({"test": {_HELD_OUT: _IN_WORDS}})
    shown = list(product(by_source(results, table, _OF_TESTS), _LABELS.items()))
    figure, axes = panels(len(shown), 3, (3.4, 2.4))
    for ax, ((title, panel), (score, label)) in zip(axes, shown, strict=True):
        order = list(panel.rows["test"].unique())
        for each in panel.series:
            _seed_dots(ax, each, "test", order, score)
            marks = {f"baseline_{name}_{score}": look for name, look in _BASELINES.items()}
            if score == "token_accuracy":
                marks["paper_token_accuracy"] = {"label": "published", "color": "black"}
            for column, look in marks.items():
                if len(means := over_seeds(each.rows, "test", column)["mean"].dropna()):
                    baseline_marks(ax, each, means, order, **look)
        if len(order) <= 3:
            ax.set_xticks(range(len(order)), map(literal, order), rotation=0, ha="center")
        ax.set(title=title, xlabel="Test")
        accuracy_axis(ax, label)
    legend(figure)
    caption = f"Each model's scores on each test. Each dot is one seed. {_ABOUT_BASELINES}"
    if table["paper_token_accuracy"].notna().any():
        caption += " The published score is the best of 10 seeds in Delétang et al. 2023."
    return Captioned(figure, caption + _about_modes(results))


def _binned(results: Results) -> pd.DataFrame:
    """Return each run's scores by length, in at most `MOST_BINS` bins for each source and test.

    A bin is named by its greatest length. The lengths of the test `longer` stay as they are, and
    that test continues the test `held_out`.
    """
    rows = _final(tables.items(results))
    lengths = rows["input_length"].clip(lower=1)
    longest = lengths.groupby([rows["source"], rows["test"]]).transform("max")
    width = np.ceil(longest / MOST_BINS).where(rows["test"] != LONGER, 1)
    rows = rows.assign(input_length=np.minimum(longest, np.ceil(lengths / width) * width))
    groups = results.each(rows, "test", "input_length")
    table = pd.DataFrame(where | tables.summarise(part) for where, part in groups)
    return table.assign(test=table["test"].replace([LONGER, _HELD_OUT], _IN_WORDS))


def _curves(results: Results, table: pd.DataFrame) -> Iterator[tuple[str, list[Series]]]:
    """Yield a title and the series of each source and test."""
    for title, panel in by_source(results, table, _OF_TESTS):
        for test, rows in (tests := panel.rows.groupby("test", sort=False)):
            every = [part for each in panel.series if len((part := each.within(rows)).rows)]
            yield (f"{title}: {literal(test)}" if tests.ngroups > 1 else title), every


def _draw_lengths(ax: Axes, every: list[Series], score: str) -> None:
    for each in every:
        for _, rows in each_seed(each.rows.sort_values("input_length")):
            look = {**each.look, "markersize": 2.5, "linewidth": 0.9, "alpha": 0.8}
            seed_dots(ax, rows["input_length"], rows[score], rows, label=each.label, ls="-", **look)
    for name, style in _BASELINES.items():
        curves: dict[tuple, tuple[Series, pd.Series]] = {}
        for each in every:
            curve = over_seeds(each.rows, "input_length", f"baseline_{name}_{score}")["mean"]
            curves.setdefault(tuple(curve.round(9).items()), (each, curve))
        for each, curve in curves.values():
            (line,) = ax.plot(curve, zorder=0, marker="_" if len(curve) == 1 else "", **style)
            identify(line, each.rows, style["label"] + f": {each.label}" * (len(curves) > 1))
    lengths = pd.concat([each.rows["input_length"] for each in every])
    if lengths.max() >= 20 * lengths.min():
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_locator(NullLocator())
    ax.set_xlabel("Length of the input (tokens)")


def by_length(results: Results) -> Captioned:
    """Draw token accuracy and exact match against the input's length, with a line for each seed."""
    curves = at_most(MOST_PANELS, list(_curves(results, _binned(results))), "tests")
    shown = list(product(curves, ["token_accuracy", "exact_match"]))
    figure, axes = panels(len(shown), 2, (4.2, 2.4))
    for ax, ((title, every), score) in zip(axes, shown, strict=True):
        _draw_lengths(ax, every, score)
        mark_training_length(ax, results, pd.concat([each.rows for each in every]))
        ax.set_title(title)
        accuracy_axis(ax, _LABELS[score])
    legend(figure)
    caption = (
        f"Scores against the length of the input. Each line is one seed. A test set's pairs are "
        f"pooled in up to {MOST_BINS} bins, each drawn at its greatest length. {_ABOUT_BASELINES}"
    )
    return Captioned(figure, caption + _about_modes(results))


def rules(results: Results) -> Captioned:
    """Draw how often each run's questions follow the hierarchical rule and the linear rule."""
    table = tables.rules(results)
    names = {
        (_HELD_OUT, "hierarchical"): "familiar:\nboth rules",
        ("withheld", "hierarchical"): "withheld:\nmain auxiliary",
        ("withheld", "linear"): "withheld:\nfirst auxiliary",
    }
    titles = {"first_token": "The first word", "exact_match": "The whole question"}
    figure, axes = panels(2, size=(4.0, 3.0))
    for ax, (score, title) in zip(axes, titles.items(), strict=True):
        for each in series(results, table, ["test"]):
            parts = (
                rows.assign(rule=name, share=rows[f"{rule}_{score}"])
                for (test, rule), name in names.items()
                for rows in [each.rows[each.rows["test"] == test]]
            )
            _seed_dots(ax, each._replace(rows=pd.concat(parts)), "rule", [*names.values()], "share")
        ax.set_xticks(range(len(names)), names.values(), rotation=0, ha="center")
        ax.set(xlabel="Questions and rule", title=title)
        accuracy_axis(ax, "Follows the rule")
    legend(figure)
    return Captioned(
        figure,
        "The rule by which each model forms questions. Moving the main auxiliary and moving the "
        "first give the same question on sentences like those of training, and different ones on "
        "the withheld sentences, whose subject has a relative clause. Each dot is one seed.",
    )
