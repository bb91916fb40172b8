"""A score that could mislead has its control beside it, and a measure's strings are as it says."""

import numpy as np
import pytest
import torch
from factory import TINY, plan_of, publish, trained
from oracles import bracket_depth

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.language_model import losses
from syntaxlab.measures.language_model.specs import LanguageModel
from syntaxlab.measures.probing import probes
from syntaxlab.measures.probing.specs import Probes
from syntaxlab.measures.samples import legal_strings, untrained_model

LOADING = """
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, vocabulary, outputs, raw=False):
        super().__init__()
        stored = torch.arange((vocabulary + 1) * 3.0).reshape(-1, 3).sin()
        self.embedding, self.output = nn.Embedding(vocabulary + 1, 3), nn.Linear(3, outputs)
        self.embedding.load_state_dict({"weight": stored})
        self.shift = nn.Parameter(stored[0] if raw else torch.zeros(3))

    def states(self, tokens):
        return [self.embedding(tokens) + self.shift]

    def forward(self, tokens, lengths):
        return self.output(self.states(tokens)[0].mean(1))
"""


def loading_run(folder, **settings):
    (folder / "own.py").write_text(LOADING)
    study = {"source": "dyck1", "model": "own.py:Net", "steps": 1, "held_out": 4, **settings}
    return trained(folder, **study, width=None)


def test_the_untrained_control_has_none_of_the_weights_that_a_constructor_loads(tmp_path):
    run = loading_run(tmp_path)
    before = run.model.embedding.weight.clone()
    first, second = (untrained_model(run, number).embedding.weight for number in range(2))
    assert (first - before).abs().mean() > 0.3 < (first - second).abs().mean()
    assert torch.equal(untrained_model(run).embedding.weight, first)
    assert torch.equal(run.model.embedding.weight, before)


def test_a_control_that_cannot_be_made_fresh_is_missing_with_its_reason(tmp_path):
    run = loading_run(tmp_path, raw=True)
    with pytest.raises(NotApplicable, match="the parameter shift"):
        untrained_model(run)
    table = probes.measure(run, Probes(strings=10)).to_pandas()
    assert table["untrained"].isna().all() and table["accuracy"].notna().all()
    assert table["untrained_missing"].str.contains("the parameter shift").all()


def overall(folder, grammar, memorising=False, **study):
    (folder / "g.cfg").write_text(grammar)
    study = {"source": "g.cfg", "task": "next_token", "model": "ngram", "held_out": 200, **study}
    run = trained(folder, **study, width=None, steps=None)
    if memorising:  # with the training set as validation, the n-gram chooses the least smoothing
        run.model.fit(*[run.data.splits["train"]] * 2)
    return losses.measure(run, LanguageModel(own_samples=400, longer=0)).to_pylist()[0]


def test_a_lax_grammar_shows_in_the_share_of_random_strings_that_it_accepts(tmp_path):
    row = overall(tmp_path, "S -> X X Y\nX -> 'a' | 'b' | 'c' | 'd'\nY -> 'a' | 'b' | 'c'", P=500)
    assert row["random_grammatical"] == pytest.approx(3 / 4, abs=0.06)
    assert row["perplexity"] == pytest.approx(np.exp(row["loss"]))


def test_memorising_shows_in_the_share_of_samples_copied_from_training(tmp_path):
    words = " | ".join(f"'{k}' '{k}' '{k}'" for k in range(40))
    few = overall(tmp_path, f"S -> {words}", memorising=True, P=10, order=4)
    assert few["copied_samples"] == pytest.approx(few["grammatical"], abs=0.02)
    assert few["grammatical"] > 0.5 > 0.01 > few["random_grammatical"]
    assert few["seen_in_training"] == pytest.approx(9 / 40, abs=0.1)


def test_a_sample_ignores_the_runs_limit_on_depth_unless_it_is_that_of_training(tmp_path):
    run = trained(tmp_path, model="lstm", max_depth=1, min_length=9, deep=0.0)

    def depths(sample):
        return {bracket_depth(run.decode(s)) for s in legal_strings(run, 300, "test", sample)}

    assert (depths("training"), depths("nested"), depths("flat")) == ({0, 1}, {*range(6)}, {0})


def test_every_row_records_its_measures_settings_and_whether_it_was_trained_on(tmp_path):
    study = {"source": "anbn", "model": "lstm", "negatives": ["near"], "steps": 8}
    tests = {"length": {"length": [4, 20], "strings": 2, "negatives": "random + edited"}}
    plan = plan_of(tmp_path, **TINY | study | {"makes": ["length"], "measures": tests})
    rows = publish(plan, "length_strings")
    settings = rows[["negatives", "measure_negatives", "shape"]].drop_duplicates()
    assert settings.to_numpy().tolist() == [["near", "random + edited", "flat"]]
    seen = rows[rows["legal"]].groupby("length")["seen_in_training"].mean()
    assert seen.to_dict() == {4: 1, 20: 0}
