"""The table of claims."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.intervals import MISSING
from syntaxlab.report.claims import cagnetta2024, wei2026
from syntaxlab.report.claims.rules import NOT_RUN
from syntaxlab.report.results import Results

PAPERS = {"wei2026": wei2026.claims, "cagnetta2024": cagnetta2024.claims}


def _rows(results: Results) -> Iterator[dict[str, Any]]:
    for paper, listed in PAPERS.items():
        for claim in listed():
            try:
                estimate = claim.measure(results)
                verdict = claim.band.verdict(estimate)
            except NotApplicable:
                estimate, verdict = MISSING, NOT_RUN
            yield {
                "claim": claim.text,
                "paper": paper,
                "paper_value": claim.paper_value,
                "measured": float(estimate.value),
                "low": float(estimate.low),
                "high": float(estimate.high),
                "n": int(estimate.n),
                "rule": f"{claim.quantity}: {claim.band}",
                "verdict": verdict,
            }


def claims(results: Results) -> pd.DataFrame:
    return pd.DataFrame(_rows(results))
