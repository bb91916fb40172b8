"""Users' models and measures: none may give a wrong number that looks right."""

import random
import textwrap

import pandas as pd
import pytest
import torch
from factory import TINY, compute, plan_of, publish

import syntaxlab
from syntaxlab.errors import InputError
from syntaxlab.measures.recognition.figures.generalization import length
from syntaxlab.measures.recognition.tables import accuracy
from syntaxlab.plan.skipped import skipped_measures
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


def test_a_studys_seeds_are_the_runs_even_if_its_model_has_such_an_argument(tmp_path):
    (tmp_path / "net.py").write_text("def Net(vocabulary, seeds=1): ...")
    plan = plan_of(tmp_path, **QUICK, model="net.py:Net", seeds="3..5", max_seeds=2)
    assert [output.coordinates["seed"] for output in plan.outputs["mine"]["summary"]] == [3, 4]


@pytest.mark.parametrize(
    ("key", "value"), [("min_length", 3), ("decay_power", 2), ("dropout", 0.25), ("lr", 0.5)]
)
def test_one_key_sets_a_users_argument_and_the_runs_setting(tmp_path, key, value):
    (tmp_path / "net.py").write_text(f"def Net(vocabulary, {key}): ...")
    plan = plan_of(tmp_path, **QUICK, model=["net.py:Net", "transformer"], **{key: value})
    users, built_in = plan.outputs["mine"]["summary"]
    assert users.unit.settings["model"]["settings"] == {key: value}
    assert users.settings[key] == built_in.settings[key] == value
    for part in "data", "recipe":
        assert users.unit.settings[part] == built_in.unit.settings[part]


def test_a_users_model_may_take_a_value_that_no_built_in_model_does(tmp_path):
    (tmp_path / "net.py").write_text("def Net(vocabulary, pooling): ...")
    plan = plan_of(tmp_path, **QUICK, model="net.py:Net", pooling="gated")
    assert plan.outputs["mine"]["summary"][0].settings["pooling"] == "gated"
    with pytest.raises(InputError, match="transformer needs pooling to be 'mean'"):
        plan_of(tmp_path, **QUICK, model=["net.py:Net", "transformer"], pooling="gated")


def test_a_users_measure_shadows_a_built_in_one_and_reaches_no_claim(tmp_path):
    (tmp_path / "m.py").write_text("def m(run): return {'length': 501, 'accepted': True}")
    config = """
    measures: {length: {kind: "m.py:m"}, depth: {kind: "m.py:m"}}
    studies:
      a: {source: arithmetic, model: nca, width: 4, steps: 1, held_out: 4, makes: [length, depth]}
    """
    plan = plan_of(tmp_path, config := textwrap.dedent(config))
    assert "Traceback" not in publish(plan, "report")
    assert syntaxlab.load_table("length", plan.root)["length"].tolist() == [501]
    for table in "claims", "findings":
        reads = {measure for _, measure in plan.publications[f"tables/{table}"].reads}
        assert reads - {"log"} == {"summary"}
    with pytest.raises(InputError, match="reads the built-in measure length"):
        plan_of(tmp_path, config.replace("[length,", "[length_generalization,"))
    with pytest.raises(InputError, match="needs the name summary"):
        plan_of(tmp_path, config.replace("depth: {", "summary: {"))


LANGUAGE_MODEL = """
    class Bigram(torch.nn.Embedding):
        def position_logits(self, tokens):
            return self(torch.nn.functional.pad(tokens, (1, 0), value=self.num_embeddings - 1))
"""


@pytest.mark.parametrize(
    "body",
    [
        LANGUAGE_MODEL + "    return Bigram(vocabulary + 1, outputs)",
        "    import a_library\n    return a_library.Bigram(vocabulary + 1, outputs)",
    ],
    ids=["inner class", "library class"],
)
def test_a_function_may_return_a_language_model(tmp_path, monkeypatch, body):
    (library := tmp_path / "installed").mkdir()
    (library / "a_library.py").write_text("import torch" + textwrap.dedent(LANGUAGE_MODEL))
    monkeypatch.syspath_prepend(library)
    (tmp_path / "net.py").write_text(f"import torch\ndef make(vocabulary, outputs):\n{body}")
    study = {"source": "anbn", "task": "next_token", "model": "net.py:make", "batch": 4}
    assert compute(plan_of(tmp_path, **QUICK | study)).runs["test_loss"].gt(0).all()


def test_a_model_that_lacks_a_method_is_told_which(tmp_path, caplog):
    net(path := tmp_path / "net.py")
    path.write_text(path.read_text() + "def make(vocabulary, outputs): return Net(vocabulary, 1)")
    study = QUICK | {"source": "anbn", "task": "next_token", "batch": 4}
    with pytest.raises(InputError, match=r"needs a model with position_logits\(\)"):
        plan_of(tmp_path, **study, model="net.py:Net")
    compute(plan_of(tmp_path, **study, model="net.py:make"), whole=False)
    assert "Net has no method position_logits()" in caplog.text
    compute(plan := plan_of(tmp_path, **QUICK | {"makes": "locality"}, model="net.py:make"))
    assert skipped_measures(plan) == [
        "Study mine skipped attention in 1 of 1 measurements: it needs a model with attention()."
    ]
    unasked = plan_of(tmp_path, source="dyck1", model="net.py:make").outputs["mine"]
    assert "length" in unasked and not {"attention", "grids", "probes"} & unasked.keys()


def test_a_model_can_ask_for_its_tokens(tmp_path):
    net(path := tmp_path / "net.py")
    function = "def make(tokens):\n net = Net(len(tokens), 1)\n net.tokens = tokens\n return net"
    path.write_text(path.read_text() + function)
    results = compute(plan_of(tmp_path, **QUICK, model="net.py:make"))
    run = syntaxlab.load_run(results.root / results.runs["run"][0])
    assert run.model.tokens == run.vocabulary
    assert sorted(run.model.tokens) == ["(", ")", "*", "+", "id"]


def test_a_model_and_a_measure_that_use_the_global_generators_follow_the_seed(tmp_path):
    draw = "(random.random() + np.random.rand())"
    imports = f"import random, numpy as np\nFIXED = {draw}"
    net(path := tmp_path / "net.py", imports, result=f"logits * {draw} * FIXED")
    path.write_text(path.read_text() + f"def m(run): return dict(x={draw}, fixed=FIXED)")
    config = """
    measures: {m: {kind: "../net.py:m"}}
    studies:
      a: {source: dyck1, model: "../net.py:Net", seeds: %s, steps: 2, held_out: 4, makes: m}
    """
    results = []
    for name, seeds in ("one", [100, 101]), ("two", [101, 100]):
        (tmp_path / name).mkdir()
        random.seed(name)
        before = random.getstate()
        found = compute(plan_of(tmp_path / name, textwrap.dedent(config % seeds)))
        assert random.getstate() == before
        table = found["m"].merge(found.runs[["seed", "test_loss"]]).sort_values("seed")
        results.append(table[["measure.x", "measure.fixed", "test_loss"]].to_numpy().tolist())
    (x, fixed, _), (other_x, other_fixed, _) = results[0]
    assert results[0] == results[1] and x != other_x and fixed == other_fixed


def test_a_measure_that_is_asked_for_and_skipped_is_mentioned_with_its_reason(tmp_path):
    (tmp_path / "m.py").write_text(
        "import syntaxlab\ndef m(run):\n"
        "    if run.seed == 100: raise syntaxlab.NotApplicable('too easy')\n    return {'x': 1}"
    )
    config = """
    measures: {m: {kind: "m.py:m"}}
    studies:
      a: {source: dyck1, model: [lstm, transformer], width: 4, seeds: [100, 101], steps: 1,
          held_out: 4, makes: [m, locality]}
    """
    compute(plan := plan_of(tmp_path, textwrap.dedent(config)))
    assert plan.notes == [
        "Study a skips attention for lstm on dyck1: it needs a model with attention()."
    ]
    assert skipped_measures(plan) == ["Study a skipped m in 2 of 4 measurements: too easy."]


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
    assert (long.no_verdict, long.strings) == (100, 100)
    assert long.accuracy == long.illegal_accuracy == 0
    assert "100 strings have no verdict" in _draw(lambda: length(results), results).caption
    run = syntaxlab.load_run(results.root / results.runs["run"][0])
    assert run.predict([["id"] * 20]) == [None]


def test_a_class_with_no_verdicts_counts_as_wrong():
    strings = pd.DataFrame({"legal": [True, False], "accepted": [True, None]})
    assert accuracy.accuracy_of(strings).value == 0.5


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


def test_a_constructors_first_argument_is_no_setting_whatever_its_name(tmp_path):
    net(path := tmp_path / "net.py")
    path.write_text(path.read_text().replace("self", "this"))
    assert publish(plan_of(tmp_path, **QUICK, model="net.py:Net"), "runs")["status"][0] == "trained"
