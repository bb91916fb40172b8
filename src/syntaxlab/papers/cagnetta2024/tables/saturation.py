"""The table `context_scaling`: how the context that a model can use grows with its training set.

If the usable context grows as P^(1/z), then a context of t tokens saturates at a size P ~ t^z,
beyond which longer contexts give a lower loss. Cagnetta & Wyart predict z = 2β.
"""

import numpy as np
import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.numerics.power_law import power_law
from syntaxlab.papers.cagnetta2024.crossings import locate
from syntaxlab.papers.cagnetta2024.tables.collapses import measured_z, text_runs
from syntaxlab.report.results import Results

#: A context has saturated once some longer one lowers the loss by this share, at every larger P.
GAIN = 0.02


def gains(results: Results) -> pd.DataFrame:
    """Return the runs on corpora, with the share of each loss that a longer context saves.

    That share is `gain`, and it is NaN for the longest context. Here `capped` also covers the runs
    whose next longer context is capped, since their gain would be understated.
    """
    if (runs := text_runs(results)).empty:
        raise NotApplicable("no model was trained on a corpus")
    parts = []
    for _, rows in results.across(runs, "t"):
        rows = rows.sort_values("t", ascending=False)
        longer = rows["test_loss"].mask(rows["capped"]).fillna(np.inf).cummin().shift()
        gain = (1 - longer / rows["test_loss"]).replace(-np.inf, np.nan)
        capped = rows["capped"] | rows["capped"].shift(fill_value=False)
        parts.append(rows.assign(gain=gain, capped=capped, is_longest=longer.isna()))
    return pd.concat(parts).sort_index()


def saturation(results: Results) -> pd.DataFrame:
    """Return the size `P_step` at which each context but the longest saturates, for each seed."""
    rows = []
    for where, runs in results.across(gains(results), "P", "t"):
        for t, points in runs[~runs["is_longest"]].groupby("t"):
            points = points.sort_values("P", ascending=False)
            lasting = points["gain"].mask(points["capped"]).cummin()
            found = locate(points.assign(change=-lasting), "change", -GAIN)
            rows.append(where | {"t": t, "behind_ngram": runs["behind_ngram"].sum()} | found)
    if not rows:
        raise NotApplicable("it needs at least two contexts t")
    return pd.DataFrame(rows)


def _exponent(contexts: pd.DataFrame) -> dict[str, float]:
    """Fit P_step ~ t^z over the shortest contexts, up to the first that does not saturate.

    That context's size is only known from below. If including the bound raises the exponent, or if
    only one context saturates, z is NaN and `z_least` is the exponent with the bound.
    """
    t, P = contexts["t"].to_numpy(float), contexts["P_step"].to_numpy(float)
    fitted = int(np.isfinite(P).cumprod().sum())
    least = most = z = power_law(t[:fitted], P[:fitted]).value
    bound = power_law(t[: fitted + 1], contexts["P_least"].to_numpy(float)[: fitted + 1]).value
    if fitted < 2 or bound > z:
        z, least, most = np.nan, np.fmax(bound, 0), np.inf
    return {"contexts": fitted, "z": z, "z_least": least, "z_most": most}


def context_scaling(results: Results) -> pd.DataFrame:
    """Return each seed's exponent z of the sizes at which contexts saturate, beside 2β."""
    return pd.DataFrame(
        where
        | _exponent(contexts)
        | {"predicted": measured_z(results, where)}
        | {"capped_runs": contexts["capped_runs"].sum()}
        | {"behind_ngram": contexts["behind_ngram"].max()}
        for where, contexts in results.across(saturation(results), "t")
    )
