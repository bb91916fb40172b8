"""The claims about token correlations and test losses on text: Figs. 4 and 5."""

from collections.abc import Iterator

import pandas as pd

from syntaxlab.measures.statistics.tables import MAIN_RANGE, correlation_decay
from syntaxlab.numerics.intervals import Estimate
from syntaxlab.papers import published
from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.claims.base import Reader, rows_of, ruled
from syntaxlab.papers.cagnetta2024.tables.collapses import seed_collapses
from syntaxlab.papers.cagnetta2024.tables.saturation import context_scaling
from syntaxlab.papers.cagnetta2024.undertraining import behind_ngram
from syntaxlab.papers.rules import Claim, Null, Premise, around
from syntaxlab.papers.selection import Selection
from syntaxlab.report.results import Results

#: The paper's corpora, and the one that stands in for WikiText-103.
_CORPORA = *published.BETA, "sotu"


def about_encoder(
    text: str, value: float | None, rule: rules.Rule, table: Reader, source: Selection, figure: str
) -> Claim:
    """Return a claim about the encoder's losses on `source`, beside the n-gram's on the same data.

    The n-gram is the null, since it has no hierarchy. An encoder that loses to it is undertrained.
    """
    rows, runs = rows_of(table), source.of("summary", "text_correlations", "log").across("P", "t")

    def matches_ngram(*models: Results) -> bool:
        return not behind_ngram(pd.concat([each["summary"] for each in models], ignore_index=True))

    return ruled(
        text,
        value,
        rule,
        rows,
        [runs.replace(builtin_model=model) for model in ("encoder", "ngram")],
        figure,
        premises=[Premise("match the n-gram at the largest P", matches_ngram)],
        null=Null("an n-gram", lambda _, ngram: rule.estimate(rows(ngram)).value),
    )


def _beta(rows: pd.DataFrame) -> Estimate:
    return Estimate._make([*rows.iloc[0][["beta", "low", "high"]], MAIN_RANGE])


def _correlations(corpus: str, source: Selection, figure: str) -> Iterator[Claim]:
    """Yield the claims on how a corpus's correlations fall with distance and collapse."""
    decay, whole = rows_of(correlation_decay, fit_to=MAIN_RANGE), [source.of("text_correlations")]
    text = f"Correlations in {corpus} fall as a power of distance"
    yield ruled(text, None, rules.POWER_LAW_DECAY, decay, whole, figure)
    if beta := published.BETA.get(corpus):
        rule = rules.Rule("β on distances 1 to 16", around(beta, 0.25), _beta)
        yield ruled(f"The correlation exponent β of {corpus}", beta, rule, decay, whole, figure)
    rows = rows_of(seed_collapses)
    null = Null("exponential decay", lambda results: rows(results)["if_exponential"].mean())
    sampled = [source.of("token_correlations", "text_correlations").across("samples")]
    text = f"Correlations in {corpus} collapse"
    yield ruled(text, None, rules.COLLAPSE, rows, sampled, figure, null=null)


def _losses(corpus: str, source: Selection, figure: str) -> Iterator[Claim]:
    """Yield the claims on how the losses on a corpus scale with the context and with P."""
    text = f"Losses on {corpus} collapse"
    yield about_encoder(text, None, rules.COLLAPSE, seed_collapses, source, figure)
    text = f"On {corpus}, the usable context grows as P^(1/2β)"
    yield about_encoder(text, 1, rules.CONTEXT_GROWS, context_scaling, source, "context_scaling")
    if corpus in published.COLLAPSE:
        text, (_, alpha) = f"The loss exponent α on {corpus}", published.COLLAPSE[corpus]
        rule = rules.column_mean("the α of least Q at z = 2β", around(alpha, 0.03), "alpha")
        yield about_encoder(text, alpha, rule, seed_collapses, source, figure)


def claims() -> Iterator[Claim]:
    for corpus in _CORPORA:
        source = Selection({"builtin_source": corpus, "unit": "character"})
        for group in _correlations, _losses:
            yield from group(corpus, source, f"text_{corpus}")
