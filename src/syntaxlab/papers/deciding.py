"""Decide a claim from its evidence, under each reading of what the paper leaves open."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

from syntaxlab.errors import NotApplicable
from syntaxlab.numerics.intervals import MISSING, Estimate, mean
from syntaxlab.papers.rules import NOT_REPRODUCED, NOT_RUN, REPRODUCED, Claim
from syntaxlab.papers.selection import FEWEST_SEEDS, FEWEST_STRINGS, Evidence, Selector
from syntaxlab.report.results import Results


class Decision(NamedTuple):
    """The verdict on whether a paper's claim was reproduced, with its reason and its estimate."""

    verdict: str
    reason: str
    estimate: Estimate = MISSING
    seeds: int | None = None  # the number of seeds, if their majority decides the claim
    seeds_holding: int | None = None


def _require_complete(results: Results) -> None:
    """Raise `NotApplicable` if any result is missing or any model's training diverged.

    A claim is not judged on the remaining results, because they would be a biased sample.
    """
    if missing := results.missing():
        raise NotApplicable(f"{len(missing)} of the results that it needs {results.fate}")
    runs = results.get("summary")
    if len(runs) and (diverged := (runs["status"] != "trained").sum()):
        raise NotApplicable(f"{diverged} of its {len(runs)} runs diverged")


def by_seeds(claim: Claim, estimates: list[Estimate]) -> Decision:
    """Decide whether a paper's claim about one trained model holds, given an estimate per seed.

    The seeds vote: the claim is reproduced if at least half of the estimates lie in its accepted
    range. A vote needs at least 5 seeds and, for a claim measured on strings, 100 test strings in
    all. Without those, the verdict depends on whether the first seed's confidence interval lies
    inside the accepted range, lies outside it or straddles an end.
    """
    seeds, strings = len(estimates), sum(each.n for each in estimates)
    if seeds >= FEWEST_SEEDS and (strings >= FEWEST_STRINGS or not claim.on_strings):
        holding = sum(each.value in claim.band for each in estimates)
        verdict = REPRODUCED if 2 * holding >= seeds else NOT_REPRODUCED
        estimate = mean([each.value for each in estimates])._replace(n=strings)
        return Decision(verdict, f"{holding} of {seeds} seeds", estimate, seeds, holding)
    lack = f"{seeds} seeds" if seeds < FEWEST_SEEDS else f"{strings} strings"
    why = "one seed only" if seeds == 1 else f"{lack} only, so the first seed decides"
    first = estimates[0]
    return Decision(claim.band.verdict(first), f"{why}: {claim.band.reason(first)}", first)


@dataclass(frozen=True)
class Trial:
    """One test of a paper's claim, on the results obtained under one reading of the paper.

    A reading is a choice of values for the settings that the paper does not specify.
    """

    claim: Claim
    reading: str
    evidence: list[Evidence]  # one for each of the claim's selections

    @property
    def study(self) -> str:
        """Return the comma-separated names of the studies whose results test this claim."""
        return ", ".join(dict.fromkeys(each.study for each in self.evidence))

    @functools.cached_property
    def by_seed(self) -> dict[int, Estimate]:
        """Return, by seed, the estimate of the quantity that a paper's claim is about.

        A claim may draw on several groups of results, such as those of two models. Only the seeds
        that occur in every group are used. Raise `NotApplicable` if there are none.
        """
        views = [each.by_seed for each in self.evidence]
        shared = [seed for seed in views[0] if all(seed in view for view in views)]
        if not shared:
            raise NotApplicable("its runs have no seed in common")
        return {seed: self.claim.measure(*(view[seed] for view in views)) for seed in shared}

    def _decide(self) -> Decision:
        """Decide whether the claim is reproduced. Raise `NotApplicable` if results are missing."""
        claim = self.claim
        for each in self.evidence:
            _require_complete(each.results)
        if all(selection.one_model for selection in claim.selections):
            return by_seeds(claim, list(self.by_seed.values()))
        estimate = claim.measure(*(each.results for each in self.evidence))
        return Decision(claim.band.verdict(estimate), claim.band.reason(estimate), estimate)

    @functools.cached_property
    def decision(self) -> Decision:
        """Return the verdict on the claim, with its reason and its estimate.

        The reason also lists any settings that differ from the paper's. If results are missing, the
        verdict is 'not run'.
        """
        try:
            decision = self._decide()
        except NotApplicable as cause:
            return Decision(NOT_RUN, str(cause))
        departures = (pair for each in self.evidence for pair in each.departures.items())
        if given := ", ".join(dict.fromkeys(f"{k} = {v}" for k, v in departures)):
            return decision._replace(reason=f"{decision.reason}, with {given}")
        return decision


def trials(claim: Claim, selector: Selector) -> list[Trial]:
    """Return a `Trial` (a test of `claim`) for each reading of the paper that has results.

    A reading is a choice of values for the settings that the paper does not specify. The first
    trial is the closest to the default reading, and gives the claim its verdict.
    """
    found = [selector.select(selection) for selection in claim.selections]
    first = "; ".join(dict.fromkeys(next(iter(each)) for each in found))
    others = [name for name in found[0] if name != first and all(name in each for each in found)]
    return [
        Trial(claim, first, [next(iter(each.values())) for each in found]),
        *(Trial(claim, name, [each[name] for each in found]) for name in others),
    ]


def reason(first: Trial, *others: Trial) -> str:
    """Explain the verdict on a claim, and say whether other readings of the paper change it.

    A reading is a choice of values for the settings that the paper does not specify. `first` is the
    test that gives the verdict, and `others` test the same claim under other readings.
    """
    verdict, own = first.decision[:2]

    def under(wanted: str) -> str:
        return "; ".join(each.reading for each in others if each.decision.verdict == wanted)

    if verdict == NOT_RUN or all(each.decision.verdict == NOT_RUN for each in others):
        return own
    if verdict == REPRODUCED:
        return f"{own}; not under: {failing}" if (failing := under(NOT_REPRODUCED)) else own
    if holding := under(REPRODUCED):
        return f"{own}; only under another reading: {holding}"
    return f"{own}; under no reading tried"
