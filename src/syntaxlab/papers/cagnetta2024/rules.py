"""The rules that decide this paper's claims. The captions apply them to the curves that they draw.

A rule reads the rows of one experimental condition, which differ only in their seeds and in the
setting that the rule compares. docs/cagnetta2024.md gives each rule's nulls.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from syntaxlab.numerics.intervals import MISSING, Estimate, exact, mean
from syntaxlab.numerics.power_law import power_law
from syntaxlab.papers.cagnetta2024.tables.symbols import HALF
from syntaxlab.papers.rules import INCONCLUSIVE, Band, around
from syntaxlab.report.sweep import seed_columns

#: The paper compares steps with P_l by eye, so a factor of 4 counts as near. The thresholds of two
#: levels differ by a factor of m² ≥ 16, so a step cannot be near both.
NEAR = Band(1 / 4, 4)
AT_MOST_HALF = Band(high=0.5)


class Rule(NamedTuple):
    """A quantity, how to estimate it from rows of a table, and the range that confirms a claim."""

    quantity: str
    band: Band
    estimate: Callable[[pd.DataFrame], Estimate]

    def is_undertrained(self, rows: pd.DataFrame) -> bool:
        """Return whether the training, and not the data, keeps these rows from deciding a claim.

        That is so if a network loses to the n-gram, or if leaving out capped runs leaves no value.
        """
        counts = rows.reindex(columns=["behind_ngram", "capped", "capped_runs"]).astype(float).sum()
        if counts["behind_ngram"]:
            return True
        return bool(counts.any() and np.isnan(self.estimate(rows).value))

    def verdict(self, rows: pd.DataFrame) -> str:
        if self.is_undertrained(rows):
            return INCONCLUSIVE
        return self.band.verdict(self.estimate(rows))


def complete_mean(values: pd.Series) -> Estimate:
    """Return the mean over seeds, or nothing if a seed has no value, since that would bias it."""
    return mean(values) if values.notna().all() else MISSING


def _geometric_mean(values: pd.Series) -> Estimate:
    value, low, high, n = complete_mean(np.log(values.astype(float)))
    return Estimate(np.exp(value), np.exp(low), np.exp(high), n)


def _bounded(estimate: Estimate, least: pd.Series, most: pd.Series, band: Band) -> Estimate:
    """Return `estimate`, or where it is missing, the bounds `least` and `most` of all the seeds.

    The bounds count only if two or more seeds all lie on one side, so that they decide the claim.
    """
    if not np.isnan(estimate.value):
        return estimate
    low, high = least.min(skipna=False), most.max(skipna=False)
    bounds = Estimate(low if np.isinf(high) else high, low, high, len(least))
    return bounds if len(least) > 1 and band.verdict(bounds) != INCONCLUSIVE else MISSING


def position(quantity: str, band: Band = NEAR) -> Rule:
    """Return a rule on the size `P_step` at which something happens, over the size predicted."""

    def estimate(rows: pd.DataFrame) -> Estimate:
        least, most = rows["P_least"] / rows["P_level"], rows["P_most"] / rows["P_level"]
        return _bounded(_geometric_mean(rows["ratio"]), least, most, band)

    return Rule(quantity, band, estimate)


def column_mean(quantity: str, band: Band, column: str) -> Rule:
    """Return a rule on the mean of one column, which has a value for each seed."""
    return Rule(quantity, band, lambda rows: complete_mean(rows[column]))


def _slope(against: str) -> Callable[[pd.DataFrame], Estimate]:
    """Return a function that fits `P_step` as a power of the pandas expression `against`."""

    def estimate(rows: pd.DataFrame) -> Estimate:
        rows = rows[["P_step", "P_level", "t"]].astype(float)
        if rows["P_step"].isna().any():
            return MISSING
        return power_law(rows.eval(against).to_numpy(), rows["P_step"].to_numpy())

    return estimate


def _excess_at_largest(rows: pd.DataFrame) -> Estimate:
    rows = rows[rows["P"] == rows["P"].max()]
    return complete_mean(rows["excess_loss"].mask(rows["capped"]))


def _short_of_step(rows: pd.DataFrame) -> Estimate:
    return complete_mean(rows["lowest_loss"] - rows["halfway_loss"])


def _layer_margin(rows: pd.DataFrame) -> Estimate:
    """Return by how much r/s is below a half in all the layers above a level, and above it in all
    the others.

    `rows` hold one level. They are read at the largest P at which no run is capped, provided that
    this P is past the range in which the fall is predicted.
    """
    rows = rows[~rows.groupby("P")["capped"].transform("any")]
    rows = rows[(rows["P"] == rows["P"].max()) & (rows["P"] >= NEAR.high * rows["P_level"])]
    margins = (rows["ratio"] - HALF) * np.where(rows["layer"] > rows["level"], -1, 1)
    return complete_mean(margins.groupby(rows["run"]).min())


def _context_exponent(rows: pd.DataFrame) -> Estimate:
    z, least, most = (rows[name] / rows["predicted"] for name in ("z", "z_least", "z_most"))
    return _bounded(complete_mean(z), least, most, CONTEXT_GROWS.band)


def _by_seed(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows.set_index(seed_columns(rows))[column]


def _delay_without_sharing(rows: pd.DataFrame) -> Estimate:
    """Return how much later step 3 comes without weight sharing, over how much later step 2 does.

    `rows` are steps of both networks, and the column `is_control` marks the CNN's. Dividing by
    step 2 discounts a network that merely needs more data for everything.
    """

    def spacing(own: pd.DataFrame) -> pd.Series:
        second, third = (_by_seed(own[own["level"] == level], "P_step") for level in (2, 3))
        return third / second

    return _geometric_mean(spacing(rows[~rows["is_control"]]) / spacing(rows[rows["is_control"]]))


def _zipfian_steepness(rows: pd.DataFrame) -> Estimate:
    return complete_mean(rows.loc[~rows["is_control"], "steepness"])


def _zipfian_error(rows: pd.DataFrame) -> Estimate:
    zipfian, uniform = rows[~rows["is_control"]], rows[rows["is_control"]]
    errors = (_by_seed(each, "power_law_error") for each in (zipfian, uniform))
    return _geometric_mean(pd.Series.div(*errors))


def exponent(predicted: float) -> Rule:
    """Return the rule on a learning curve's exponent, where Eq. 13 gives `predicted`."""
    quantity = "the exponent α of the loss above the Bayes loss"
    return column_mean(quantity, around(predicted, predicted / 4), "alpha")


_MIDPOINT, _SLOPE = (
    "the P at the step's midpoint over P_ℓ",
    "the log-log slope of the step's P against",
)
_STEEPNESS = "the least slope between steps 1 and 2, over the lesser slope at their midpoints"

STEP_IS_NEAR = position(_MIDPOINT)
STEP_IS_EARLY = position(_MIDPOINT, Band(high=1))
STEP_IS_MISSED = Rule("its lowest loss above the step's midpoint", Band(low=0), _short_of_step)
PLATEAU = column_mean(_STEEPNESS, AT_MOST_HALF, "steepness")
SCALES_WITH_M = Rule(f"{_SLOPE} P_ℓ", around(1, 0.3), _slope("P_level"))
SCALES_WITH_T = Rule(f"{_SLOPE} t + 1", around(1, 0.3), _slope("t + 1"))
REACHES_BAYES_LOSS = Rule(
    "the loss above the Bayes loss at the largest P", around(0, 0.1), _excess_at_largest
)
FALL_IS_NEAR = position("the P at which the last layer's r/s falls to 1/2, over P_(ℓ+1)")
ONLY_LAYERS_ABOVE = Rule(
    "the least margin by which a layer's r/s is on its predicted side of 1/2",
    Band(low=0),
    _layer_margin,
)
RECOVERY_IS_NEAR = position(
    "the P at which recovery is halfway from chance to perfect, over P_(ℓ+1)"
)
POWER_LAW_DECAY = Rule(
    "the squared error of a power law over that of an exponential, on distances 1 to 16",
    AT_MOST_HALF,
    lambda rows: exact(rows["against_exponential"].iloc[0]),
)
COLLAPSE = Rule(
    "Q² at z = 2β over the lesser Q² at z/2 and 2z",
    AT_MOST_HALF,
    lambda rows: _geometric_mean(rows["against_wrong_z"]),
)
CONTEXT_GROWS = Rule(
    "the exponent z of the P at which context t saturates, over 2β",
    around(1, 0.25),
    _context_exponent,
)
#: Sharing is said to bring step 3 forward by a factor of m ≥ 4, and no effect would give 1.
SHARING_EXPLAINS = Rule(
    "the factor by which `lcn` delays step 3, over that for step 2",
    Band(low=2),
    _delay_without_sharing,
)
ZIPF_SMOOTHS = Rule(_STEEPNESS, Band(low=0.5), _zipfian_steepness)
ZIPF_STRAIGHTENS = Rule(
    "the RMS error of a power law between steps 1 and 2, over that with equally likely rules",
    AT_MOST_HALF,
    _zipfian_error,
)


def beside_control(rows: pd.DataFrame, control: pd.DataFrame) -> pd.DataFrame:
    """Join the rows of a condition to those of its control, for a rule that compares the two."""
    both = rows.assign(is_control=False), control.assign(is_control=True)
    return pd.concat(both, ignore_index=True)


def lacks_plateau(rows: pd.DataFrame) -> bool:
    """Return whether these first steps lack a plateau that Zipfian rules could remove."""
    return bool(PLATEAU.estimate(rows).value > PLATEAU.band.high)
