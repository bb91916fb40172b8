"""The table `collapses`: how well a corpus's rescaled curves fall on one curve."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.statistics.tables import MAIN_RANGE, correlation_decay
from syntaxlab.papers.cagnetta2024.collapse import (
    Curves,
    best_alpha,
    best_z,
    correlation_curves,
    loss_curves,
    quality,
)
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns
from syntaxlab.store import Record


def matching(results: Results, frame: pd.DataFrame, where: Record) -> pd.DataFrame:
    """Return the rows that agree with `where` on every coordinate that both have.

    Seeds and the settings of the correlation measures are not compared.
    """
    for name in results.keys(frame, ["run", "samples", "max_distance", *seed_columns(frame)]):
        if not pd.isna(value := where.get(name)):
            frame = frame[frame[name].isna() | (frame[name] == value)]
    return frame


def measured_z(results: Results, where: Record) -> float:
    """Return z = 2 beta for the corpus at `where`, from the decay of its correlations."""
    decay = matching(results, correlation_decay(results), where)
    return float(2 * decay.loc[decay["fit_to"] <= MAIN_RANGE, "beta"].iloc[-1])


def _scores(
    curves: Callable[[float, float], Curves], z: float, paper: Any, fit_alpha: bool
) -> dict[str, Any]:
    """Return the collapse's Q at the given z, with no rescaling, and at other values of z."""

    def at(z: float) -> tuple[float, float]:
        alpha = best_alpha(lambda alpha: quality(curves(z, alpha))) if fit_alpha else np.nan
        return quality(curves(z, alpha)), alpha

    best, low, high = best_z(lambda z: at(z)[0])
    return {
        "z": z,
        "alpha": at(z)[1],
        "Q": at(z)[0],
        "Q_unscaled": quality(curves(0, 0)),
        "Q_half_z": at(z / 2)[0],
        "Q_double_z": at(2 * z)[0],
        "Q_paper": quality(curves(*paper)) if np.iterable(paper) else np.nan,
        "best_z": best,
        "best_z_low": low,
        "best_z_high": high,
    }


def _of_corpora(results: Results, measure: str) -> pd.DataFrame:
    """Return a measure's rows for those sources that are corpora."""
    frame, corpora = results.get(measure), results["text_correlations"]["source"]
    return frame if frame.empty else frame[frame["source"].isin(corpora)]


def _collapses(results: Results, by_seed: bool) -> Iterator[dict[str, Any]]:
    """Yield a row for each family of correlation curves and each family of learning curves."""
    for what, measure, swept in (
        ("correlations", "token_correlations", ["samples"]),
        ("losses", "summary", ["P", "t"]),
    ):
        if (frame := _of_corpora(results, measure)).empty:
            continue
        pooled = [name for name in seed_columns(frame) if not (by_seed and name == "seed")]
        for where, rows in results.across(frame, *swept, *pooled):
            curves = loss_curves(rows) if what == "losses" else correlation_curves(rows)
            paper = results.published("collapse", {k: where[k] for k in ("study", "source")})
            scores = _scores(curves, measured_z(results, where), paper, what == "losses")
            yield where | {"curves": what, "seeds": rows["seed"].nunique()} | scores


def collapses(results: Results, by_seed: bool = False) -> pd.DataFrame:
    """Return the quality of each collapse, for the mean curves or, with `by_seed`,
    for each seed.
    """
    if not (rows := list(_collapses(results, by_seed))):
        raise NotApplicable("no corpus has curves to collapse")
    return pd.DataFrame(rows)
