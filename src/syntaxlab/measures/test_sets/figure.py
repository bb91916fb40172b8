"""The figure `tests`: each run's score on each test, at its final weights and over training."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from syntaxlab.measures.test_sets import tables
from syntaxlab.report.figures.context import at_most
from syntaxlab.report.figures.numbers import describe, leave_out, name_columns
from syntaxlab.report.figures.panels import panel_legend
from syntaxlab.report.figures.series import Series, mean_and_range, seed_dots, series, series_by
from syntaxlab.report.figures.style import (
    GREY,
    MOST_PANELS,
    Captioned,
    accuracy_axis,
    error_bars,
    legend,
    literal,
    panels,
)
from syntaxlab.report.labels import in_legend, on_axis
from syntaxlab.report.results import Results
from syntaxlab.store.columns import OF_MEASURE

#: A collection of more tests than this is shown by phenomenon.
MOST_TESTS = 12
#: The most tests that one panel lists, and the most that it follows over training.
MOST_ROWS, MOST_LINES = 40, 16
_DEPTH = OF_MEASURE + "depth"
_LABELS = {
    "accuracy": "Accuracy",
    "kl": "KL divergence (nats per token)",
    "loss": "Loss (nats per token)",
}
Panel = Callable[[Axes], None]


def _swept(rows: pd.DataFrame) -> list[str]:
    """Return the names of the non-empty columns that hold a test's setting, such as depth."""
    return [name for name in rows if name.startswith(OF_MEASURE) and rows[name].notna().any()]


def _by_phenomenon(results: Results, scores: pd.DataFrame) -> pd.DataFrame:
    """Return the table of test results with each large benchmark pooled by linguistic phenomenon.

    A benchmark is large if it has more than `MOST_TESTS` tests, each a minimal-pair file or a
    SyntaxGym suite. Its rows in `scores` are replaced by rows for its phenomena. Other rows are
    kept as they are.
    """
    if "collection" not in scores:
        return scores
    judged = scores[scores["ties"].notna()]
    sizes = judged.groupby("collection")["test"].nunique()
    if (large := sizes.index[sizes > MOST_TESTS]).empty:
        return scores
    phenomena = tables.phenomena(results).loc[lambda rows: rows["collection"].isin(large)]
    phenomena = phenomena.assign(test=phenomena["phenomenon"]).sort_values("test", kind="stable")
    others = scores.drop(judged.index[judged["collection"].isin(large)])
    return pd.concat([others, phenomena.assign(is_phenomenon=True)], ignore_index=True)


def _named(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the scores with a column `name`, which joins each test's name and settings."""
    names = scores["test"].astype(object)
    for column in _swept(scores):
        values = f", {in_legend(column)} " + scores[column].astype("string")
        names = names + values.fillna("").astype(object)
    return scores.assign(name=names)


def _score_axis(ax: Axes, metric: str) -> None:
    """Label the y axis for accuracy, loss or KL divergence, and start a KL axis at 0."""
    if metric == "accuracy":
        accuracy_axis(ax, _LABELS[metric])
    else:
        ax.set_ylabel(_LABELS[metric])
        ax.set_ylim(bottom=0 if metric == "kl" else None)


def _chance_line(ax: Axes, rows: pd.DataFrame) -> None:
    if rows["chance"].nunique() == 1:
        ax.axhline(rows["chance"].max(), color="black", linestyle=":", lw=0.9, label="chance")


def _draw_sweep(ax: Axes, every: list[Series], rows: pd.DataFrame, results: Results) -> None:
    """Draw each model's score on one test against the test's one varied setting, such as depth.

    `every` has an entry for each model in the figure, and `rows` holds this test's scores.
    """
    (column,), metric = _swept(rows), rows["metric"].iloc[0]
    for each in (each.within(rows) for each in every):
        if len(each.rows):
            mean_and_range(ax, each.rows, column, metric, label=each.label, **each.look)
    runs = results.runs[results.runs["run"].isin(rows["run"])]
    limits = runs.get("max_depth", pd.Series([None]))
    if column == _DEPTH and limits.notna().all() and limits.nunique() == 1:
        edge = float(limits.iloc[0]) + 0.5
        ax.axvline(edge, color=GREY, linewidth=0.8, linestyle="-.", label="limit of training")
    _chance_line(ax, rows)
    _score_axis(ax, metric)
    ax.set_xlabel(on_axis(column))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def _draw_dots(ax: Axes, every: list[Series], rows: pd.DataFrame) -> None:
    """List tests down the y axis, and draw each trained model's score as a dot with an interval.

    `every` has an entry for each model in the figure, and `rows` holds this panel's scores.
    """
    metric, order = rows["metric"].iloc[0], list(rows["name"].unique())
    for each in (each.within(rows) for each in every):
        for name, part in each.rows.groupby("name"):
            spread = np.linspace(-0.3, 0.3, len(part) + 2)[1:-1] * each.share
            y, bars = order.index(name) + 0.7 * each.place + spread, error_bars(part, metric)
            dots = seed_dots(ax, part[metric], y, part, xerr=bars, label=each.label, **each.look)
            describe(dots, y=name)
            if (tied := part["ties"].fillna(0).astype(float) / part["examples"]).any():
                ends = part[metric], part[metric] + tied
                leave_out(ax.hlines(y, *ends, "#DDDDDD", lw=4, label="tied items", zorder=0))
                describe(dots, tied_share=tied)
    if metric == "accuracy":
        if len(chance := rows.groupby("name")["chance"].mean().dropna()):
            tops = np.array([order.index(name) for name in chance.index]) - 0.45
            ax.vlines(chance, tops, tops + 0.9, "black", ":", lw=0.9, label="chance", zorder=0)
        ax.set_xlim(-0.03, 1.03)
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    elif metric == "kl":
        ax.set_xlim(left=0)
    ax.set_yticks(range(len(order)), [literal(f"{name:.48}") for name in order])
    name_columns(ax, y="Test")
    ax.set(xlabel=_LABELS[metric], ylim=(len(order) - 0.4, -0.6))


def _draw_training(ax: Axes, rows: pd.DataFrame) -> None:
    """Draw one model's score on each test against the training step, averaged over seeds."""
    metric = rows["metric"].iloc[0]
    for test in at_most(MOST_LINES, series_by(rows, rows["name"]), "tests over training"):
        mean_and_range(ax, test.rows, "at", metric, label=test.label, **test.look)
    _chance_line(ax, rows)
    _score_axis(ax, metric)
    if (steps := rows["at"][rows["at"] > 0].astype(float)).max() >= 30 * steps.min():
        ax.set_xscale("symlog", linthresh=steps.min(), linscale=0.5)
        ax.set_xlim(-0.15 * steps.min(), 1.2 * steps.max())
        ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set_xlabel("Training step")
    panel_legend(ax, loc="center left", bbox_to_anchor=(1, 0.5))


def _groups(scores: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, bool]]:
    """Split the test scores into a figure's panels, and yield (title, rows, is_curve) for each.

    A test that was run at several values of one numeric setting, such as depth, has a panel of its
    own, with `is_curve` true. The others are grouped by benchmark and metric.
    """
    for (name, _), rows in scores.groupby(["test", "metric"], sort=False):
        swept = rows[_swept(rows)]
        if swept.shape[1] == 1 and swept.dtypes.iloc[0].kind in "if" and swept.nunique().max() > 1:
            yield str(name), rows, True
            scores = scores.drop(rows.index)
    titles = scores.get("collection", pd.Series("", scores.index)).fillna("")
    for place, rows in scores.groupby(titles + "/" + scores["metric"], sort=False):
        yield (
            str(place).partition("/")[0],
            rows[rows["name"].isin(rows["name"].unique()[:MOST_ROWS])],
            False,
        )


def _caption(scores: pd.DataFrame, shown: int, has_dots: bool) -> str:
    """Return the caption for the figure of each model's accuracy, KL or loss on each test set.

    `shown` is the number of tests that fit in the figure. `has_dots` says whether any panel draws
    dots.
    """
    tests, unknown = scores["name"].nunique(), scores["unknown_share"].max()
    sentences = ["Each model's score on the study's test sets."]
    if has_dots:
        sentences.append("Each dot is one seed, with its 95% interval over the test's items.")
    if scores["metric"].eq("kl").any():
        sentences.append(
            "The KL is from the full grammar's next-token distribution, including anything that "
            "was withheld from training, so a model that has learned the whole grammar scores 0."
        )
    if "is_phenomenon" in scores:
        sentences.append(f"A collection of over {MOST_TESTS} tests is shown by phenomenon.")
    if scores["ties"].sum():
        sentences.append(
            "A tie counts as wrong. The grey bar beside a dot is the share of items that are tied, "
            "as when unknown words make two sentences alike."
        )
    if unknown:
        sentences.append(f"Up to {unknown:.1%} of a test's tokens are unknown to the model.")
    if scores["no_verdict"].sum():
        sentences.append(
            "Some items have no verdict, as when they are too long for the model. They count as "
            "wrong, and their test has no loss or KL."
        )
    if shown < tests:
        sentences.append(f"The figure shows {shown} of {tests} tests, and the table tests has all.")
    return " ".join(sentences)


def tests(results: Results) -> Captioned:
    """Draw each model's final scores on the test sets, and its scores at saved training steps."""
    scores = _named(_by_phenomenon(results, tables.tests(results)))
    scores["at"] = scores.get("at", np.nan)
    for column in "at", *_swept(scores):  # numbers beside gaps have no numeric type yet
        scores[column] = scores[column].convert_dtypes()
    every = series(results, scores, ["test", "collection", "at", *_swept(scores)])
    final: list[tuple[str, pd.DataFrame, Panel]] = []
    training: list[tuple[str, pd.DataFrame, Panel]] = []
    listed, has_sweep = [], False
    for title, rows, is_sweep in _groups(scores):
        title = literal(title)
        last, snapshots = rows[rows["at"].isna()], rows[rows["at"].notna()]
        has_sweep |= is_sweep
        if len(last) and is_sweep:
            final.append(
                (title, last, partial(_draw_sweep, every=every, rows=last, results=results))
            )
        elif len(last):
            final.append((title, last, partial(_draw_dots, every=every, rows=last)))
            listed.append(last["name"].nunique())
        for each in every:
            if len(part := each.within(snapshots).rows):
                training.append((each.label, part, partial(_draw_training, rows=part)))
    drawn = at_most(MOST_PANELS, [*final, *training], "panels")
    a_test = min(0.6, 0.16 + 0.05 * scores["run"].nunique())
    height = max([2.8 if has_sweep or training else 1.6, *(0.9 + a_test * n for n in listed)])
    figure, axes = panels(len(drawn), 2, (6.0 if listed or training else 4.2, height))
    for ax, (title, _, draw) in zip(axes, drawn, strict=True):
        draw(ax)
        ax.set_title(title, loc="left", weight="bold")
    legend(figure)
    shown = len({name for _, rows, _ in drawn for name in rows["name"]})
    return Captioned(figure, _caption(scores, shown, bool(listed)))
