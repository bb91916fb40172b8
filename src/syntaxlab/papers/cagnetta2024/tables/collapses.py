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
    """Return the rows of `frame` that belong to the experimental condition `where`.

    `where` maps column names to values. Only the study, data source, model and swept settings are
    compared, and a value that is missing on either side counts as a match. Run ids, seeds and the
    settings `samples` and `max_distance` are never compared.
    """
    for name in results.keys(frame, ["run", "samples", "max_distance", *seed_columns(frame)]):
        if not pd.isna(value := where.get(name)):
            frame = frame[frame[name].isna() | (frame[name] == value)]
    return frame


def measured_z(results: Results, where: Record) -> float:
    """Return the scaling exponent z = 2β, where a corpus's correlations fall as distance^-β.

    `where` holds the column values, such as study and source, that identify the corpus in
    `results`.
    """
    decay = matching(results, correlation_decay(results), where)
    return float(2 * decay.loc[decay["fit_to"] <= MAIN_RANGE, "beta"].iloc[-1])


def _scores(
    curves: Callable[[float, float], Curves], z: float, paper: Any, fit_alpha: bool
) -> dict[str, Any]:
    """Return a table row that says how well some curves coincide under several rescalings.

    `curves(z, alpha)` returns the curves rescaled by two exponents. Their mismatch Q is 0 if they
    coincide exactly. The row gives Q at `z`, at half and twice `z`, with no rescaling, and at the
    published pair of exponents `paper`, if there is one. It also gives the z that minimises Q. With
    `fit_alpha`, alpha is chosen to minimise Q at each z.
    """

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
    """Return the results of the measurement named `measure` that were made on text corpora."""
    frame, corpora = results.get(measure), results["text_correlations"]["source"]
    return frame if frame.empty else frame[frame["source"].isin(corpora)]


def _collapses(results: Results, by_seed: bool) -> Iterator[dict[str, Any]]:
    """Yield a row for each family of curves on a corpus, scoring how well they can be overlaid.

    A family is either the token correlations at several sample sizes, or the learning curves at
    several context lengths. Seeds are averaged first, unless `by_seed` asks for a row for each.
    """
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
    """Return a table of how well each family of curves on a text corpus coincides when rescaled.

    A family is either the token correlations at several sample sizes, or the learning curves at
    several context lengths. Seeds are averaged first, unless `by_seed` asks for a row for each.
    """
    if not (rows := list(_collapses(results, by_seed))):
        raise NotApplicable("no corpus has curves to collapse")
    return pd.DataFrame(rows)
