import numpy as np
import pandas as pd
import pytest
from scipy import stats

from syntaxlab.measures.statistics import text_correlations
from syntaxlab.numerics import intervals
from syntaxlab.numerics.power_law import power_law
from syntaxlab.papers.cagnetta2024 import collapse
from syntaxlab.papers.cagnetta2024.crossings import crossing
from syntaxlab.papers.rules import Band
from syntaxlab.report.comparison import compare_claims


@pytest.mark.parametrize(("right", "n"), [(0, 5), (7, 20), (100, 100)])
def test_proportions_have_wilsons_interval(right, n):
    expected = stats.binomtest(right, n).proportion_ci(method="wilson")
    assert intervals.proportion(np.arange(n) < right) == pytest.approx((right / n, *expected, n))


def test_balanced_intervals_cover_the_truth():
    random, legal = np.random.default_rng(0), np.arange(60) < 20
    estimates = [
        intervals.balanced(random.random(60) < np.where(legal, 0.9, 0.6), legal)
        for _ in range(1000)
    ]
    coverage = np.mean([low <= 0.75 <= high for _, low, high, _ in estimates])
    assert coverage == pytest.approx(0.95, abs=0.025)


def test_means_and_slopes_have_t_intervals():
    x, y = np.arange(1.0, 7), np.array([9.0, 4, 3.5, 2, 2.1, 1])
    assert intervals.mean(y)[1:3] == pytest.approx(stats.ttest_1samp(y, 0).confidence_interval())
    fit = stats.linregress(np.log(x), np.log(y))
    half = stats.t.ppf(0.975, 4) * fit.stderr
    expected = fit.slope, fit.slope - half, fit.slope + half, 6
    assert power_law(x, y) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("estimate", "verdict"),
    [
        (intervals.proportion([True] * 100), "reproduced"),
        (intervals.proportion([True] * 10), "inconclusive"),
        (intervals.proportion([True, False] * 5), "not reproduced"),
        (intervals.mean([1.0]), "inconclusive"),
        (intervals.MISSING, "inconclusive"),
    ],
)
def test_too_few_strings_decide_nothing(estimate, verdict):
    assert Band(low=0.95).verdict(estimate) == verdict


def test_a_collapse_finds_planted_exponents():
    P, t = (axis.ravel() for axis in np.meshgrid(2.0 ** np.arange(8, 22), [1, 2, 3, 7]))
    losses = t ** (-0.1 * 3) * (1 + (P / t**3 / 500) ** -0.4)
    rows = pd.DataFrame({"P": P, "t": t, "test_loss": losses})
    curves = collapse.rescaled_losses(rows)

    def at(z):
        alpha = collapse.best_alpha(lambda alpha: collapse.quality(curves(z, alpha)))
        return collapse.quality(curves(z, alpha))

    assert collapse.best_z(at)[0] == pytest.approx(3, abs=0.06)
    alpha = collapse.best_alpha(lambda alpha: collapse.quality(curves(3, alpha)))
    assert alpha == pytest.approx(0.1, abs=0.002)
    assert 20 * at(3) < min(at(1.5), at(6), collapse.quality(curves(0, 0)))


def test_correlations_collapse_at_twice_beta():
    P, t = (axis.ravel() for axis in np.meshgrid(4 ** np.arange(2, 7), np.arange(1, 33)))
    rows = pd.DataFrame({"samples": P, "distance": t, "correlation": np.sqrt(t**-2.8 + 1 / P)})
    curves = collapse.rescaled_correlations(rows)
    z, _, _ = collapse.best_z(lambda z: collapse.quality(curves(z, 0)))
    assert z == pytest.approx(2.8, abs=0.06)


def test_a_step_is_interpolated_in_log_p():
    P, loss = np.array([1000.0, 10, 100]), np.array([1.0, 3, 3])
    assert crossing(P, loss, 2) == pytest.approx(10**2.5)
    assert np.isnan([crossing(P, loss, 0.5), crossing(P, loss, 4)]).all()


def test_shakespeares_correlations(shared):
    values = text_correlations.of_file(shared / "corpora/tiny-shakespeare.txt", 16)[
        "correlation"
    ].to_numpy()
    assert values[[0, 1, 3, 15]] * 1e5 == pytest.approx([91.42, 65.66, 23.96, 3.08], abs=0.01)
    assert -power_law(np.arange(1, 17), values).value == pytest.approx(1.35, abs=0.05)


def test_runs_are_compared_by_their_intervals():
    def claims(*rows):
        return pd.DataFrame(rows, columns=["claim", "measured", "low", "high"])

    reference = claims(("a", 1, 0.5, 1.5), ("b", 1, 0.9, 1.1), ("c", 1, 1, 1))
    assert compare_claims(claims(("b", 2, 1.5, 2.5), ("a", 2, 1.4, 2.5)), reference)[
        "outcome"
    ].tolist() == ["agree", "DIFFER", "not compared"]
