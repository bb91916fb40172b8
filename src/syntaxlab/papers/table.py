"""The table `claims`, which has a row and a verdict for each claim of both papers."""

import math

import pandas as pd

from syntaxlab.errors import NotApplicable
from syntaxlab.papers.cagnetta2024 import claims as cagnetta2024
from syntaxlab.papers.deciding import Decision, headline, trials
from syntaxlab.papers.rules import NOT_RUN, Claim
from syntaxlab.papers.selection import Selector
from syntaxlab.papers.wei2026 import claims as wei2026
from syntaxlab.report.results import Results
from syntaxlab.store import Record

PAPERS = {"wei2026": wei2026.claims, "cagnetta2024": cagnetta2024.claims}
_NULLABLE = {
    "seeds": "Int64", "seeds_holding": "Int64", "null_model": "str", "null_holds": "boolean",
    "figure": "str",
}  # fmt: skip


def _row(claim: Claim, selector: Selector) -> Record:
    """Test a paper's claim, and return its row for the table `claims`.

    The row holds the published and measured values, the verdict, its reason and the study used.
    """
    try:
        first, *others = trials(claim, selector)
        decision = headline(first, *others)
        study, reading = first.study, first.reading
    except NotApplicable as cause:
        decision, study, reading = Decision(NOT_RUN, str(cause)), "", ""
    (value, low, high, n), null = decision.estimate, decision.null_value
    return {
        "paper_value": math.nan if claim.paper_value is None else claim.paper_value,
        "measured": float(value),
        "low": float(low),
        "high": float(high),
        "n": int(n),
        "rule": f"{claim.quantity}: {claim.band}",
        "verdict": decision.verdict,
        "reason": decision.reason,
        "study": study,
        "measure": claim.selections[0].measure,
        "reading": reading,
        "seeds": decision.seeds,
        "seeds_holding": decision.seeds_holding,
        "null_model": claim.null.name if claim.null else None,
        "null_value": float(null),
        "null_holds": None if math.isnan(null) else bool(null in claim.band),
        "figure": claim.figure,
    }


def claims(results: Results) -> pd.DataFrame:
    """Return a table of which claims of Wei 2026 and Cagnetta & Wyart 2024 are reproduced."""
    selector = Selector(results)
    return pd.DataFrame(
        {"claim": claim.text, "paper": paper, **_row(claim, selector)}
        for paper, listed in PAPERS.items()
        for claim in listed()
    ).astype(_NULLABLE)
