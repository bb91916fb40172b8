import numpy as np
import pytest
import torch
from factory import compute, plan_of

from syntaxlab.errors import InputError
from syntaxlab.grammar.rhm import Shape, draw_rhm
from syntaxlab.models.grouping import Grouping, whole_subtrees
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.tasks.examples import Examples
from syntaxlab.theory.exact import bayes_loss
from syntaxlab.training.run import Run


def examples(rhm, count, t, seed):
    sentences = rhm.sample(count, np.random.default_rng(seed))[0].astype(np.int32)
    return Examples.from_matrix(sentences[:, -t - 1 : -1], sentences[:, -1])


def fitted(rhm, P, t):
    torch.manual_seed(100)
    model = Grouping(rhm.shape.v, rhm.shape.v, t, rhm.shape.s)
    model.fit(examples(rhm, P, t, 100), examples(rhm, 500, t, 101))
    return model


def log_probabilities(model, test):
    return model(torch.tensor(test.flat).long().view(len(test), -1), None).numpy()


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Return each model's row of `runs` and its stored run, for the same examples."""
    study = {"source": "rhm", "L": 3, "v": 16, "m": 4, "P": 2**16, "held_out": 8192}
    folder, models = tmp_path_factory.mktemp("grouping"), ["grouping", "ngram"]
    results = compute(plan_of(folder, **study, model=models, seeds=[100], makes="runs"))
    rows = results["summary"].to_dict("records")
    return {row["model"]: (row, Run(results.root / row["run"])) for row in rows}


def test_it_reaches_the_bayes_loss_where_an_ngram_does_not(runs):
    (grouping, run), (ngram, _) = runs["grouping"], runs["ngram"]
    floor = bayes_loss(rhm_of(run.task.source), 7)
    assert grouping["test_loss"] == pytest.approx(floor, abs=0.025)
    assert ngram["test_loss"] > floor + 0.1


def test_a_stored_run_predicts_as_it_did_when_it_was_fitted(runs):
    row, run = runs["grouping"]
    test = run.data.splits["test"]
    logs = run.logits(test.strings()).double().numpy()
    assert -logs[np.arange(len(test)), test.labels].mean() == pytest.approx(row["test_loss"], 1e-6)
    with pytest.raises(InputError, match="exactly 7 tokens"):
        run.predict(["0 1 2"])


@pytest.mark.parametrize(
    ("shape", "t"),
    [
        (Shape(3, 2, 12, 3), 1),
        (Shape(3, 2, 12, 3), 6),
        (Shape(2, 3, 6, 6), 8),
        (Shape(2, 3, 6, 6), 6),
        (Shape(4, 2, 12, 3), 15),
    ],
    ids=str,
)
def test_it_reaches_the_bayes_loss_of_other_shapes_and_contexts(shape, t):
    rhm = draw_rhm(shape, 100)
    test = examples(rhm, 20_000, t, 102)
    logs = log_probabilities(fitted(rhm, 2**17, t), test)
    loss = -logs[np.arange(len(test)), test.labels].mean()
    assert loss == pytest.approx(bayes_loss(rhm, t), abs=0.015)


@pytest.mark.parametrize("s", [2, 3])
def test_whole_subtrees_are_those_whose_parents_are_not_in_the_context(s):
    last = s**3 - 1
    for t in range(1, last + 1):
        first = last - t
        inside = {
            (level, start)
            for level in range(3)
            for start in range(0, last, s**level)
            if first <= start <= last - s**level
        }
        largest = [(k, at) for k, at in inside if (k + 1, at - at % s ** (k + 1)) not in inside]
        expected = [(k, slice(at - first, at - first + s**k)) for k, at in largest]
        assert whole_subtrees(t, s) == sorted(expected, key=lambda subtree: subtree[1].start)


@pytest.mark.parametrize("P", [1, 200])
def test_a_seed_fixes_its_predictions_and_no_token_has_probability_zero(P):
    rhm = draw_rhm(Shape(3, 2, 8, 4), 100)
    anything = Examples.from_matrix(np.random.default_rng(0).integers(8, size=(99, 7)), [0] * 99)
    first, second = (log_probabilities(fitted(rhm, P, 7), anything) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert np.isfinite(first).all()
    np.testing.assert_allclose(np.exp(first).sum(1), 1, rtol=1e-5)


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"source": "dyck1", "task": "last_token"}, "needs the trees of a Random Hierarchy Model"),
        ({"source": "rhm", "task": "root"}, "Set task: last_token"),
        ({"source": "rhm", "task": "next_token"}, "cannot learn next_token"),
        ({"source": "rhm", "task": "membership"}, "cannot learn membership"),
        ({"source": "rhm", "L": 2, "s": 40, "v": 2, "m": 2}, "past grouping's limits"),
    ],
)
def test_planning_refuses_what_it_cannot_learn(tmp_path, study, message):
    with pytest.raises(InputError, match=message):
        plan_of(tmp_path, **study, model="grouping", P=16, makes="runs")
