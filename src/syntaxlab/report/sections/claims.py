"""Prepare the claims of the replicated papers for the page."""

from collections import Counter
from collections.abc import Collection

import pandas as pd

from syntaxlab.report.labels import listed
from syntaxlab.report.results import Results
from syntaxlab.store import Record

#: The verdicts in the order of the page, which puts first what a reader most needs to know.
VERDICTS = "not reproduced", "inconclusive", "reproduced", "not run"
_PAPER_STRINGS = 200


def is_replication(claims: pd.DataFrame, figures: list[Record]) -> bool:
    """Return whether the studies set out to test a paper, and do not just touch on a few claims.

    They do if they ask for a figure of the claims, or test at least half of one paper's claims.
    """
    tested = (claims["study"] != "").groupby(claims["paper"]).mean()
    return any(each["whole"] for each in figures) or bool((tested >= 0.5).any())


def _link(claim: Record, figures: list[Record], replicates: bool) -> Record:
    """Return the title of the figure that a claim names, as `link`, or None if there is none.

    The figure should be drawn from a study that tests the claim. Only in a report that `replicates`
    a paper may it be drawn from another, as the paper's figure is. Then `of_other_runs` is true.
    """
    studies = set(claim["study"].split(", "))
    named = [
        figure
        for figure in figures
        if figure["title"].rpartition("/")[2] == claim["figure"]
        and not (figure["own"] or figure["why_empty"])
    ]
    of_its_runs = [figure for figure in named if studies & set(figure["studies"])]
    shown = of_its_runs or (named if replicates and claim["study"] else [])
    return {"link": shown[0]["title"] if shown else None, "of_other_runs": not of_its_runs}


def shown_claims(claims: pd.DataFrame, figures: list[Record], replicates: bool) -> list[Record]:
    """Return the claims of each paper that a study tests, in the order of `VERDICTS`.

    A report that `replicates` the paper also lists its claims that no study tests.
    """
    tested = claims["study"] != ""
    claims = claims[claims["paper"].isin(claims.loc[tested, "paper"]) & (tested | replicates)]
    papers = list(dict.fromkeys(claims["paper"]))
    rows = [row | _link(row, figures, replicates) for row in claims.to_dict("records")]
    return sorted(rows, key=lambda r: (papers.index(r["paper"]), VERDICTS.index(r["verdict"])))


def claims_in_words(claims: list[Record]) -> str:
    """Return a sentence that says how many of the claims have each verdict."""
    counts = Counter(claim["verdict"] for claim in claims)
    order = sorted(counts, key=lambda verdict: (verdict != "reproduced", VERDICTS.index(verdict)))
    parts = [f"{counts[each]} {'is' if counts[each] == 1 else 'are'} {each}" for each in order]
    return f"Of {len(claims)} claims, {listed(parts)}."


def scaled_down(results: Results, studies: Collection[str]) -> list[str]:
    """Return a note for each of these studies that uses fewer test strings than Wei 2026 did.

    A note lists the string lengths that fall short, with the number of strings tested at each.
    """
    if "accepted" not in (strings := results.get("length")):  # it is absent, or a user's
        return []
    strings = strings[strings["study"].isin(studies)]
    counts = strings.groupby(["study", "length", "run"]).size().groupby(["study", "length"]).min()
    few = counts[counts < _PAPER_STRINGS].groupby("study")
    return [
        f"{study}: " + ", ".join(f"{n} at length {length}" for (_, length), n in rows.items())
        for study, rows in few
    ]
