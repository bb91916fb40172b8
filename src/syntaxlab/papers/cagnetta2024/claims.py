"""The claims of Cagnetta & Wyart 2024."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from syntaxlab.measures.statistics.tables import MAIN_RANGE, correlation_decay
from syntaxlab.numerics.intervals import Estimate, mean
from syntaxlab.numerics.power_law import power_law
from syntaxlab.papers import published
from syntaxlab.papers.cagnetta2024.tables import collapses as text
from syntaxlab.papers.cagnetta2024.tables.steps import loss_steps
from syntaxlab.papers.rules import Band, Claim, around, pick
from syntaxlab.papers.selection import Selection
from syntaxlab.report.results import Results
from syntaxlab.report.tables import curves

_RHM = Selection({"builtin_source": "rhm", "n_c": None, "zipf": 0})
_THEORY = {3: _RHM.replace(L=3, s=2, v=32, m=8), 4: _RHM.replace(L=4, s=2, v=16, m=4)}  # by L
_CURVES = _RHM.of("summary", "rhm_theory", "bayes_floor", task="last_token").across("P")
_STEPS = _CURVES.replace(builtin_model="attention", L=3, s=2, v=(16, 32), m=(4, 8, 11))
_THIRD_STEP = _CURVES.replace(builtin_model="cnn", L=3, s=2, v=24, m=6, t=7)
_TERNARY = _CURVES.replace(builtin_model="cnn", L=3, s=3, v=11)
_SENSITIVITY = _CURVES.of("sensitivity", builtin_model="cnn", L=4, s=2, v=16, m=4, at=None)
#: The paper compares steps with P_l by eye, so a factor of 4 counts as near. The thresholds of two
#: levels differ by a factor of m² ≥ 16, so a step cannot be near both.
NEAR = Band(1 / 4, 4)


def _eq_8_ratio(results: Results, **where: Any) -> Estimate:
    """Return the ratio of the exact token correlation to Cagnetta & Wyart's prediction (Eq. 8).

    The ratio is averaged over random grammars. `where` selects the rows to use, as in `level=2`.
    """
    rows = pick(results["token_correlations"], **where)
    return mean((rows["exact"] / rows["predicted"]).groupby(rows["grammar_seed"]).mean())


def _noise_ratio(results: Results) -> Estimate:
    """Return the RMS sampling error of token correlations, divided by its predicted size.

    The prediction is 1 / (v √P), for v tokens and P samples. The ratio is averaged over random
    grammars.
    """
    rows = results["token_correlations"]
    return mean((rows["error"] / rows["noise_floor"]).groupby(rows["grammar_seed"]).mean())


def _bound_gap(results: Results, **where: Any) -> Estimate:
    """Return how far Cagnetta & Wyart's loss bound (Eq. 10) lies above the Bayes-optimal loss.

    The gap is averaged over random grammars. `where` selects the rows to use, as in `level=2`.
    """
    rows = pick(results["rhm_theory"], **where)
    return mean(rows["loss_bound"] - rows["bayes_loss"])


def _theory() -> Iterator[Claim]:
    """Yield Cagnetta & Wyart's claims that need no trained model.

    They concern the paper's formulas for token correlations, sampling noise and the optimal loss.
    """
    grammars = {depth: shape.across("grammar_seed") for depth, shape in _THEORY.items()}
    for depth, each in grammars.items():
        for level in range(1, depth + 1):
            at = f"level {level} of {depth}"
            yield Claim(
                f"Eq. 8 gives the correlation at {at}",
                1,
                "exact over predicted, over grammars",
                around(1, 0.3 if level == 4 else 0.15),
                partial(_eq_8_ratio, level=level),
                [each.of("token_correlations")],
            )
            yield Claim(
                f"Eq. 10 closely bounds the Bayes loss at {at}",
                None,
                "bound minus exact loss, over grammars",
                Band(0, 0.2),
                partial(_bound_gap, level=level),
                [each.of("rhm_theory")],
            )
    yield Claim(
        "Sampling noise in correlations is 1/(v √P)",
        1,
        "RMS error over that, over grammars",
        Band(0.85, 1.05),
        _noise_ratio,
        [grammars[3].of("token_correlations")],
    )


def _step_ratio(results: Results, **where: Any) -> Estimate:
    """Return the training set size at which the loss drops, divided by the size theory predicts.

    The loss drops once for each level of the grammar that is learnt, and `where` selects the drop,
    as in `level=2`. The result is a geometric mean over seeds. Its interval has no upper end if the
    drop is not located for some seed.
    """
    ratios = pick(loss_steps(results), **where)["ratio"]
    value, low, high, n = mean(np.log(ratios))
    return Estimate(np.exp(value), np.exp(low), np.exp(high) if n == len(ratios) else np.inf, n)


def _above_floor(results: Results) -> Estimate:
    """Return the mean excess of test loss over Bayes-optimal loss, at the largest training set."""
    rows = curves.learning_curves(results)
    rows = rows[rows["P"] == rows["P"].max()]
    return mean(rows["test_loss"] - rows["bayes_loss"])


def _gap_above_third_step(results: Results) -> Estimate:
    """Return how far a model is from learning the third level of a hierarchical grammar.

    The target loss lies halfway between the optimal losses with two and with three levels learnt.
    The result is the model's lowest test loss minus that target, averaged over seeds. A positive
    value means that the model did not reach the target.
    """
    rows = pick(loss_steps(results), level=3)
    return mean(rows["lowest_loss"] - rows["halfway_loss"])


def _scaling(results: Results, by_context: bool = False, **where: Any) -> Estimate:
    """Return the power-law exponent of the training set size at which the loss drops.

    That size is fitted against the size that theory predicts or, with `by_context`, against the
    context length plus one. `where` selects which level's drop to use, as in `level=1`.
    """
    rows = pick(loss_steps(results), **where)
    against = rows["t"] + 1 if by_context else rows["P_level"]
    return power_law(against.to_numpy(float), rows["P_step"].to_numpy(float))


def _sensitivity(results: Results, level: int, layer: int, end: str) -> Estimate:
    """Return a layer's response to a change of production rule, relative to a change of symbol.

    Both changes are made to one node at `level` of a sentence's tree (Cagnetta & Wyart's Eq. 14). A
    ratio near 0 means that the layer ignores which rule was used. The mean is over the models with
    the smallest training set if `end` is 'min', or the largest if it is 'max'.
    """
    rows = pick(results["sensitivity"], level=level, layer=layer)
    return mean(rows.loc[rows["P"] == rows["P"].agg(end), "ratio"])


def _learning() -> Iterator[Claim]:
    """Yield the claims about the learning curves and representations of trained models."""
    ratio = "P at the step's midpoint over P_l, over seeds"
    slope = "log-log slope, over settings and seeds"
    for level in 1, 2:
        yield Claim(
            f"The transformer takes step {level} near P_{level}",
            1,
            ratio,
            NEAR,
            partial(_step_ratio, level=level),
            [_STEPS.replace(t=7)],
        )
        yield Claim(
            f"The CNN takes step {level} near P_{level}",
            1,
            ratio,
            NEAR,
            partial(_step_ratio, level=level),
            [_THIRD_STEP],
        )
        yield Claim(
            f"The CNN's step {level} scales with m as P_{level} does",
            1,
            slope,
            around(1, 0.3),
            partial(_scaling, level=level),
            [_TERNARY.across("m", "P")],
        )
    yield Claim(
        "The CNN takes step 3 before P_3",
        None,
        ratio,
        Band(high=1),
        partial(_step_ratio, level=3),
        [_THIRD_STEP],
    )
    yield Claim(
        "An n-gram with the same data does not take step 3",
        None,
        "its lowest loss above the step's midpoint, over seeds",
        Band(low=0),
        _gap_above_third_step,
        [_THIRD_STEP.replace(builtin_model="ngram")],
    )
    yield Claim(
        "The first step's P grows as t + 1",
        1,
        slope,
        around(1, 0.3),
        partial(_scaling, by_context=True, level=1),
        [_TERNARY.replace(m=11).across("t", "P")],
    )
    for t in 1, 3:
        yield Claim(
            f"With context {t}, the transformer's loss saturates at its plateau",
            0,
            "loss above the Bayes loss at the largest P, over seeds",
            around(0, 0.1),
            _above_floor,
            [_STEPS.replace(t=t)],
        )
    quantity = "r/s, over seeds"
    for level in 1, 2, 3:
        yield Claim(
            f"With much data, the last layer ignores the rules of level {level}",
            0,
            quantity,
            Band(high=0.5),
            partial(_sensitivity, level=level, layer=4, end="max"),
            [_SENSITIVITY],
        )
    yield Claim(
        "With little data, it does not ignore those of level 1",
        1,
        quantity,
        Band(low=0.5),
        partial(_sensitivity, level=1, layer=4, end="min"),
        [_SENSITIVITY],
    )
    yield Claim(
        "Layer 1 never ignores the rules of level 2",
        1,
        quantity,
        Band(low=0.5),
        partial(_sensitivity, level=2, layer=1, end="max"),
        [_SENSITIVITY],
    )


def _beta(results: Results) -> Estimate:
    """Return β, where a corpus's token correlations fall as distance^-β over distances 1 to 16."""
    row = pick(correlation_decay(results), fit_to=MAIN_RANGE).iloc[0]
    return Estimate(row["beta"], row["low"], row["high"], MAIN_RANGE)


def _collapse_score(results: Results, column: str) -> Estimate:
    """Return a statistic of Cagnetta & Wyart's scaling collapse on a corpus, averaged over seeds.

    A collapse rescales a family of curves so that they coincide. The family is either test loss
    against training set size, for each context length, or token correlation against distance, for
    each sample size. `column` is a column of the table `collapses`, or an expression in its
    columns. For example, "best_z" is the exponent under which the curves coincide best.
    """
    return mean(text.collapses(results, by_seed=True).eval(column))


def _text() -> Iterator[Claim]:
    """Yield Cagnetta & Wyart's claims about token correlations and test losses on text corpora."""
    gain = "Q with the paper's exponents over Q unscaled, over seeds"
    for corpus, (z, alpha) in published.COLLAPSE.items():
        beta, source = published.BETA[corpus], Selection({"builtin_source": corpus})
        losses = [
            source.of("summary", "text_correlations", builtin_model="encoder").across("P", "t")
        ]
        yield Claim(
            f"Correlations in {corpus} fall as a power of distance",
            beta,
            "β on distances 1 to 16, over distances",
            around(beta, 0.25),
            _beta,
            [source.of("text_correlations")],
        )
        yield Claim(
            f"Correlations in {corpus} collapse",
            None,
            gain,
            Band(high=0.5),
            partial(_collapse_score, column="Q_paper / Q_unscaled"),
            [source.of("token_correlations", "text_correlations").across("samples")],
        )
        yield Claim(
            f"Losses on {corpus} collapse",
            None,
            gain,
            Band(high=0.5),
            partial(_collapse_score, column="Q_paper / Q_unscaled"),
            losses,
        )
        yield Claim(
            f"They collapse best at z = 2β on {corpus}",
            z,
            "the z of least Q, over seeds",
            around(z, z / 4),
            partial(_collapse_score, column="best_z"),
            losses,
        )
        yield Claim(
            f"The loss exponent α on {corpus}",
            alpha,
            "the α of least Q at z = 2β, over seeds",
            around(alpha, 0.03),
            partial(_collapse_score, column="alpha"),
            losses,
        )


def claims() -> Iterator[Claim]:
    """Yield every claim of Cagnetta & Wyart 2024."""
    for group in _theory, _learning, _text:
        yield from group()
