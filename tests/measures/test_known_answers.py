"""Each measure on a model whose behaviour is known beforehand."""

import numpy as np
import pytest
import torch
from factory import trained
from oracles import bracket_depth, language
from painted import Painted

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.language import Language
from syntaxlab.grammar.reader import parse_grammar
from syntaxlab.grammar.surface import Surface
from syntaxlab.measures.grid import (
    alignment,
    alignment_controls,
    grids,
    interventions,
    tree_alignment,
    variance,
)
from syntaxlab.measures.grid.specs import (
    Alignment,
    AlignmentControls,
    Grids,
    Interventions,
    TreeAlignment,
    Variance,
)
from syntaxlab.measures.probing import attention, sensitivity
from syntaxlab.measures.probing.specs import Attention, Sensitivity
from syntaxlab.measures.probing.tables import locality_score
from syntaxlab.measures.recognition import depth, length, specs
from syntaxlab.measures.recognition.tables.accuracy import accuracy_of, summarise
from syntaxlab.measures.samples import legal_strings
from syntaxlab.measures.statistics import token_correlations
from syntaxlab.measures.statistics.specs import RhmCorrelations
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.sources.specs import Rhm

ARITHMETIC = language("arithmetic")
SURFACE = Surface(ARITHMETIC)


def chart(string):
    return ARITHMETIC.chart(string)[0]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("run"))


def lengths(run, negatives, shape="flat"):
    spec = specs.AtLength(length=20, negatives=negatives, count=100, shape=shape)
    return length.measure(run, spec).to_pandas()


def test_a_parser_is_right_at_every_length_and_depth(run):
    run.model = Painted(chart)
    scores = summarise(lengths(run, "near", "nested"))
    assert (scores["accuracy"], scores["strings"]) == (1, 200)
    assert (scores["mean_iterations"], scores["converged_share"]) == (2, 1)
    for inputs, tokens in ("pure", 13), ("mixed", 25):
        strings = depth.measure(run, specs.AtDepth(depth=6, inputs=inputs, strings=10)).to_pandas()
        assert accuracy_of(strings).value == 1
        assert {(bracket_depth(s), len(s.split())) for s in strings.query("legal")["string"]} == {
            (6, tokens)
        }


@pytest.mark.parametrize(
    ("shortcut", "column", "fooled_by"),
    [
        (lambda string: len(string) % 2, "by_length", "substitution"),
        (SURFACE.bigrams_fit, "by_bigrams", "unbalanced"),
    ],
)
def test_near_misses_catch_a_shortcut_that_the_papers_negatives_flatter(
    run, shortcut, column, fooled_by
):
    run.model = Painted(shortcut)
    paper, near = lengths(run, "paper"), lengths(run, "near")
    assert accuracy_of(paper).value > 0.85
    assert accuracy_of(near).value == accuracy_of(near, column).value <= 0.75
    assert accuracy_of(near[near["kind"] == fooled_by]).value == 0


def test_the_count_baseline_catches_a_model_that_only_counts(run):
    def counts(string):
        text = ARITHMETIC.grammar.decode(string)
        return (
            text.count("(") == text.count(")")
            and text.count("id") == text.count("+") + text.count("*") + 1
        )

    run.model = Painted(counts)
    near = lengths(run, "near", "nested")
    assert (near["accepted"] == near["by_counts"]).all()
    assert accuracy_of(near).value < 1


def test_a_grid_equal_to_the_chart_gives_r_of_one(run):
    run.model = Painted(chart)
    rows = alignment.measure(
        run, Alignment(example="id + id * id", strings=30, untrained=1)
    ).to_pandas()
    rows = rows.query("is_start and untrained.isna()")
    assert rows[["r", "low", "high"]].to_numpy() == pytest.approx(np.ones((4, 3)))
    cells = grids.measure(run, Grids(example="id + id")).to_pandas()
    assert (cells["channel0"] == cells["in_chart"]).all()
    controls = (
        alignment_controls.measure(run, AlignmentControls(strings=60, sample="nested"))
        .to_pandas()
        .set_index("predictor")["r"]
    )
    assert controls["model, partial"] == pytest.approx(1)


def test_a_constant_grid_gives_a_missing_r_and_no_variance(run):
    run.model = Painted(lambda string: 0.7)
    assert alignment.measure(run, Alignment(strings=10, untrained=0)).to_pandas()["r"].isna().all()
    assert variance.measure(run, Variance(strings=20))["variance"][0].as_py() == pytest.approx(0)


def test_variance_of_a_known_pattern(run):
    run.model = Painted(lambda string: np.eye(len(string)))
    shares = [2 / (len(s) + 1) for s in legal_strings(run, 20, "variance") if len(s) > 1]
    expected = np.mean([p * (1 - p) for p in shares])
    assert variance.measure(run, Variance(strings=20))["variance"][0].as_py() == pytest.approx(
        expected
    )


def test_the_partial_r_catches_a_grid_that_only_marks_end_tokens(run):
    identifier, noise = ARITHMETIC.grammar.numbers["id"], np.random.default_rng(0)
    run.model = Painted(
        lambda s: np.outer(*[np.equal(s, identifier)] * 2) + 0.01 * noise.random((len(s), len(s)))
    )
    rows = (
        alignment_controls.measure(run, AlignmentControls(sample="training"))
        .to_pandas()
        .set_index("predictor")
    )
    assert rows["r"]["model"] > 0.85
    assert rows["r"]["end tokens"] > 0.85
    assert abs(rows["r"]["model, partial"]) < 0.1


def test_a_regular_language_can_show_the_papers_signs(tmp_path):
    run = trained(tmp_path, source="flat_arithmetic")
    run.model = Painted(lambda s: np.outer(*[np.equal(s, run.vocabulary.index("id"))] * 2))
    assert alignment.measure(run, Alignment(strings=20, untrained=0))["r"][
        0
    ].as_py() == pytest.approx(1)
    assert variance.measure(run, Variance(strings=20))["variance"][0].as_py() > 0.1
    with pytest.raises(NotApplicable, match="no centre-embedding"):
        depth.measure(run, specs.AtDepth(depth=1, inputs="pure"))


def test_interventions_on_a_parser_that_repaints_every_step(run):
    run.model = Painted(chart)
    strings = interventions.measure(run, Interventions(strings=20, freeze_at=0)).to_pandas()
    accuracy = {name: accuracy_of(rows).value for name, rows in strings.groupby("intervention")}
    assert [accuracy[name] for name in ("none", "noise", "reset", "shuffle", "freeze lower")] == [
        1
    ] * 5
    assert accuracy["freeze upper"] < 0.7 > accuracy["sustained shuffle"] - 0.2
    reset = strings.query("intervention == 'reset' and applied_at == 10 and legal")
    assert set(reset["extra_iterations"]) == {10}
    shuffled = strings.query("intervention == 'sustained shuffle' and legal")
    assert not shuffled.query("string.str.len() > 15")["converged"].any()


def test_uniform_attention_scores_a_third(tmp_path):
    run = trained(tmp_path, model="transformer", width=8)
    for layer in run.model.layers:
        layer.self_attn.in_proj_weight.data.zero_()
    cells = attention.measure(run, Attention()).to_pandas()
    cells = cells.query("probe == 'flat, 21 tokens' and layer == 1")
    assert locality_score(cells) == pytest.approx((1 - 1 / 21**2) / 3)
    assert locality_score(cells.assign(weight=cells["query"] == cells["key"])) == 0


def test_a_layer_that_holds_the_hidden_symbol_ignores_its_rule(tmp_path):
    run = trained(tmp_path, source="rhm", task="root", model="cnn", P=64)
    parents = torch.zeros(16, 16, dtype=torch.long)
    for symbol, pairs in enumerate(rhm_of(run.task.source).rules[1].astype(int)):
        parents[*pairs.T] = symbol
    codes = torch.eye(16)
    run.model.states = lambda tokens: [
        codes[tokens].flatten(1),
        codes[parents[tokens[:, ::2], tokens[:, 1::2]]].flatten(1),
    ]
    ratio = (
        sensitivity.measure(run, Sensitivity(strings=2000))
        .to_pandas()
        .set_index(["level", "layer"])["ratio"]
    )
    assert ratio[1, 2] == pytest.approx(0, abs=1e-4)
    assert [ratio[1, 1], ratio[2, 1], ratio[2, 2]] == pytest.approx([1, 1, 1], abs=0.1)


def test_a_grid_equal_to_the_rhm_chart_knows_which_constituents_are_intact(tmp_path):
    run = trained(tmp_path, source="rhm", task="membership", v=8, m=3, P=64, held_out=60)
    run.model = Painted(lambda string: run.language.chart(string).any(0))
    rows = (
        tree_alignment.measure(run, TreeAlignment(strings=60))
        .to_pandas()
        .query("trained and question == 'intact'")
    )
    assert rows["r"].tolist() == pytest.approx([1] * 6)


def test_sampled_correlations_differ_from_exact_ones_by_the_noise_floor():
    spec = RhmCorrelations(samples=100_000)
    rows = token_correlations.of_rhm(Rhm(v=32, m=8), spec).to_pandas()
    assert rows["level"].tolist() == [1, 2, 2, 3, 3, 3, 3]
    assert (rows["error"] / rows["noise_floor"]).between(0.85, 1.05).all()


def test_the_search_for_a_depth_gives_up_where_parses_have_shallower_twins():
    ambiguous = Language(parse_grammar("S -> S S | 'a'"))
    assert depth.length_for(ambiguous, 1, 0) == 3
    with pytest.raises(NotApplicable, match="no pure string of depth 2"):
        depth.length_for(ambiguous, 2, 0)
