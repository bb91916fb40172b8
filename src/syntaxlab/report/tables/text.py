"""For real text: how fast correlations fall, and how well rescaled curves collapse."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.report import published
from syntaxlab.report.collapse import (
    Curves,
    best_alpha,
    best_z,
    correlation_curves,
    loss_curves,
    power_law,
    quality,
)
from syntaxlab.report.results import Results

MAIN_RANGE = 16
RANGES = (4, MAIN_RANGE, 64)


def correlation_decay(results: Results) -> pd.DataFrame:
    """beta, fitted by least squares in logarithms on distances 1 to `fit_to`."""
    rows = []
    for where, text in results.each(results["text_correlations"]):
        for last in sorted({min(last, text["distance"].max()) for last in RANGES}):
            part = text[text["distance"] <= last]
            slope, low, high, _ = power_law(
                part["distance"].to_numpy(), part["correlation"].to_numpy()
            )
            paper = published.BETA.get(where["source"], np.nan)
            rows.append(
                where
                | {"fit_to": last, "beta": -slope, "low": -high, "high": -low, "paper_beta": paper}
            )
    return pd.DataFrame(rows)


def measured_z(results: Results, corpus: str) -> float:
    decay = correlation_decay(results)
    mine = decay[(decay["source"] == corpus) & (decay["fit_to"] <= MAIN_RANGE)]
    return float(2 * mine["beta"].iloc[-1])


def _scores(
    curves: Callable[[float, float], Curves], z: float, corpus: str, fit_alpha: bool
) -> dict[str, Any]:
    """Q at z = 2 beta, beside Q with no rescaling and with z halved and doubled."""

    def at(z: float) -> tuple[float, float]:
        alpha = best_alpha(lambda alpha: quality(curves(z, alpha))) if fit_alpha else np.nan
        return quality(curves(z, alpha)), alpha

    best, low, high = best_z(lambda z: at(z)[0])
    paper = published.COLLAPSE.get(corpus)
    return {
        "z": z,
        "alpha": at(z)[1],
        "Q": at(z)[0],
        "Q_unscaled": quality(curves(0, 0)),
        "Q_half_z": at(z / 2)[0],
        "Q_double_z": at(2 * z)[0],
        "Q_paper": quality(curves(*paper)) if paper else np.nan,
        "best_z": best,
        "best_z_low": low,
        "best_z_high": high,
    }


def of_corpora(results: Results, measure: str) -> pd.DataFrame:
    frame, corpora = results.get(measure), results["text_correlations"]["source"]
    return frame if frame.empty else frame[frame["source"].isin(corpora)]


def _collapses(results: Results, by_seed: bool) -> Iterator[dict[str, Any]]:
    for what, measure, swept in (
        ("correlations", "token_correlations", ["samples"]),
        ("losses", "summary", ["P", "t"]),
    ):
        if (frame := of_corpora(results, measure)).empty:
            continue
        pooled = [name for name in results.replicates(frame) if not (by_seed and name == "seed")]
        for where, rows in results.each(frame, without=[*swept, *pooled]):
            curves = loss_curves(rows) if what == "losses" else correlation_curves(rows)
            scores = _scores(
                curves, measured_z(results, where["source"]), where["source"], what == "losses"
            )
            yield where | {"curves": what, "seeds": rows["seed"].nunique()} | scores


def collapses(results: Results, by_seed: bool = False) -> pd.DataFrame:
    if not (rows := list(_collapses(results, by_seed))):
        raise NotApplicable("no corpus has curves to collapse")
    return pd.DataFrame(rows)
