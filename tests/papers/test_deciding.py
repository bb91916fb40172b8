"""How seeds and intervals decide a claim, and what an undecided one says."""

import numpy as np
import pytest
from scipy import stats

from syntaxlab.numerics.intervals import MISSING, Estimate, exact, mean_over_seeds, wilson
from syntaxlab.papers.deciding import Vote, by_interval, by_seeds
from syntaxlab.papers.rules import Band, Claim

CLAIM = Claim("It is right", 1, "accuracy", Band(low=0.95), None, [], is_share=True)


def votes(holding, failing, unmet=0, strings=20):
    sides = [True] * holding + [False] * failing + [None] * unmet
    return [
        Vote(wilson(1 if side else 0.5, strings), side, unmet=("learn",) * (side is None))
        for side in sides
    ]


@pytest.mark.parametrize(
    ("cast", "verdict", "reason"),
    [
        (votes(8, 2), "reproduced", "8 of 10 seeds hold"),
        (votes(4, 1), "reproduced", "4 of 5 seeds hold"),
        (votes(7, 3), "inconclusive", "depends on the seed"),
        (votes(3, 7), "inconclusive", "depends on the seed"),
        (votes(2, 8), "not reproduced", "2 of 10 seeds hold"),
        (votes(1, 0, strings=2000), "inconclusive", "only 1 seed; it takes 5"),
        (votes(0, 4, strings=2000), "inconclusive", "only 4 seeds; it takes 5"),
        (votes(10, 0, strings=8), "inconclusive", "only 80 test strings; it takes 100"),
        (votes(2, 0, unmet=8), "inconclusive", "8 do not learn"),
        (votes(0, 2, unmet=8), "inconclusive", "8 do not learn"),
        ([Vote(MISSING, False)] * 5, "not reproduced", "0 of 5 seeds hold"),
    ],
)
def test_four_seeds_in_five_must_agree(cast, verdict, reason):
    decision = by_seeds(CLAIM, cast)
    assert decision.verdict == verdict and reason in decision.reason
    assert ("decide it" in decision.reason) == (verdict == "inconclusive")


@pytest.mark.parametrize(
    ("estimate", "seeds", "remedy"),
    [
        (Estimate(0.96875, 0.92, 1, 3), 3, "about 7 times as many seeds"),  # (4.875 / 1.875)²
        (Estimate(0.9, 0.76, 1.04, 3), 0, "about 8 times as many independent samples"),
        (Estimate(0.95, 0.9, 1, 3), 3, "move the value"),
        (Estimate(1, -np.inf, np.inf, 1), 3, "more seeds that each give a value"),
        (MISSING, 3, "a sweep wide enough"),
        (exact(1), 1, "only 1 seed"),
    ],
)
def test_an_undecided_interval_says_what_would_decide_it(estimate, seeds, remedy):
    decision = by_interval(CLAIM, Vote(estimate, True), seeds)
    assert decision.verdict == "inconclusive"
    assert remedy in decision.reason and "decide it" in decision.reason


def test_seeds_that_agree_keep_the_interval_over_their_strings():
    pooled = stats.binomtest(200, 200).proportion_ci(method="wilson")
    assert by_seeds(CLAIM, votes(10, 0)).estimate == pytest.approx((1, pooled.low, 1, 200))
    assert mean_over_seeds([Estimate(0.5, 0.3, 0.6, 9)] * 4) == pytest.approx((0.5, 0.4, 0.55, 36))


@pytest.mark.parametrize("spread", [(0.98, 0.98), (0.6, 1)])
def test_the_interval_of_a_mean_accuracy_covers_the_truth(spread):
    random = np.random.default_rng(100)
    shares = random.binomial(20, random.uniform(*spread, (1000, 5))) / 20
    found = [mean_over_seeds([wilson(x, 20) for x in row], is_share=True) for row in shares]
    assert np.mean([each.low <= np.mean(spread) <= each.high <= 1 for each in found]) > 0.92
