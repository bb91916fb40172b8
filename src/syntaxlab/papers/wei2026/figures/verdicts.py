"""The figures that match Wei's, each with a caption that says whether it shows the paper's effect.

Most are general figures. Their captions change only where they show runs with the paper's settings.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.grid.figures import alignment, grids
from syntaxlab.measures.probing.figures import attention as maps
from syntaxlab.measures.recognition.figures import generalization
from syntaxlab.papers import published
from syntaxlab.papers.deciding import Decision, headline, trials
from syntaxlab.papers.rules import INCONCLUSIVE, NOT_REPRODUCED, NOT_RUN, REPRODUCED, Claim, around
from syntaxlab.papers.selection import PRIMARY, Selector
from syntaxlab.papers.wei2026 import claims as wei2026
from syntaxlab.papers.wei2026.accuracies import NCA
from syntaxlab.papers.wei2026.figures import interventions as perturbations
from syntaxlab.papers.wei2026.figures import regular_controls as controls
from syntaxlab.report.figures.series import first_run
from syntaxlab.report.figures.style import Captioned
from syntaxlab.report.results import Results

_HEADINGS = {REPRODUCED: "Shown", NOT_REPRODUCED: "Absent", INCONCLUSIVE: "Undecided"}


def _decisions(results: Results, claims: list[Claim]) -> Iterator[tuple[Claim, Decision]]:
    """Yield each of the claims that these results test, with its verdict."""
    selector = Selector(results)
    for claim in claims:
        with suppress(NotApplicable):
            if (decision := headline(*trials(claim, selector))).verdict != NOT_RUN:
                yield claim, decision


def _quoted(claim: Claim, decision: Decision) -> str:
    """Return a claim's text, followed by our value, the paper's, and the verdict's grounds."""
    value = decision.estimate.value
    facts = [] if np.isnan(value) else [f"ours is {value:.3g}"]
    if claim.paper_value is not None:
        facts.append(f"the paper's is {claim.paper_value:.3g}")
    if decision.verdict == INCONCLUSIVE:
        facts.append(decision.reason.partition(";")[0])  # the rest says what would decide it
    elif decision.seeds:
        facts.append(f"holds in {decision.seeds_holding} of {decision.seeds} seeds")
    if claim.null and decision.verdict == REPRODUCED and decision.null_value in claim.band:
        facts.append(f"{claim.null.name} also passes")
    return f"“{claim.text}”" + f" ({', '.join(facts)})" * bool(facts)


def summary(decided: list[tuple[Claim, Decision]], number: str, untested: int) -> str:
    """Return the sentences that say which effects of the paper's figure `number` ours shows.

    `untested` counts the paper's other claims about that figure, for which there are no runs.
    """
    if not decided:
        return ""
    verdicts = {decision.verdict for _, decision in decided}
    if verdicts == {REPRODUCED} and not untested:
        extent = "shows the effect of"
    elif REPRODUCED in verdicts:
        extent = "shows only part of the effect of"
    elif NOT_REPRODUCED in verdicts:
        extent = "does not show the effect of"
    else:
        extent = "neither shows nor rules out the effect of"
    sentences = [f"This {extent} {number} of Wei 2026."]
    for verdict, heading in _HEADINGS.items():
        if listed := [_quoted(*each) for each in decided if each[1].verdict == verdict]:
            sentences.append(f"{heading}: {'; '.join(listed)}.")
    if untested:
        sentences.append(f"These runs leave {untested} of the claims about it untested.")
    return " ".join(sentences)


def _extended(drawn: Captioned, sentences: str) -> Captioned:
    return drawn._replace(caption=f"{drawn.caption} {sentences}".strip())


def _judged(
    drawn: Captioned, results: Results, figure: str, number: str, beginning: str = ""
) -> Captioned:
    """Add to a figure's caption the verdicts on the claims that name it.

    Only the claims whose text starts with `beginning` count.
    """
    named = (claim for claim in wei2026.claims() if claim.figure == figure)
    claims = [claim for claim in named if claim.text.startswith(beginning)]
    decided = list(_decisions(results, claims))
    return _extended(drawn, summary(decided, number, len(claims) - len(decided)))


def length_generalization(results: Results) -> Captioned:
    return _judged(generalization.length(results), results, "length_generalization", "Fig. 1")


def depth_generalization(results: Results) -> Captioned:
    return _judged(generalization.depth(results), results, "depth_generalization", "Fig. 2")


def likeness_to_chart(results: Results) -> str:
    """Say whether the one grid that `proto_cky` draws resembles its chart as the paper's does."""
    cells = first_run(results, results["grids"])
    try:
        as_written = Selector(results).select(NCA.of("grids", example="id + id * id"))[PRIMARY]
    except (NotApplicable, KeyError):
        return ""
    if cells["run"].iloc[0] not in set(as_written.results.runs["run"]):
        return ""
    last = cells[(cells["iteration"] == cells["iteration"].max()) & (cells["i"] <= cells["j"])]
    columns = last.assign(stripes=last["i"] % 2 == 0)[["channel0", "in_chart", "stripes"]]
    _, r, with_stripes = columns.astype(float).corr()["channel0"]
    paper = published.ALIGNMENT["arithmetic"]
    extent = "shows" if r in around(paper, wei2026.R_MARGIN) else "does not show"
    return (
        f"This one model {extent} the effect of Fig. 3 of Wei 2026: its last grid has r = {r:.2f} "
        f"with the chart, against the paper's {paper}. It has r = {with_stripes:.2f} with stripes "
        "by row parity, which need no parsing."
    )


def proto_cky(results: Results) -> Captioned:
    return _extended(grids.proto_cky(results), likeness_to_chart(results))


def grammar_grids(results: Results) -> Captioned:
    """Draw each language's grid, and judge whether the context-free languages' grids are ordered.

    The paper's Fig. 4 has no regular language. The flat grids of those belong to its Table 1.
    """
    drawn = grids.grammar_grids(results)
    return _judged(drawn, results, "regular_controls", "Fig. 4", beginning="The grid is ordered")


def regular_controls(results: Results) -> Captioned:
    return _judged(controls.regular_controls(results), results, "regular_controls", "Table 1")


def cky_alignment(results: Results) -> Captioned:
    return _judged(alignment.cky_alignment(results), results, "cky_alignment", "Fig. 5")


def interventions(results: Results) -> Captioned:
    return _judged(perturbations.interventions(results), results, "interventions", "Fig. 6")


def transformer_length(results: Results) -> Captioned:
    return _judged(generalization.length_by_class(results), results, "transformer_length", "Fig. 7")


def attention(results: Results) -> Captioned:
    return _judged(maps.attention(results), results, "attention", "Fig. 8")


def transformer_depth(results: Results) -> Captioned:
    return _judged(generalization.depth(results), results, "transformer_depth", "Fig. 9")
