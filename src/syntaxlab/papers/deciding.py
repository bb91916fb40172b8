"""Decide a claim from its evidence, under each reading of what the paper leaves open."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from syntaxlab.errors import NotApplicable
from syntaxlab.numerics.intervals import MISSING, Estimate, mean, mean_over_seeds
from syntaxlab.papers.rules import INCONCLUSIVE, NOT_REPRODUCED, NOT_RUN, REPRODUCED, Claim
from syntaxlab.papers.selection import FEWEST_SEEDS, FEWEST_STRINGS, PRIMARY, Evidence, Selector
from syntaxlab.report.results import Results

#: The share of seeds that must agree for a verdict on a claim about one model.
MAJORITY = Fraction(4, 5)


class Decision(NamedTuple):
    """The verdict on whether a paper's claim was reproduced, with its reason and its estimate."""

    verdict: str
    reason: str
    estimate: Estimate = MISSING
    seeds: int | None = None  # the number of seeds, if they vote on the claim
    seeds_holding: int | None = None
    null_value: float = math.nan


class Vote(NamedTuple):
    """What one seed says about a claim."""

    estimate: Estimate
    holds: bool | None  # None if its model does not meet one of the claim's premises
    null_value: float = math.nan
    unmet: tuple[str, ...] = ()  # the texts of the premises that its model does not meet


def _diverged(results: Results) -> int:
    """Return the number of runs whose training diverged."""
    runs = results.get("summary")
    return int((runs["status"] == "diverged").sum()) if len(runs) else 0


def vote_on(claim: Claim, results: Sequence[Results]) -> Vote:
    """Measure a claim on `results`, which has an entry for each of the claim's selections.

    A model whose training diverged has no value, and counts against the claim.
    """
    if any(map(_diverged, results)):
        return Vote(MISSING, False)
    estimate = claim.measure(*results)
    unmet = tuple(premise.text for premise in claim.premises if not premise.is_met(*results))
    null_value = claim.null.measure(*results) if claim.null else math.nan
    return Vote(estimate, None if unmet else bool(estimate.value in claim.band), null_value, unmet)


def _too_few_seeds(seeds: int, fewest: int) -> str:
    return f"only {seeds} seed{'s' * (seeds != 1)}; it takes {fewest} or more to decide it"


def by_seeds(claim: Claim, votes: Sequence[Vote]) -> Decision:
    """Decide a paper's claim about one trained model, given the vote of each seed.

    It is reproduced if at least 80% of the seeds hold, and not reproduced if at least 80% fail. A
    seed that does not meet the claim's premises does neither. A verdict needs at least 5 seeds and,
    for a claim measured on strings, 100 test strings in all.
    """
    seeds, strings = len(votes), sum(int(each.estimate.n) for each in votes)
    holding, failing = (sum(each.holds is side for each in votes) for side in (True, False))
    verdict, why = INCONCLUSIVE, f"{holding} of {seeds} seeds hold"
    if seeds < FEWEST_SEEDS:
        why = _too_few_seeds(seeds, FEWEST_SEEDS)
    elif claim.on_strings and 0 < strings < FEWEST_STRINGS:
        why = f"only {strings} test strings; it takes {FEWEST_STRINGS} or more to decide it"
    elif max(holding, failing) >= MAJORITY * seeds:
        verdict = REPRODUCED if holding > failing else NOT_REPRODUCED
    elif (undecided := seeds - holding - failing) > (1 - MAJORITY) * seeds:
        unmet = " and ".join(dict.fromkeys(text for each in votes for text in each.unmet))
        why += f", and {undecided} do not {unmet}; models that do would decide it"
    else:
        why += (
            ", so it depends on the seed; the paper's own model, or a recipe under which the "
            "seeds agree, would decide it"
        )
    estimate = mean_over_seeds([each.estimate for each in votes], claim.is_share)
    null_value = mean([each.null_value for each in votes]).value
    return Decision(verdict, why, estimate, seeds, holding, null_value)


def by_interval(claim: Claim, vote: Vote, seeds: int) -> Decision:
    """Decide a claim that pools its results, by where its interval lies.

    `seeds` is the number of seeds of its trained models, or 0 if it needs no model.
    """
    estimate = vote.estimate
    verdict, why = claim.band.verdict(estimate), claim.band.reason(estimate)
    if 0 < seeds < claim.fewest_seeds:
        verdict, why = INCONCLUSIVE, _too_few_seeds(seeds, claim.fewest_seeds)
    elif vote.unmet:
        verdict = INCONCLUSIVE
        why = f"its models do not all {' and '.join(vote.unmet)}; models that do would decide it"
    elif verdict == INCONCLUSIVE:
        why += "; " + claim.band.remedy(estimate, "seeds" if seeds else "independent samples")
    return Decision(verdict, why, estimate, null_value=vote.null_value)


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
        return ", ".join(dict.fromkeys(name for each in self.evidence for name in each.studies))

    @functools.cached_property
    def by_seed(self) -> dict[int, Vote]:
        """Return what each seed, on its own, says about the claim.

        A claim may draw on several groups of results, such as those of two models. Only the seeds
        that occur in every group are used. Raise `NotApplicable` if there are none.
        """
        views = [each.by_seed for each in self.evidence]
        shared = [seed for seed in views[0] if all(seed in view for view in views)]
        if not shared:
            raise NotApplicable("its runs have no seed in common")
        return {seed: vote_on(self.claim, [view[seed] for view in views]) for seed in shared}

    def _decide(self) -> Decision:
        """Decide whether the claim is reproduced. Raise `NotApplicable` if results are missing.

        A claim is not judged on the remaining results, because they would be a biased sample.
        """
        claim, results = self.claim, [each.results for each in self.evidence]
        for each in results:
            if missing := each.missing():
                raise NotApplicable(f"{len(missing)} of the results that it needs {each.fate}")
        if all(selection.one_model for selection in claim.selections):
            return by_seeds(claim, list(self.by_seed.values()))
        if diverged := sum(map(_diverged, results)):
            why = f"{diverged} of its runs diverged; a recipe that trains them all would decide it"
            return Decision(INCONCLUSIVE, why)
        seeds = [len(runs) and runs["seed"].nunique() for runs in (r.runs for r in results)]
        return by_interval(claim, vote_on(claim, results), min(filter(None, seeds), default=0))

    @functools.cached_property
    def decision(self) -> Decision:
        """Return the verdict on the claim, with its reason and its estimate.

        The reason also lists any settings that differ from the paper's, and says if the claim's
        null passes too. If results are missing, the verdict is 'not run'.
        """
        try:
            decision = self._decide()
        except NotApplicable as cause:
            return Decision(NOT_RUN, str(cause))
        reasons, null = [decision.reason], self.claim.null
        if null and decision.verdict == REPRODUCED and decision.null_value in self.claim.band:
            reasons.append(f"{null.name} also passes, with {decision.null_value:.3g}")
        departures = (pair for each in self.evidence for pair in each.departures.items())
        if given := ", ".join(dict.fromkeys(f"{k} = {v}" for k, v in departures)):
            reasons.append(f"run with {given}")
        return decision._replace(reason="; ".join(reasons))


def trials(claim: Claim, selector: Selector) -> list[Trial]:
    """Return a `Trial` (a test of `claim`) for each reading of the paper that has results.

    A reading is a choice of values for the settings that the paper does not specify. The first
    trial is the closest to the paper as written.
    """
    found = [selector.select(selection) for selection in claim.selections]
    first = "; ".join(dict.fromkeys(next(iter(each)) for each in found))
    others = [name for name in found[0] if name != first and all(name in each for each in found)]
    return [
        Trial(claim, first, [next(iter(each.values())) for each in found]),
        *(Trial(claim, name, [each[name] for each in found]) for name in others),
    ]


def headline(first: Trial, *others: Trial) -> Decision:
    """Return the verdict on the paper as written, and say whether other readings change it.

    The arguments are the result of `trials`. No other reading can give a claim its verdict.
    """
    if first.reading != PRIMARY:
        return Decision(NOT_RUN, f"it was run only under another reading: {first.reading}")
    own = first.decision
    if own.verdict == NOT_RUN:
        return own
    reasons = [own.reason]
    for verdict in REPRODUCED, NOT_REPRODUCED:
        readings = [each.reading for each in others if each.decision.verdict == verdict]
        if readings and verdict != own.verdict:
            reasons.append(f"{verdict} under another reading ({' or '.join(readings)})")
    return own._replace(reason="; ".join(reasons))
