import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from oracles import probabilities
from scipy.stats import chisquare

from syntaxlab.errors import InputError
from syntaxlab.grammar.rhm import Shape, draw_rhm
from syntaxlab.theory import closed_forms, exact
from syntaxlab.theory.correlations import correlation, stream_correlations

SMALL = [(Shape(3, 2, 3, 2), 0.0), (Shape(2, 3, 3, 3), 0.0), (Shape(2, 2, 4, 3, n_c=2), 1.0)]


def sentences(rhm):
    """Every sentence with its probability, from the general grammar."""
    return probabilities(rhm.to_grammar(), rhm.shape.length, rounds=rhm.shape.L + 1)


@pytest.mark.parametrize(("shape", "zipf"), SMALL)
def test_the_sampler_draws_the_general_grammars_distribution(shape, zipf):
    rhm = draw_rhm(shape, 0, zipf)
    known, tree = sentences(rhm), rhm.sample(40_000, np.random.default_rng(0))
    assert len(known) == shape.sentences  # so no sentence has two parses
    counts = Counter(map(tuple, tree[0].tolist()))
    assert chisquare([counts[s] for s in known], [40_000 * p for p in known.values()]).pvalue > 1e-3
    assert set(map(tuple, rhm.numbered(np.arange(shape.sentences))[0].tolist())) == set(known)
    children = tree[0].reshape(40_000, -1, 1, shape.s)
    assert (rhm.rules[1][tree[1]] == children).all(3).any(2).all()


@pytest.mark.parametrize(("shape", "zipf"), SMALL)
def test_exact_theory_equals_brute_force(shape, zipf):
    rhm = draw_rhm(shape, 1, zipf)
    known = sentences(rhm)
    for t in range(shape.length):
        windows, contexts = defaultdict(float), defaultdict(float)
        joint = np.zeros((shape.v, shape.v))
        for sentence, p in known.items():
            windows[sentence[-t - 1 :]] += p
            contexts[sentence[-t - 1 : -1]] += p
            joint[sentence[-t - 1], sentence[-1]] += p
        entropy = -sum(p * math.log(p / contexts[window[:-1]]) for window, p in windows.items())
        assert exact.bayes_loss(rhm, t) == pytest.approx(entropy, abs=1e-9)
        if t:
            assert exact.joint(rhm, t) == pytest.approx(joint)


def test_closed_forms():
    shape = Shape(3, 2, 32, 8)
    assert [round(closed_forms.sample_complexity(shape, k)) for k in (1, 2, 3)] == [
        341,
        21845,
        1398101,
    ]
    bounds = [closed_forms.loss_bound(shape, k) for k in (1, 2, 3)]
    assert bounds == pytest.approx([2.167, 1.127, 0.541], abs=1e-3)
    assert closed_forms.correlation(shape, 2) == pytest.approx(2.114e-4, rel=1e-3)
    assert closed_forms.noise_floor(32, 21845.3) == pytest.approx(2.114e-4, rel=1e-3)
    assert [closed_forms.effective_context(shape, P) for P in (300, 400, 30_000, 2e6)] == [
        0,
        1,
        3,
        7,
    ]
    assert (closed_forms.beta(shape), closed_forms.alpha(shape)) == pytest.approx((3, 1 / 3))


def test_closed_forms_hold_on_average():
    shape = Shape(3, 2, 32, 8)
    grammars = [draw_rhm(shape, seed) for seed in range(32)]
    for level in 1, 2, 3:
        measured = np.mean([correlation(exact.joint(rhm, 2**level - 1)) for rhm in grammars])
        assert measured == pytest.approx(closed_forms.correlation(shape, level), rel=0.15)
        loss = np.mean([exact.bayes_loss(rhm, 2**level - 1) for rhm in grammars])
        assert 0 < closed_forms.loss_bound(shape, level) - loss < 0.2


@pytest.mark.parametrize("cuts", [[], [1, 2, 3, 150], [4, 4, 299]])
def test_streamed_correlations_equal_the_definition(cuts):
    text = np.random.default_rng(0).integers(3, size=300)
    expected = []
    for t in range(1, 7):
        earlier, later = np.eye(3)[text[:-t]], np.eye(3)[text[t:]]
        expected.append(np.sqrt(np.mean(np.cov(earlier.T, later.T, bias=True)[:3, 3:] ** 2)))
    assert stream_correlations(np.split(text, cuts), 3, 6) == pytest.approx(expected)


def test_ambiguous_rules_are_refused_by_name():
    with pytest.raises(InputError, match=r"m = 5 is above v\^\(s-1\) = 4"):
        Shape(2, 2, 4, 5)
