"""The claims about the paper's formulae, which need no trained model."""

from collections.abc import Iterator
from functools import partial

from syntaxlab.numerics.intervals import Estimate, mean
from syntaxlab.papers.cagnetta2024.claims.base import RHM
from syntaxlab.papers.rules import Band, Claim, around, pick
from syntaxlab.report.results import Results

_GRAMMARS = {  # by L
    3: RHM.replace(L=3, s=2, v=32, m=8).across("grammar_seed"),
    4: RHM.replace(L=4, s=2, v=16, m=4).across("grammar_seed"),
}


def _eq_8_ratio(results: Results, level: int) -> Estimate:
    """Return the exact token correlation over that of Eq. 8, averaged over random grammars."""
    rows = pick(results["token_correlations"], level=level)
    return mean((rows["exact"] / rows["predicted"]).groupby(rows["grammar_seed"]).mean())


def _noise_ratio(results: Results) -> Estimate:
    """Return the RMS sampling error of correlations over 1/(v √P), averaged over grammars."""
    rows = results["token_correlations"]
    return mean((rows["error"] / rows["noise_floor"]).groupby(rows["grammar_seed"]).mean())


def _bound_gap(results: Results, level: int) -> Estimate:
    """Return how far the bound of Eq. 10 lies above the Bayes loss, averaged over grammars."""
    rows = pick(results["rhm_theory"], level=level)
    return mean(rows["loss_bound"] - rows["bayes_loss"])


def claims() -> Iterator[Claim]:
    """Yield the claims on token correlations, sampling noise and the optimal loss."""
    for depth, grammars in _GRAMMARS.items():
        for level in range(1, depth + 1):
            at = f"level {level} of {depth}"
            yield Claim(
                f"Eq. 8 gives the correlation at {at}",
                1,
                "exact over predicted, over grammars",
                around(1, 0.15),
                partial(_eq_8_ratio, level=level),
                [grammars.of("token_correlations")],
                figure="rhm_correlations" if depth == 3 else None,
            )
            yield Claim(
                f"Eq. 10 closely bounds the Bayes loss at {at}",
                None,
                "bound minus exact loss, over grammars",
                Band(0, 0.2),
                partial(_bound_gap, level=level),
                [grammars.of("rhm_theory")],
            )
    yield Claim(
        "Sampling noise in correlations is 1/(v √P)",
        1,
        "RMS error over that, over grammars",
        Band(0.85, 1.05),
        _noise_ratio,
        [_GRAMMARS[3].of("token_correlations")],
        figure="rhm_correlations",
    )
