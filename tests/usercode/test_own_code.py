"""Users' models and measures: none may give a wrong number that looks right."""

import textwrap

import numpy as np
import pandas as pd
import pytest
import torch
from factory import TINY, compute, plan_of, publish

import syntaxlab
from syntaxlab.measures.recognition.figures.generalization import length
from syntaxlab.measures.recognition.tables import accuracy
from syntaxlab.report.figures.writer import _draw

NET = """
import torch
{imports}
class Net(torch.nn.Module):
    def __init__(self, vocabulary, outputs, depth=1):
        super().__init__()
        self.table = torch.nn.Embedding(vocabulary + 1, {width})

    def forward(self, tokens, lengths):
        logits = self.table(tokens).sum(1)
        return {result}
"""
QUICK = {key: TINY[key] for key in ("source", "steps", "held_out", "makes")}


def net(path, imports="", width="outputs", result="logits", more=""):
    path.parent.mkdir(exist_ok=True)
    methods = textwrap.indent(textwrap.dedent(more), "    ")
    path.write_text(NET.format(imports=imports, width=width, result=result) + methods)


def test_a_study_has_its_own_seeds_unless_its_model_takes_that_name(tmp_path):
    (tmp_path / "net.py").write_text(
        NET.format(imports="", width="outputs * seeds", result="logits[:, :1]").replace(
            "depth", "seeds"
        )
    )
    theirs = compute(plan_of(tmp_path, **QUICK, model="net.py:Net", seeds=3)).runs
    assert theirs[["seed", "parameters"]].to_numpy().tolist() == [[0, 6 * 3]]
    ours = compute(plan_of(tmp_path, **TINY, seeds="3..5", max_seeds=2)).runs
    assert ours["seed"].tolist() == [3, 4]


def test_two_models_each_get_their_own_module(tmp_path):
    for folder, size in ("v1", 2), ("v2", 3):
        net(tmp_path / folder / "net.py", "import sizes", "sizes.N", "logits[:, :1]")
        (tmp_path / folder / "sizes.py").write_text(f"N = {size}")
    results = compute(plan_of(tmp_path, **QUICK, model=["v1/net.py:Net", "v2/net.py:Net"]))
    assert results.runs["parameters"].tolist() == [6 * 2, 6 * 3]
    runs = [syntaxlab.load_run(run, results=results.root) for run in results.runs["run"]]
    assert [run.model.table.embedding_dim for run in runs] == [2, 3]


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("logits", "shape [64, 7], where [64, 1] is due"),
        ("logits[:1, :1]", "shape [1, 1], where [64, 1] is due"),
        ("logits, None", "gave a tuple"),
    ],
)
def test_logits_of_the_wrong_shape_fail_the_run(tmp_path, caplog, result, message):
    net(tmp_path / "net.py", width=7, result=result)
    results = compute(plan_of(tmp_path, **QUICK, model="net.py:Net"), whole=False)
    assert results.runs["status"].tolist() == ["failed"]
    assert message in caplog.text


def test_nan_logits_get_no_verdict(tmp_path):
    net(tmp_path / "net.py", result="logits * (torch.nan if tokens.shape[1] > 15 else 1)")
    study = {"makes": "length_generalization", "measures": {"length": {"length": [5, 21]}}}
    results = compute(plan_of(tmp_path, **QUICK | study, model="net.py:Net"))
    short, long = accuracy.length(results).itertuples()
    assert (short.no_verdict, short.strings) == (0, 100)
    assert (long.no_verdict, long.strings) == (100, 0)
    assert np.isnan([long.accuracy, long.illegal_accuracy]).all()
    assert "100 strings have no verdict" in _draw(lambda: length(results), results).caption
    run = syntaxlab.load_run(results.root / results.runs["run"][0])
    assert run.predict([["id"] * 20]) == [None]


def test_one_class_alone_gives_no_balanced_accuracy():
    strings = pd.DataFrame({"legal": [True, False], "accepted": [True, None]})
    assert np.isnan(accuracy.accuracy_of(strings).value)


def test_names_that_collide_keep_every_column(tmp_path):
    net(tmp_path / "net.py")
    (tmp_path / "m.py").write_text("def m(run, lr, depth): return {'seed': 7, 'got': lr * depth}")
    config = """
    models: {mine: {kind: "net.py:Net", depth: [2]}}
    measures: {m: {kind: "m.py:m", lr: [5], depth: [3]}, depth: {depth: 1, inputs: pure}}
    studies: {a: {source: dyck1, model: mine, lr: [0.5], steps: 2, held_out: 8, makes: [m, depth]}}
    """
    plan = plan_of(tmp_path, textwrap.dedent(config))
    expected = {"lr": 0.5, "measure_lr": 5, "depth": 2, "measure_depth": 3, "got": 15}
    expected |= {"seed": 0, "measure_seed": 7}
    assert publish(plan, "m").iloc[0][list(expected)].to_dict() == expected
    assert publish(plan, "depth").iloc[0][["depth", "model_depth"]].tolist() == [1, 2]


def test_a_model_gets_the_measures_that_its_methods_allow(tmp_path):
    methods = """
    def states(self, tokens):
        return {"codes": self.table(tokens)}

    def attention(self, tokens):
        return torch.eye(len(tokens))[None]
    """
    net(tmp_path / "net.py", more=methods)
    net(tmp_path / "plain.py")
    config = """
    studies:
      tree: {source: rhm, model: &both ["net.py:Net", "plain.py:Net"], steps: 2, makes: sensitivity}
      words: {source: dyck1, model: *both, steps: 2, held_out: 8, makes: locality}
    """
    plan = plan_of(tmp_path, textwrap.dedent(config))
    sensitivity, locality = publish(plan, "sensitivity"), publish(plan, "locality")
    assert sensitivity["run"].nunique() == locality["run"].nunique() == 1
    assert sensitivity["ratio"].notna().all()
    assert set(locality["locality"]) == {0}


def test_runs_say_which_test_set_they_had(tmp_path):
    plan = plan_of(tmp_path, **TINY | {"max_length": [5, 7], "width": [2, 4]})
    runs = publish(plan, "runs")
    assert runs.groupby("max_length")["test_set"].nunique().tolist() == [1, 1]
    assert runs["test_set"].nunique() == 2
    assert "different test examples" in publish(plan, "report")
    assert syntaxlab.load_run(syntaxlab.load_table("runs", plan.root).run[0]).seed == 0


def test_using_a_run_on_a_gpu_leaves_torchs_flags_alone(tmp_path):
    results = compute(plan_of(tmp_path, **TINY | {"model": "lstm"}))
    run, seen = syntaxlab.load_run(results.root / results.runs["run"][0]), []
    run._device = "cuda"  # its weights stay where they are
    run.model.register_forward_hook(lambda *_: seen.append(torch.backends.cudnn.allow_tf32))
    before = torch.backends.cudnn.allow_tf32, torch.are_deterministic_algorithms_enabled()
    run.predict(["id"])
    assert seen == [False]
    assert before == (torch.backends.cudnn.allow_tf32, torch.are_deterministic_algorithms_enabled())
