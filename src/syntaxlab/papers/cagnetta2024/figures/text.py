"""Figs. 4 and 5 of Cagnetta & Wyart: correlations and losses on real text, and their collapses."""

import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.measures.statistics.figures import distance_axes, power_name, sampled_curves
from syntaxlab.measures.statistics.tables import MAIN_RANGE
from syntaxlab.papers.cagnetta2024.collapse import correlation_curves, loss_curves
from syntaxlab.papers.cagnetta2024.tables import collapses as tables
from syntaxlab.report.figures.curves import loss_axes
from syntaxlab.report.figures.style import (
    COLOURS,
    DOT,
    Captioned,
    Series,
    literal,
    mean_and_range,
    panels,
    series,
    shades,
)
from syntaxlab.report.results import Results

STAND_INS = {
    "wikitext-2-valid": "WikiText-2 (validation split), a small stand-in for WikiText-103",
    "pydoc": "Python's own documentation, a stand-in for the paper's corpora",
}


def _of(frame: pd.DataFrame, corpus: str) -> pd.DataFrame:
    return frame[frame["source"] == corpus] if len(frame) else frame


def _scores(row: pd.Series) -> str:
    wrong = f"z/2: {row['Q_half_z']:.2g}; 2z: {row['Q_double_z']:.2g}"
    return f"Q = {row['Q']:.2g}\nunscaled: {row['Q_unscaled']:.2g}; {wrong}"


def _decay(ax: Axes, results: Results, corpus: str) -> None:
    whole = _of(results["text_correlations"], corpus).set_index("distance")["correlation"]
    beta, fitted = tables.measured_z(results, corpus) / 2, whole.loc[:MAIN_RANGE]
    shape = fitted.index.to_series() ** -beta
    level = (fitted / shape).prod() ** (1 / len(fitted))
    ax.plot(whole, "o", color="black", markersize=2.5, label="whole text")
    ax.plot(level * shape, color=COLOURS[1], label=f"β = {beta:.2f}")
    distance_axes(ax)
    ax.set_title("Correlations")
    ax.legend()


def _correlations(raw: Axes, scaled: Axes, sampled: pd.DataFrame, scores: pd.Series) -> None:
    sampled_curves(raw, sampled)
    raw.set_title("From P samples")
    colours, z = shades(sampled["samples"]), scores["z"]
    for samples, curve in correlation_curves(sampled)(z, 0).items():
        scaled.loglog(*curve, **DOT, color=colours[samples], label=f"P = {power_name(samples)}")
    scaled.legend()
    scaled.set(xlabel="$t / P^{1/z}$", ylabel=r"$\tilde{C} \sqrt{P}$")
    scaled.set_title(f"z = 2β = {z:.2f}: {_scores(scores)}")


def _losses(raw: Axes, scaled: Axes, model: Series, style: str, scores: pd.Series) -> None:
    rows, colours = model.rows, shades(model.rows["t"])
    for t, curve in loss_curves(rows)(scores["z"], scores["alpha"]).items():
        mean_and_range(raw, rows[rows["t"] == t], "P", "test_loss", color=colours[t], ls=style)
        scaled.plot(*curve, **DOT, color=colours[t], label=f"t = {t}")
    raw.plot([], style, color="black", label=model.label)
    loss_axes(scaled)
    scaled.set(xscale="log", xlabel="$P / t^z$", ylabel=r"Loss $\times\ t^{\alpha z}$")
    scaled.set_title(f"{model.label}, α = {scores['alpha']:.2g}: {_scores(scores)}")


def text(results: Results, corpus: str) -> Captioned:
    sampled, runs = _of(results["token_correlations"], corpus), _of(results.get("summary"), corpus)
    scores = _of(tables.collapses(results), corpus)
    models = list(series(results, runs, ["P", "t"]))[:2] if len(runs) else []
    figure, (decay, raw, scaled, *lower) = panels(3 + len(models) + bool(models), size=(3.6, 3.1))
    _decay(decay, results, corpus)
    _correlations(raw, scaled, sampled, scores[scores["curves"] == "correlations"].iloc[0])
    for ax, each, style in zip(lower[1:], models, "-:", strict=False):
        own = scores[scores["model"] == each.rows["model"].iloc[0]].iloc[0]
        _losses(lower[0], ax, each, style, own)
    if models:
        loss_axes(lower[0])
        lower[0].set_title("Losses")
        lower[0].legend()
        lower[1].legend()
    name = STAND_INS.get(corpus, corpus)
    figure.suptitle(literal(name))
    return Captioned(
        figure,
        f"Characters of {name}. Top: correlations fall as a power of distance, are cut off by "
        "sampling noise, and collapse when rescaled with z = 2β. Bottom: test losses for each "
        "context t, and their collapse with the same z and a fitted α. Q is the RMS gap in "
        "logarithms between curves; compare it with Q for wrong exponents. A counting model that "
        "collapses as well shows that a collapse is no evidence of hierarchy.",
    )
