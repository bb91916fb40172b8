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
    """A claim's verdict, the reason for it, and the estimate that it rests on."""

    verdict: str
    reason: str
    estimate: Estimate = MISSING
    seeds: int | None = None  # the number of seeds, if their majority decides the claim
    seeds_holding: int | None = None


def _require_complete(results: Results) -> None:
    """Raise `NotApplicable` if a run failed or diverged, since the rest would be a
    biased sample.
    """
    if missing := results.missing():
        raise NotApplicable(f"{len(missing)} of the results that it needs {results.fate}")
    runs = results.get("summary")
    if len(runs) and (diverged := (runs["status"] != "trained").sum()):
        raise NotApplicable(f"{diverged} of its {len(runs)} runs diverged")


def by_seeds(claim: Claim, estimates: list[Estimate]) -> Decision:
    """Decide a claim about a single model from each seed's estimate.

    With enough seeds and strings, it is reproduced if at least half of the seeds lie in its range.
    Otherwise the first seed's interval decides.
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
    """A claim, together with its evidence under one reading of the paper."""

    claim: Claim
    reading: str
    evidence: list[Evidence]  # one for each of the claim's selections

    @property
    def study(self) -> str:
        """Return the names of the studies that the evidence comes from, joined by commas."""
        return ", ".join(dict.fromkeys(each.study for each in self.evidence))

    @functools.cached_property
    def by_seed(self) -> dict[int, Estimate]:
        """Return the claim's estimate for each seed that all of its selections have."""
        views = [each.by_seed for each in self.evidence]
        shared = [seed for seed in views[0] if all(seed in view for view in views)]
        if not shared:
            raise NotApplicable("its runs have no seed in common")
        return {seed: self.claim.measure(*(view[seed] for view in views)) for seed in shared}

    def _decide(self) -> Decision:
        """Return the decision, or raise `NotApplicable` if the evidence is incomplete."""
        claim = self.claim
        for each in self.evidence:
            _require_complete(each.results)
        if all(selection.one_model for selection in claim.selections):
            return by_seeds(claim, list(self.by_seed.values()))
        estimate = claim.measure(*(each.results for each in self.evidence))
        return Decision(claim.band.verdict(estimate), claim.band.reason(estimate), estimate)

    @functools.cached_property
    def decision(self) -> Decision:
        """Return the decision, whose reason also lists any settings that depart from the paper."""
        try:
            decision = self._decide()
        except NotApplicable as cause:
            return Decision(NOT_RUN, str(cause))
        departures = (pair for each in self.evidence for pair in each.departures.items())
        if given := ", ".join(dict.fromkeys(f"{k} = {v}" for k, v in departures)):
            return decision._replace(reason=f"{decision.reason}, with {given}")
        return decision


def trials(claim: Claim, selector: Selector) -> list[Trial]:
    """Return the trial that decides the claim, followed by one for each other reading
    that was run.
    """
    found = [selector.select(selection) for selection in claim.selections]
    first = "; ".join(dict.fromkeys(next(iter(each)) for each in found))
    others = [name for name in found[0] if name != first and all(name in each for each in found)]
    return [
        Trial(claim, first, [next(iter(each.values())) for each in found]),
        *(Trial(claim, name, [each[name] for each in found]) for name in others),
    ]


def reason(first: Trial, *others: Trial) -> str:
    """Return the reason for the first trial's verdict, and name the readings that give another."""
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
