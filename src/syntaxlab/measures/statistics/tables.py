"""The table `correlation_decay`: the exponent with which token correlations fall with distance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.numerics.power_law import power_law
from syntaxlab.report.results import Results
from syntaxlab.report.sweep import seed_columns
from syntaxlab.store import Record

MAIN_RANGE = 16
RANGES = (4, MAIN_RANGE, 64)


def published_for(results: Results, quantity: str, where: Record) -> Any:
    """Return the paper's value for the source of the row `where`, or NaN if it is read by words."""
    source = pd.DataFrame([{name: where[name] for name in where if name not in ("model", "run")}])
    if results.settings(source, ["unit"]).isin(["word"]).any(axis=None):
        return np.nan
    return results.published(quantity, {name: where[name] for name in ("study", "source")})


def _against_exponential(curve: pd.Series) -> float:
    """Return the squared error of a power law fitted to `curve`, over that of an exponential.

    Both have two parameters, and both are fitted to the logarithm of the correlation.
    """
    if len(curve := curve[curve > 0]) < 3:
        return np.nan
    t, y = curve.index.to_numpy(float), np.log(curve.to_numpy())
    power, exponential = (np.var(y - np.polyval(np.polyfit(x, y, 1), x)) for x in (np.log(t), t))
    return float(power / exponential) if exponential else np.inf


def _fit(results: Results, where: dict[str, Any], curve: pd.Series) -> dict[str, Any]:
    """Fit correlation ~ distance^-beta to `curve`, and return a table row with the exponent.

    The row starts with the settings in `where`, and also gives any published value of the exponent.
    """
    slope, low, high, _ = power_law(curve.index.to_numpy(), curve.to_numpy())
    return where | {
        "fit_to": curve.index.max(),
        "beta": -slope,
        "low": -high,
        "high": -low,
        "against_exponential": _against_exponential(curve),
        "paper_beta": published_for(results, "beta", where),
    }


def _fits(results: Results) -> Iterator[dict[str, Any]]:
    """Yield table rows of power-law fits to the decay of token correlation with distance.

    A corpus has a fit for each of several ranges of distance, and a grammar has one.
    """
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
    """Return a table of the exponent beta in the power law: token correlation ~ distance^-beta.

    It is fitted by least squares on log-log axes, from distance 1 to the column `fit_to`. For a
    grammar, the fit stops where the correlation falls to twice the level of sampling noise.
    """
    if not (rows := list(_fits(results))):
        raise NotApplicable("no correlation is above the noise")
    return pd.DataFrame(rows)
