from itertools import permutations

import numpy as np
import pytest
from factory import compute, plan_of

from syntaxlab.errors import InputError
from syntaxlab.measures.statistics.recovery_figure import symbol_recovery
from syntaxlab.measures.statistics.symbol_recovery import best_matches, chance_matches

STUDY = {"source": "rhm", "L": 3, "v": 16, "m": 4, "seeds": [100], "makes": "symbol_recovery"}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recovery")
    return compute(plan_of(folder, **STUDY, model="grouping", P=[64, 2**17], held_out=256))


def test_the_best_relabelling_is_that_of_brute_force():
    groups, symbols = np.random.default_rng(100).integers(4, size=(2, 50))
    each = [(np.array(names)[groups] == symbols).sum() for names in permutations(range(4))]
    assert best_matches(groups, symbols, 4) == max(each)


def test_chance_is_perfect_where_each_symbol_has_one_tuple():
    """Any grouping that keeps these tuples apart is right, though one in v would be expected."""
    symbols = np.arange(80) % 8
    assert chance_matches(symbols + 50, 7 - symbols, symbols, 8, np.random.default_rng(100)) == 80


def test_recovery_is_near_chance_with_few_examples_and_nearly_whole_with_many(results):
    few, many = (rows for _, rows in results["symbol_recovery"].groupby("P"))
    assert list(few["level"]) == list(many["level"]) == [1, 2]
    assert ((few["accuracy"] - few["chance"]).abs() < 0.05).all()
    assert (few["ungrouped_share"] > 0.2).all()
    assert (many["accuracy"] > 0.9).all()
    assert (many["chance"] < 0.45).all()


def test_the_figure_marks_the_threshold_of_the_level_above(results):
    (ax,) = symbol_recovery(results).figure.axes
    marks = {text.get_text(): text.xy[0] for text in ax.texts}
    assert marks == pytest.approx({"$P_{2}$": 16 * 4**3 / 0.75, "$P_{3}$": 16 * 4**5 / 0.75})


@pytest.mark.parametrize(
    ("study", "reason"),
    [({"model": "ngram"}, "groups tuples"), ({"model": "grouping", "t": 2}, "these settings")],
)
def test_planning_refuses_a_run_that_has_no_groups(tmp_path, study, reason):
    with pytest.raises(InputError, match=reason):
        plan_of(tmp_path, **STUDY, **study)
