"""Figs. 4 and 5 of Cagnetta & Wyart: correlations and losses on real text, and their collapses."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.statistics.figures import distance_axes, power_name, sampled_curves
from syntaxlab.measures.statistics.tables import MAIN_RANGE, correlation_decay
from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.collapse import rescaled_correlations, rescaled_losses
from syntaxlab.papers.cagnetta2024.figures.captions import about_training, caption, finding
from syntaxlab.papers.cagnetta2024.figures.marks import marked_curve
from syntaxlab.papers.cagnetta2024.tables import collapses as tables
from syntaxlab.report.figures.curves import loss_axes
from syntaxlab.report.figures.numbers import describe
from syntaxlab.report.figures.panels import panel_legend
from syntaxlab.report.figures.series import (
    Series,
    series,
)
from syntaxlab.report.figures.style import (
    DOT,
    GREY,
    Captioned,
    literal,
    panels,
    shades,
)
from syntaxlab.report.results import Results
from syntaxlab.store import Record

_STYLES = {"-": "solid", ":": "dotted"}
STAND_INS = {
    "wikitext-2-valid": "WikiText-2 (validation split), a small stand-in for WikiText-103",
    "sotu": "The US presidents' annual messages, a stand-in for WikiText-103",
    "pydoc": "Python's own documentation, a stand-in for the paper's corpora",
}


def _of_corpus(frame: pd.DataFrame, corpus: str) -> pd.DataFrame:
    """Return the frame's rows whose source is this corpus."""
    return frame[frame["source"] == corpus] if len(frame) else frame


def _quality_text(row: pd.Series) -> str:
    """Return text for a plot's title that says how well its rescaled curves coincide.

    It gives the mismatch Q (0 is best) from `row`, and for comparison Q with no rescaling and with
    the scaling exponent z halved and doubled.
    """
    wrong = f"z/2: {row['Q_half_z']:.2g}; 2z: {row['Q_double_z']:.2g}"
    text = f"Q = {row['Q']:.2g}\nunscaled: {row['Q_unscaled']:.2g}; {wrong}"
    return text.replace("nan", "none")  # where the curves do not overlap


def _draw_decay(ax: Axes, results: Results, where: Record) -> None:
    """Draw a corpus's token correlations against distance, with the fitted power law.

    `where` holds the column values, such as study and source, that identify the corpus in
    `results`.
    """
    *_, (_, rows) = results.each(tables.matching(results, results["text_correlations"], where))
    whole = rows.set_index("distance")["correlation"]
    beta, fitted = tables.measured_z(results, where) / 2, whole.loc[:MAIN_RANGE]
    shape = fitted.index.to_series() ** -beta
    level = (fitted / shape).prod() ** (1 / len(fitted))
    ax.plot(whole, "o", color="black", markersize=2.5, label="whole text")
    ax.plot(level * shape, color=GREY, label=f"β = {beta:.2f}")
    distance_axes(ax)
    ax.set_title("Correlations")
    ax.legend()


def _draw_correlations(raw: Axes, scaled: Axes, sampled: pd.DataFrame, scores: pd.Series) -> None:
    """Draw token correlation against distance, with a curve for each sample size in `sampled`.

    The axes `raw` get the curves as measured. The axes `scaled` get them rescaled so that they
    should coincide, with the exponent z and the goodness of fit given in `scores`.
    """
    sampled_curves(raw, sampled)
    raw.set_title("From P samples")
    colours, z = shades(sampled["samples"]), scores["z"]
    for samples, curve in rescaled_correlations(sampled)(z, 0).items():
        scaled.loglog(*curve, **DOT, color=colours[samples], label=f"P = {power_name(samples)}")
    scaled.legend()
    scaled.set(xlabel="Rescaled distance, $t / P^{1/z}$", ylabel=r"Correlation $\times \sqrt{P}$")
    scaled.set_title(f"z = 2β = {z:.2f}: {_quality_text(scores)}")


def _draw_losses(raw: Axes, scaled: Axes, model: Series, style: str, scores: pd.Series) -> None:
    """Draw one model's test loss against training set size, with a curve for each context length.

    The axes `raw` get the curves as measured, in the line style `style`. The axes `scaled` get them
    rescaled so that they should coincide, with the exponents z and alpha given in `scores`.
    """
    rows, colours = model.rows, shades(model.rows["t"])
    for t, points in rows.groupby("t"):
        line = marked_curve(raw, points, "P", "test_loss", color=colours[t], ls=style)
        describe(line, series=f"{model.label}, t = {t}")
    for t, curve in rescaled_losses(rows[~rows["capped"]])(scores["z"], scores["alpha"]).items():
        scaled.plot(*curve, **DOT, color=colours[t], label=f"t = {t}")
    raw.plot([], style, color="black", label=f"{model.label} ({_STYLES[style]})")
    loss_axes(scaled)
    scaled.set(
        xscale="log", xlabel="Rescaled size, $P / t^z$", ylabel=r"Loss $\times\ t^{\alpha z}$"
    )
    scaled.set_title(f"{model.label}, α = {scores['alpha']:.2g}: {_quality_text(scores)}")


def _findings(results: Results, where: Record, models: list[Series]) -> Iterator[str]:
    """Yield sentences on whether the corpus `where` has power-law correlations and collapses."""
    decay = tables.matching(results, correlation_decay(results), where)
    decay = decay[decay["fit_to"] <= MAIN_RANGE].tail(1)
    effect = "correlations fall as a power of distance"
    yield finding(effect, rules.POWER_LAW_DECAY, [("the whole text", decay)])
    scores = tables.matching(results, tables.seed_collapses(results), where)
    sampled, losses = (scores[scores["curves"] == what] for what in ("correlations", "losses"))
    found = [("the correlations", sampled)] + [
        (f"{each.label}'s losses", tables.matching(results, losses, each.rows.iloc[0].to_dict()))
        for each in models
    ]
    yield finding("the rescaled curves collapse", rules.COLLAPSE, found)
    yield (
        f"Correlations that fell exponentially would score {sampled['if_exponential'].mean():.2g}. "
        "Where they or an n-gram pass too, a collapse is no evidence of hierarchy."
    )


def text(results: Results, corpus: str) -> Captioned:
    """Draw a text corpus's token correlations, and the learning curves of up to two models on it.

    Each family of curves is also shown rescaled, to test whether it falls on a single curve, as in
    Figs. 4 and 5 of Cagnetta & Wyart.
    """
    for measure in "text_correlations", "token_correlations":
        if _of_corpus(results[measure], corpus).empty:
            raise NotApplicable(f"the jobs for {measure} on {corpus} {results.fate}")
    first, *other_samples = series(
        results, _of_corpus(results["token_correlations"], corpus), ["samples"]
    )
    sampled = first.rows
    where = sampled.iloc[0][results.keys(sampled)].to_dict()
    scores = tables.matching(results, tables.collapses(results), where)
    runs = tables.matching(results, tables.text_runs(results), where)
    models = series(results, runs, ["P", "t"]) if len(runs) else []
    hidden, models = len(other_samples) + len(models[2:]), models[:2]
    figure, (decay, raw, scaled, *lower) = panels(3 + len(models) + bool(models), size=(3.6, 3.1))
    _draw_decay(decay, results, where)
    _draw_correlations(raw, scaled, sampled, scores[scores["curves"] == "correlations"].iloc[0])
    for ax, each, style in zip(lower[1:], models, _STYLES, strict=False):
        losses = scores[scores["curves"] == "losses"]
        own = tables.matching(results, losses, each.rows.iloc[0].to_dict()).iloc[0]
        _draw_losses(lower[0], ax, each, style, own)
    if models:
        loss_axes(lower[0])
        lower[0].set_title("Losses")
        panel_legend(lower[0])
        panel_legend(lower[1])
    name = STAND_INS.get(corpus, corpus)
    figure.suptitle(literal(name))
    text = caption(
        f"Corpus: {name}. The first three panels have token correlations in the whole text, in "
        "samples of it, and rescaled with z = 2β. Any others have test losses for each context t, "
        "and rescaled with the same z and a fitted α. Q is the RMS gap in logarithms between "
        "neighbouring curves.",
        *_findings(results, where, models),
        about_training(results, runs) if models else "",
        f"{hidden} further conditions are only in the table collapses." if hidden else "",
    )
    return Captioned(figure, text)
