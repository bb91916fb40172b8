import numpy as np
import pytest
from scipy import stats

from syntaxlab.numerics.power_law_over_seeds import power_law_over_seeds

X = np.tile(2.0 ** np.arange(8), 4)
SEEDS = np.repeat(np.arange(4), 8)


def _sample(random):
    """Return points whose exponent is -0.5 on average, and differs from seed to seed."""
    return 3 * X ** random.normal(-0.5, 0.1, 4)[SEEDS] * np.exp(random.normal(0, 0.02, len(X)))


def test_it_is_least_squares_with_the_t_interval_of_the_seeds_own_slopes():
    y = _sample(np.random.default_rng(100))
    fit, pooled = power_law_over_seeds(X, y, SEEDS[None]), stats.linregress(np.log(X), np.log(y))
    slopes = [stats.linregress(np.log(X[:8]), each).slope for each in np.log(y).reshape(4, 8)]
    interval = stats.ttest_1samp(slopes, 0).confidence_interval()
    assert fit == pytest.approx(
        (pooled.slope, *interval, np.exp(pooled.intercept), pooled.rvalue**2)
    )


def test_the_interval_covers_the_truth_although_the_points_of_a_seed_are_not_independent():
    random = np.random.default_rng(101)
    fits = [power_law_over_seeds(X, _sample(random), SEEDS[None]) for _ in range(300)]
    assert 0.91 < np.mean([fit.low < -0.5 < fit.high for fit in fits]) < 0.99


def test_repeating_a_grammar_with_more_weight_seeds_does_not_narrow_the_interval():
    y = _sample(np.random.default_rng(102))
    seeds = np.stack([np.tile(SEEDS, 2), np.repeat([0, 1], len(X))])
    twice = power_law_over_seeds(np.tile(X, 2), np.tile(y, 2), seeds)
    assert twice == pytest.approx(power_law_over_seeds(X, y, SEEDS[None]))


def test_one_seed_has_no_finite_interval_and_one_x_has_no_fit():
    fit = power_law_over_seeds(X[:8], X[:8] ** 2, SEEDS[None, :8])
    assert fit[:3] == pytest.approx((2, -np.inf, np.inf))
    assert np.isnan(power_law_over_seeds(X[::8], X[::8], SEEDS[None, ::8])).all()
