"""The table `collapses`: how well a corpus's rescaled curves fall on one curve."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.statistics.tables import MAIN_RANGE, correlation_decay, published_for
from syntaxlab.numerics.power_law import power_law
from syntaxlab.papers.cagnetta2024.collapse import (
    Rescaling,
    best_alpha,
    best_z,
    quality,
    rescaled_correlations,
    rescaled_losses,
)
from syntaxlab.papers.cagnetta2024.undertraining import behind_ngram, with_capped
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns
from syntaxlab.store import Record

_LEAST_Z = 0.1  # correlations that hardly fall give no exponent to rescale by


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


def _of_corpora(results: Results, measure: str) -> pd.DataFrame:
    """Return the results of the measurement named `measure` that were made on text corpora."""
    frame, corpora = results.get(measure), results["text_correlations"]["source"]
    return frame if frame.empty else frame[frame["source"].isin(corpora)]


def text_runs(results: Results) -> pd.DataFrame:
    """Return the summaries of the runs on corpora, with the columns `capped` and `behind_ngram`."""
    if (runs := _of_corpora(results, "summary")).empty:
        return runs
    return with_capped(results, runs).assign(behind_ngram=runs["run"].isin(behind_ngram(runs)))


def _best_fit(curves: Rescaling, z: float, fit_alpha: bool) -> tuple[float, float]:
    """Return Q and alpha under the exponent `z`. With `fit_alpha`, alpha minimises Q."""
    if not z > _LEAST_Z:
        return np.nan, np.nan
    alpha = best_alpha(lambda alpha: quality(curves(z, alpha))) if fit_alpha else np.nan
    return quality(curves(z, alpha)), alpha


def _scores(curves: Rescaling, z: float, fit_alpha: bool) -> dict[str, float]:
    """Return the curves' mismatch Q under the exponent `z`, under wrong ones, and unscaled.

    `against_wrong_z` is Q² at `z`, over the lesser of Q² at z/2 and at 2z. It is near 1 or above
    for curves that do not single out `z`.
    """
    (Q, alpha), (half, _), (double, _) = (_best_fit(curves, k * z, fit_alpha) for k in (1, 0.5, 2))
    wrong = np.min([half, double])
    return {
        "z": z,
        "alpha": alpha,
        "Q": Q,
        "Q_unscaled": quality(curves(0, 0)),
        "Q_half_z": half,
        "Q_double_z": double,
        "against_wrong_z": (Q / wrong) ** 2 if wrong > 1e-9 else 1.0 if wrong >= 0 else np.nan,
    }


def _exponential_null(results: Results, where: Record, sampled: pd.DataFrame) -> float:
    """Return the `against_wrong_z` that a corpus would get if its correlations fell exponentially.

    The exponential is fitted to the corpus's own correlations. It is then given the noise floors of
    the rows `sampled`, and rescaled with the β that a power law would be fitted to it.
    """
    whole = matching(results, results["text_correlations"], where)
    whole = whole[(whole["distance"] <= MAIN_RANGE) & (whole["correlation"] > 0)]
    if whole["distance"].nunique() < 2:
        return np.nan
    t = whole["distance"].to_numpy(float)
    line = np.poly1d(np.polyfit(t, np.log(whole["correlation"]), 1))
    z = -2 * power_law(t, np.exp(line(t))).value
    noisy = np.hypot(np.exp(line(sampled["distance"].to_numpy(float))), sampled["noise_floor"])
    curves = rescaled_correlations(sampled.assign(correlation=noisy))
    return _scores(curves, z, fit_alpha=False)["against_wrong_z"]


def _families(results: Results, by_seed: bool) -> Iterator[tuple[Record, Rescaling]]:
    """Yield the first columns of a table row for each family of curves, and its rescaling.

    Seeds are averaged first, unless `by_seed` asks for a row for each. Capped runs are left out.
    """
    for what, frame, swept in (
        ("correlations", _of_corpora(results, "token_correlations"), ["samples"]),
        ("losses", text_runs(results), ["P", "t"]),
    ):
        pooled = [name for name in seed_columns(frame) if not (by_seed and name == "seed")]
        for where, rows in results.across(frame, *swept, *pooled) if len(frame) else []:
            row = where | {"curves": what, "seeds": rows["seed"].nunique()}
            if what == "losses":
                curves = rescaled_losses(rows[~rows["capped"]])
                row |= {"capped_runs": rows["capped"].sum()}
                row |= {"behind_ngram": rows["behind_ngram"].sum()}
            else:
                curves = rescaled_correlations(rows)
                row |= {"if_exponential": _exponential_null(results, where, rows)}
            yield row | _scores(curves, measured_z(results, where), what == "losses"), curves


def _as_table(rows: list[Record]) -> pd.DataFrame:
    if not rows:
        raise NotApplicable("no corpus has curves to collapse")
    return pd.DataFrame(rows)


def seed_collapses(results: Results) -> pd.DataFrame:
    """Return the scores of each seed's own curves, from which the claims take their intervals."""
    return _as_table([row for row, _ in _families(results, by_seed=True)])


def _other_exponents(results: Results, row: Record, curves: Rescaling) -> dict[str, Any]:
    """Return Q under the paper's exponents, and the z that minimises Q with its range."""
    paper = published_for(results, "collapse", row)
    best, low, high = best_z(lambda z: _best_fit(curves, z, row["curves"] == "losses")[0])
    return {
        "Q_paper": quality(curves(*paper)) if np.iterable(paper) else np.nan,
        "best_z": best,
        "best_z_low": low,
        "best_z_high": high,
    }


def collapses(results: Results) -> pd.DataFrame:
    """Return a table of how well each family of curves on a text corpus coincides when rescaled.

    A family is either the token correlations at several sample sizes, or the learning curves at
    several context lengths. Seeds are averaged first.
    """
    families = _families(results, by_seed=False)
    return _as_table([{**row, **_other_exponents(results, row, each)} for row, each in families])
