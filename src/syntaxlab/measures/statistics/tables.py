"""The table `correlation_decay`: the exponent with which token correlations fall with distance."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.numerics.power_law import power_law
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns

MAIN_RANGE = 16
RANGES = (4, MAIN_RANGE, 64)


def _fit(results: Results, where: dict[str, Any], curve: pd.Series) -> dict[str, Any]:
    """Return a table row with the exponent beta of a power law fitted to correlation
    by distance.
    """
    slope, low, high, _ = power_law(curve.index.to_numpy(), curve.to_numpy())
    return where | {
        "fit_to": curve.index.max(),
        "beta": -slope,
        "low": -high,
        "high": -low,
        "paper_beta": results.published("beta", where),
    }


def _fits(results: Results) -> Iterator[dict[str, Any]]:
    """Yield a fit for each corpus and range of distances, and one for each grammar."""
    texts, sampled = results.get("text_correlations"), results.get("token_correlations")
    for where, text in results.each(texts) if len(texts) else []:
        curve = text.set_index("distance")["correlation"]
        for last in sorted({min(n, len(curve)) for n in RANGES}):
            yield _fit(results, where, curve.loc[:last])
    pooled = ["samples", *seed_columns(sampled)]
    for where, rows in results.across(sampled, *pooled) if len(sampled) else []:
        if where["source"] not in set(texts.get("source", [])):
            best = rows[rows["samples"] == rows["samples"].max()]
            curve = best.groupby("distance")["correlation"].mean()
            if (resolved := (curve > 2 * best["noise_floor"].iloc[0]).cummin()).any():
                yield _fit(results, where, curve[resolved])


def correlation_decay(results: Results) -> pd.DataFrame:
    """Return the exponent beta, fitted by least squares in logarithms on distances 1 to `fit_to`.

    For a grammar, the fit goes as far as its largest sample stays above twice the noise floor.
    """
    if not (rows := list(_fits(results))):
        raise NotApplicable("no correlation is above the noise")
    return pd.DataFrame(rows)
