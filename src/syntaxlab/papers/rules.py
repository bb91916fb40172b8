"""What a claim is, and how an interval decides it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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
        is_open = math.isinf(estimate.low) or math.isinf(estimate.high)
        if is_open and self.verdict(estimate) == INCONCLUSIVE:
            return "too few values to bound the interval"
        places = {REPRODUCED: "lies in", INCONCLUSIVE: "straddles an end of"}
        outside = "lies below" if estimate.high < self.low else "lies above"
        measured = "value" if estimate.low == estimate.high else "interval"
        return f"the {measured} {places.get(self.verdict(estimate), outside)} the range"

    def remedy(self, estimate: Estimate, units: str) -> str:
        """Say what would decide a claim that this estimate leaves inconclusive.

        `units` names what the interval is over, such as 'seeds'. An interval narrows as the square
        root of their number, which gives the number needed to clear the end that it straddles.
        """
        value, low, high, _ = estimate
        if math.isnan(value):
            return "a sweep wide enough to measure it would decide it"
        if math.isinf(low) or math.isinf(high):
            return f"more {units} that each give a value would decide it"
        ends = [end for end in (self.low, self.high) if low <= end <= high]
        if value in ends or not ends:
            return f"more {units} would decide it if they move the value off that end"
        excess = max((high - value if end > value else low - value) / (end - value) for end in ends)
        times = max(2, math.ceil(excess**2))
        return f"about {times} times as many {units} would decide it, if the value stays"

    def __str__(self) -> str:
        if math.isinf(self.high):
            return f"at least {self.low:.3g}"
        if math.isinf(self.low):
            return f"at most {self.high:.3g}"
        return f"from {self.low:.3g} to {self.high:.3g}"


def around(value: float, margin: float) -> Band:
    """Return the range from `value - margin` to `value + margin`."""
    return Band(value - margin, value + margin)


class Null(NamedTuple):
    """Something that lacks the claimed property, whose value is shown beside the verdict."""

    name: str  # a noun phrase, such as 'a grid of stripes'
    measure: Callable[..., float]  # takes the same results as the claim's own measure


class Premise(NamedTuple):
    """A condition without which a value says nothing for or against a claim."""

    text: str  # completes 'models that ...', as in 'learn the task'
    is_met: Callable[..., bool]  # takes the same results as the claim's own measure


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
    is_share: bool = False  # whether the value is a share of those strings, such as an accuracy
    figure: str | None = None  # the name of the figure that shows the claim, if any does
    null: Null | None = None
    premises: Sequence[Premise] = ()
    fewest_seeds: int = 2  # for a claim that pools the seeds of trained models


def pick(frame: pd.DataFrame, **where: Any) -> pd.DataFrame:
    """Return the rows whose columns have the values in `where`; a tuple lists allowed values.

    Raise `NotApplicable` if no row matches.
    """
    for name, wanted in where.items():
        allowed = wanted if isinstance(wanted, tuple) else (wanted,)
        if name not in frame or (frame := frame[frame[name].isin(allowed)]).empty:
            raise NotApplicable(f"no result has {name} = {wanted}")
    return frame
