"""What a recogniser gets when its config says nothing: negatives, positions and depth."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from factory import TINY, TOP, plan_of, publish, trained
from oracles import language

from syntaxlab import InputError, load_grammar
from syntaxlab.config.document import read_document
from syntaxlab.measures.recognition.verdicts import draw_tests
from syntaxlab.plan.build import build_plan
from syntaxlab.sources.surface import surface_of
from syntaxlab.tasks.membership.balanced import LEGAL, draw_balanced
from syntaxlab.tasks.membership.distribution import StringDistribution

CLAUSES = """
S -> One 'sleeps' | Many 'sleep'
One -> 'the' 'dog' [0.7] | 'the' 'dog' 'that' Clause [0.3]
Many -> 'the' 'dogs' [0.7] | 'the' 'dogs' 'that' Clause [0.3]
Clause -> One 'sees' | Many 'see'
"""


@pytest.mark.parametrize(
    ("source", "most"), [("arithmetic", 0.65), ("dyck2", 0.65), ("agreement", 0.85)]
)
def test_the_baselines_cannot_easily_tell_the_default_test_negatives(tmp_path, source, most):
    tests = {"length": {"length": 25, "strings": 48}}
    study = TINY | {"source": source, "model": "lstm", "makes": ["length"], "measures": tests}
    row = publish(plan_of(tmp_path, **study), "length").iloc[0]
    assert row["baseline_by_length"] < 0.57 and row["baseline_together"] < most


def test_the_default_training_negatives_are_as_long_as_the_members_and_of_several_kinds():
    ours = language("arithmetic")
    drawn = draw_balanced(ours, StringDistribution(12), 1200, Random(0))
    members, negatives = ([s for s, kind in drawn if (kind == LEGAL) == y] for y in (True, False))
    assert not any(map(ours.accepts, negatives))
    assert np.mean([*map(len, negatives)]) == pytest.approx(np.mean([*map(len, members)]), abs=0.5)
    assert np.mean([ours.has_length(len(s)) for s in negatives]) == pytest.approx(7 / 8, abs=0.02)
    assert 0.4 < np.mean([*map(surface_of(ours).bigrams_fit, negatives)]) < 0.8


def test_shares_are_kept_in_training_and_in_tests():
    ours, random, mixture = language("dyck2"), Random(0), "0.8 substitution + 0.2 indel"
    training = draw_balanced(ours, StringDistribution(12, negatives=mixture), 1000, random)
    test = draw_tests(ours, lambda: ours.sample(8, random), mixture, range(500), random)
    shares = {LEGAL: 500, "substitution": 400, "indel": 100}
    assert Counter(kind for _, kind in training) == pytest.approx(shares, abs=25)
    assert Counter(kind for _, kind in test) == pytest.approx(shares, abs=2)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"negatives": "random + editted"}, "Did you mean 'edited'"),
        ({"negatives": "0.5 near + paper"}, "a share for every kind or for none"),
        ({"negatives": "0.5 near + 0.1 paper"}, "add up to 1"),
        ({"negative_kinds": ["moved"]}, "unknown key. Did you mean 'negatives'"),
    ],
)
def test_a_mistake_in_the_negatives_is_named(tmp_path, settings, cause):
    with pytest.raises(InputError, match=rf"c.yaml, line \d+: .*{cause}"):
        plan_of(tmp_path, **TINY | settings)


def test_a_transformer_spends_no_parameters_on_positions_and_reads_any_length(tmp_path):
    run = trained(tmp_path, model="transformer", width=None, parameter_budget=16000)
    assert not [name for name, _ in run.model.named_parameters() if "position" in name]
    assert sum(each.numel() for each in run.model.parameters()) > 14000
    assert run.predict(["id + " * 600 + "id"]) in ([0], [1])


def test_depth_counts_a_clause_within_one_of_another_number(tmp_path):
    (tmp_path / "g.pcfg").write_text(CLAUSES)
    grammar = load_grammar(tmp_path / "g.pcfg")
    for string in (s for length in (3, 7, 11, 15) for s in grammar.sample(length, 10)):
        assert grammar.depth(string) == grammar.embedding_depth(string) == string.count("that")


@pytest.mark.parametrize("preset", [None, "wei2026", "formation"])
def test_weis_studies_state_the_papers_negatives_and_positions(tmp_path, preset):
    files = [TOP / "config.yaml", *[TOP / f"workflow/presets/{preset}.yaml"] * bool(preset)]
    plan = build_plan(read_document(files, {"results": str(tmp_path), "seeds": 0}))
    outputs = [(name, o) for each in plan.outputs.values() for name in each for o in each[name]]

    def values(measure, setting):
        return {o.settings.get(setting) for name, o in outputs if name == measure} - {None}

    assert values("summary", "negatives") == {"paper"}
    assert values("summary", "position_encoding") <= {"learned"}
    assert values("length", "negatives") | values("depth", "negatives") <= {"paper", "random"}
