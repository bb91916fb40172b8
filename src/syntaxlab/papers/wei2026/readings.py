"""The table `readings`: each of the paper's claims under each reading of what it leaves open."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.papers.deciding import trials
from syntaxlab.papers.rules import NOT_RUN, Claim
from syntaxlab.papers.selection import PRIMARY, Selector
from syntaxlab.papers.wei2026 import claims as wei2026
from syntaxlab.report.results import Results
from syntaxlab.store import Record


def _seed_rows(claim: Claim, selector: Selector) -> Iterator[Record]:
    """Yield the claim's estimate and verdict for each seed and each reading of the paper tried.

    A reading is a choice of values for the settings that the paper does not specify.
    """
    for trial in trials(claim, selector):
        verdict, why = trial.decision[:2]
        for seed, vote in ({} if verdict == NOT_RUN else trial.by_seed).items():
            value, low, high, n = vote.estimate
            yield {
                "claim": claim.text,
                "reading": trial.reading,
                "seed": seed,
                "measured": float(value),
                "low": float(low),
                "high": float(high),
                "n": int(n),
                "holds": bool(vote.holds),
                "verdict": verdict,
                "reason": why,
                "decides": trial.reading == PRIMARY,
                "study": trial.study,
            }


def readings(results: Results) -> pd.DataFrame:
    """Return a table with a row for each claim of Wei 2026, reading of the paper and seed.

    A reading is a choice of values for the settings that the paper does not specify. `holds` says
    whether that seed's value supports the claim, and `verdict` is the claim's overall verdict under
    that reading.
    """
    selector = Selector(results)
    rows: list[Record] = []
    for claim in wei2026.claims():
        with suppress(NotApplicable):
            rows += _seed_rows(claim, selector)
    if not rows:
        raise NotApplicable("no study has the runs of Wei 2026")
    return pd.DataFrame(rows)
