"""Decoding, patching and steps, on automata whose workings are known."""

import textwrap

import numpy as np
import pytest
from factory import compute, plan_of, trained
from oracles import language
from painted import Painted

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.surface import Surface
from syntaxlab.measures.grid import decoding, patching, verdict_steps
from syntaxlab.measures.grid.figures.mechanism import mechanism
from syntaxlab.measures.grid.specs import Decoding, Patching, VerdictSteps
from syntaxlab.measures.recognition.figures.parsing import parsing
from syntaxlab.measures.recognition.tables import parsing as tables

ARITHMETIC = language("arithmetic")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("run"), max_length=15)


def depths(string):
    words = ARITHMETIC.grammar.decode(string).split()
    return np.cumsum([{"(": 1, ")": -1}.get(word, 0) for word in words])


def decoded(run, picture):
    run.model = Painted(picture)
    rows = decoding.measure(run, Decoding(length=41, strings=6, fitted_on=80)).to_pandas()
    return rows.set_index(["target", "features"])


def test_brackets_match_as_on_a_stack():
    dyck = language("dyck2")
    asked = decoding.matching(Surface(dyck), dyck.grammar.encode(list("([]())[]")))
    pairs = list(zip(asked.i[asked.answers], asked.j[asked.answers], strict=True))
    assert pairs == [(0, 5), (1, 2), (3, 4), (6, 7)]
    assert len(asked.i) == 4 + 4 + 3 + 1


def test_palindromes_have_no_brackets_to_decode():
    assert list(decoding.questions(language("palindromes"), [(0, 1, 1, 0)])) == ["chart"]


def test_a_chart_is_decoded_from_a_grid_that_holds_it_and_not_from_tokens(run):
    rows = decoded(run, lambda string: ARITHMETIC.chart(string)[0])["accuracy"]
    assert rows["chart", "trained grid"] == 1
    assert max(rows["chart", "tokens"], rows["chart", "untrained grid"]) < 0.9


def test_a_path_of_depths_is_found_where_it_lies_and_gives_no_chart(run):
    rows = decoded(run, lambda string: np.arange(len(string))[:, None] == depths(string))
    found = rows.loc["running depth", "trained grid"]
    assert (found["layout"], found["accuracy"]) == ("column, from the top", 1)
    assert rows["accuracy"]["running depth", "tokens"] < 0.75
    assert rows["accuracy"]["chart", "trained grid"] < 0.9


class Conveyor(Painted):
    """The verdict is painted at the bottom right, and climbs the last column a cell a step."""

    def grids(self, shortcuts=True):
        return lambda string: Conveyor(self.picture, tuple(string))

    def step(self):
        before, self.state = self.state, np.roll(self.state, -1, 0)
        self.state[-1, -1] = self.picture(self.string)
        return np.abs(self.state - before).max()


def test_only_the_cells_that_carry_the_verdict_flip_it(run):
    run.model = Conveyor(ARITHMETIC.accepts)
    rows = patching.measure(run, Patching(length=21, strings=4)).to_pandas()
    flipped = rows[rows["once_at"].isna()].groupby("region")["flipped"].mean()
    assert flipped.drop("scattered").to_dict() == {
        "diagonal": 1,
        "last columns": 1,
        "top rows": 0,
        "upper triangle": 0,
        "lower triangle": 0,
    }
    assert not rows.dropna(subset="once_at")["flipped"].any()  # the true verdict follows
    assert set(rows["n"]) == {4}
    run.model = Painted(lambda string: 1)
    with pytest.raises(NotApplicable, match="tells no member"):
        patching.measure(run, Patching(length=21, strings=2))


def test_five_regions_share_out_all_but_the_readouts_cells():
    regions = list(patching.patches(20, np.random.default_rng(0)))[:5]
    expected = np.ones((20, 20))
    expected[:3, -3:] = 0
    assert (sum(region.cells for region in regions) == expected).all()


@pytest.mark.parametrize("length", [11, 31])
def test_a_verdict_that_climbs_takes_a_step_a_token(run, length):
    run.model = Conveyor(ARITHMETIC.accepts)
    rows = verdict_steps.measure(run, VerdictSteps(length=length, depth=3, strings=3)).to_pandas()
    assert rows[["legal", "steps", "wrong"]].to_numpy().tolist() == [[1, length, 0], [0, 1, 0]]


def test_baselines_are_at_chance_on_rearranged_strings_and_the_figures_are_drawn(tmp_path):
    config = """
    studies:
      one:
        source: dyck2
        model: [nca, lstm]
        width: 4
        steps: 2
        held_out: 8
        makes: [parsing, mechanism]
        measures:
          near_misses:
            {length: [11, 20], shape: nested, strings: 6, negatives: crossed + substitution}
          depth: {depth: 3, inputs: pure, strings: 2}
          decoding: {length: 12, strings: 2, fitted_on: 20}
          patching: {length: 12, strings: 1}
          verdict_steps: {length: 12, depth: 2, strings: 1}
    """
    results = compute(plan_of(tmp_path, textwrap.dedent(config)))
    table = tables.parsing(results).set_index(["recipe", "test"]).loc["lstm"]
    assert list(table.index) == ["depth 3, 6", "nested, 12", "nested, 20", "rearranged"]
    assert table.loc["rearranged", "negative_counts"] == "6 crossed"
    assert set(table.filter(like="baseline").loc["rearranged"]) == {0.5}
    assert [len(each(results).figure.axes) for each in (parsing, mechanism)] == [1, 3]
