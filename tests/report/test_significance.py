"""The p-value that compares two architectures, by simulation and against SciPy."""

from itertools import combinations

import numpy as np
import pytest
from scipy import special, stats

from syntaxlab.numerics.significance import crossed_p_value, holm

TRIALS, STRINGS = 400, 200
#: A rate of 5% exceeds this in under 1% of simulations of that size.
MOST_FALSE_POSITIVES = 0.05 + 2.4 * np.sqrt(0.05 * 0.95 / TRIALS)


def verdicts(random, seeds, seed_sd, string_sd, advantage=0.0):
    """Return [seeds, strings] of 0 and 1 for an architecture with its own easy and hard strings."""
    logits = random.normal(1 + advantage, seed_sd, (seeds, 1)) + random.normal(
        0, string_sd, STRINGS
    )
    return 1.0 * (random.random(logits.shape) < special.expit(logits))


def rejection_rate(seeds, seed_sd, string_sd, advantage=0.0, trials=TRIALS):
    random = np.random.default_rng(100)
    found = [
        crossed_p_value(
            verdicts(random, seeds, seed_sd, string_sd, advantage)
            - verdicts(random, seeds, seed_sd, string_sd)
        )
        for _ in range(trials)
    ]
    return np.mean(np.array(found) < 0.05)


@pytest.mark.parametrize("seeds", [2, 3, 5])
@pytest.mark.parametrize(("seed_sd", "string_sd"), [(1, 0), (0, 20), (1, 3)])
def test_equal_architectures_differ_in_at_most_one_test_in_twenty(seeds, seed_sd, string_sd):
    assert rejection_rate(seeds, seed_sd, string_sd) <= MOST_FALSE_POSITIVES


@pytest.mark.parametrize(("seeds", "power"), [(2, 0.3), (3, 0.8), (5, 0.95)])
def test_a_real_difference_is_found(seeds, power):
    """The accuracies are about 70% and 93%."""
    assert rejection_rate(seeds, 0.2, 1, advantage=2, trials=100) >= power


def test_the_correction_holds_over_all_pairs_of_five_equal_architectures():
    random, any_raw, any_corrected = np.random.default_rng(100), [], []
    for _ in range(150):
        models = [verdicts(random, 5, 1, 0) for _ in range(5)]
        found = np.array([crossed_p_value(a - b) for a, b in combinations(models, 2)])
        any_raw.append(found.min() < 0.05)
        any_corrected.append(holm(found).min() < 0.05)
    assert np.mean(any_corrected) <= 0.05 < np.mean(any_raw)


def test_where_one_source_of_variation_is_absent_it_is_a_t_test_of_the_other():
    values = np.random.default_rng(100).normal(0.5, 1, 6)
    gaps, expected = np.tile(values, (4, 1)), stats.ttest_1samp(values, 0).pvalue
    assert crossed_p_value(gaps) == pytest.approx(expected) == crossed_p_value(gaps.T)


def test_one_string_is_no_evidence_and_one_seed_gives_no_p_value():
    gaps = np.zeros((3, 1000))
    assert crossed_p_value(gaps) == 1
    gaps[:, 0] = 1
    assert crossed_p_value(gaps) > 0.3
    assert np.isnan(crossed_p_value(np.ones((1, 1000))))


def test_holms_correction_by_hand():
    found = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    assert found == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True)
