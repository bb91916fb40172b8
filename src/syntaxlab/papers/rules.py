"""What a claim is, and how an interval decides it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.numerics.intervals import Estimate
from syntaxlab.papers.selection import Selection

REPRODUCED, NOT_REPRODUCED = "reproduced", "not reproduced"
INCONCLUSIVE, NOT_RUN = "inconclusive", "not run"


@dataclass(frozen=True)
class Band:
    """The range of values that would confirm a claim."""

    low: float = -math.inf
    high: float = math.inf

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def verdict(self, estimate: Estimate) -> str:
        """Return 'reproduced' for an interval inside the range, and 'not reproduced' for one
        outside.

        An interval that straddles an end of the range is 'inconclusive'.
        """
        if estimate.low >= self.low and estimate.high <= self.high:
            return REPRODUCED
        if estimate.high < self.low or estimate.low > self.high:
            return NOT_REPRODUCED
        return INCONCLUSIVE

    def reason(self, estimate: Estimate) -> str:
        """Say in words where an estimate lies relative to the range that would confirm a claim.

        An example is 'the interval lies below the range'.
        """
        if math.isnan(estimate.value):
            return "its runs give no value"
        if math.isinf(estimate.low) or math.isinf(estimate.high):
            return "too few values to bound the interval"
        places = {REPRODUCED: "lies in", INCONCLUSIVE: "straddles an end of"}
        outside = "lies below" if estimate.high < self.low else "lies above"
        measured = "value" if estimate.low == estimate.high else "interval"
        return f"the {measured} {places.get(self.verdict(estimate), outside)} the range"

    def __str__(self) -> str:
        if math.isinf(self.high):
            return f"at least {self.low:.3g}"
        if math.isinf(self.low):
            return f"at most {self.high:.3g}"
        return f"from {self.low:.3g} to {self.high:.3g}"


def around(value: float, margin: float) -> Band:
    """Return the range from `value - margin` to `value + margin`."""
    return Band(value - margin, value + margin)


@dataclass(frozen=True)
class Claim:
    """A paper's statement, with how to measure it and the range of values that would confirm it."""

    text: str
    paper_value: float | None  # None where the paper gives no number
    quantity: str  # what is measured, and what its interval is over
    band: Band
    measure: Callable[..., Estimate]  # takes one `Results` for each selection
    selections: list[Selection]
    on_strings: bool = True  # whether the estimate's n counts sampled strings


def pick(frame: pd.DataFrame, **where: Any) -> pd.DataFrame:
    """Return the rows whose columns have the values in `where`; a tuple lists allowed values.

    Raise `NotApplicable` if no row matches.
    """
    for name, wanted in where.items():
        allowed = wanted if isinstance(wanted, tuple) else (wanted,)
        if name not in frame or (frame := frame[frame[name].isin(allowed)]).empty:
            raise NotApplicable(f"no result has {name} = {wanted}")
    return frame
