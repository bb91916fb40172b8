"""`init_from`: shared tokens keep their rows, and a parent that does not suit is refused."""

import shutil

import numpy as np
import pytest
import torch
import yaml
from factory import TOP, compute, plan_of

import syntaxlab
from syntaxlab.errors import InputError
from syntaxlab.models.specs import MODELS
from syntaxlab.report.figures.fine_tuning import fine_tuning
from syntaxlab.training.run import Run

GRAMMARS = {
    "first.pcfg": "S -> 'a' S 'b' [0.3] | 'c' T [0.7]\nT -> 'd' [0.6] | 'e' [0.4]",
    "reordered.pcfg": "%start S\n%tokens 'e' 'c' 'a' 'b' 'd'\n"
    "T -> 'e' [0.4] | 'd' [0.6]\nS -> 'c' T [0.7] | 'a' S 'b' [0.3]",
    "other.pcfg": "S -> 'x' S 'y' [0.2] | 'z' S 'a' [0.2] | 'c' 'e' [0.4] | 'w' [0.2]",
}
LSTM = {"task": "next_token", "model": "lstm", "width": 6, "steps": 5, "batch": 8, "held_out": 16}
USERS = """
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, vocabulary, outputs, context, shift=0):
        super().__init__()
        self.start, self.shift = vocabulary, shift
        self.embedding = nn.Embedding(vocabulary + 1, 6)  # 6 is also vocabulary + 1, and outputs
        self.position = nn.Parameter(torch.randn(context + 40, 6))
        self.mix, self.readout = nn.Linear(6, 6), nn.Parameter(torch.randn(6, outputs))
        self.bigrams = nn.Parameter(torch.randn(vocabulary + 1, outputs))

    def position_logits(self, tokens):
        rows = (nn.functional.pad(tokens, (1, 0), value=self.start) + self.shift) % (self.start + 1)
        hidden = self.embedding(rows).cumsum(1) + self.position[: rows.shape[1]]
        return self.mix(hidden).tanh() @ self.readout + self.bigrams[rows]

class Counter(Net):
    def fit(self, train, validation):
        pass
"""


def planned(folder, parent=None, child=None, both=None, **top):
    """Return the plan of a study `tuned` that starts from a study `pre`."""
    for name, text in {**GRAMMARS, "net.py": USERS}.items():
        (folder / name).write_text(text + "\n")
    shared = {**LSTM, "makes": ["runs"], **(both or {})}
    studies = {
        "pre": {**shared, "source": "first.pcfg", **(parent or {})},
        "tuned": {**shared, "source": "reordered.pcfg", "init_from": "pre", "steps": 0},
    }
    studies["tuned"] |= child or {}
    studies = {name: {k: v for k, v in s.items() if v is not None} for name, s in studies.items()}
    return plan_of(folder, yaml.safe_dump({"run": ["tuned"], "studies": studies, **top}))


def runs_of(plan):
    """Compute the plan, and return the child's run and the parent's."""
    runs = compute(plan).runs.set_index("study")["run"]
    return Run(plan.root / runs["tuned"]), Run(plan.root / runs["pre"])


def of_user(name="Net", **more):
    return {"model": f"net.py:{name}", "width": None, **more}


def logits_by_spelling(run, strings):
    logits = run.logits([run.encode(string) for string in strings])
    return logits if run.is_recogniser else logits[:, np.argsort(run.vocabulary)]


@pytest.mark.parametrize("model", [name for name, spec in MODELS.items() if spec.recipe])
def test_every_network_computes_the_same_after_its_tokens_are_renumbered(tmp_path, model):
    settings = {"model": model, "width": 8, "steps": 2, "task": "membership"}
    if model in ("nca", "trellis"):
        settings |= {"kernel": False}
    else:
        settings |= {"task": "last_token", "t": 3, "P": 16, "sentence_length": 4}
    child, parent = runs_of(planned(tmp_path, both=settings))
    assert child.vocabulary != parent.vocabulary
    strings = ["a c d", "c e b", "b a e"]
    expected = logits_by_spelling(parent, strings)
    torch.testing.assert_close(logits_by_spelling(child, strings), expected)


@pytest.mark.parametrize("model", [{}, {"model": "transformer", "width": 8}, of_user()])
def test_the_loss_is_unchanged_on_a_grammar_whose_rules_are_reordered(tmp_path, model):
    plan = planned(tmp_path, both=model)
    child, parent = runs_of(plan)
    row = compute(plan).runs.query("study == 'tuned'").iloc[0]
    strings = list(map(child.words, child.data.splits["test"].strings()))
    expected = -np.concatenate(parent.on_strings().token_log_probabilities(strings)).mean()
    assert child.vocabulary != parent.vocabulary
    assert row["test_loss"] == pytest.approx(expected, rel=1e-5)
    assert (row["init_from"], row["steps_taken"]) == ("pre", 0)


def test_new_tokens_get_the_rows_that_training_from_scratch_starts_with(tmp_path):
    plan = planned(tmp_path, child={"source": "other.pcfg", "makes": ["fine_tuning"]})
    results = compute(plan)
    child, scratch, parent = (Run(plan.root / path) for path in results.runs["run"])
    assert results.runs["init_from"].fillna("").tolist() == ["pre", "", ""]
    for name in "embedding.weight", "output.weight", "output.bias":
        ours, fresh, theirs = (run.model.state_dict()[name] for run in (child, scratch, parent))
        for k, token in enumerate(child.vocabulary):
            shared = token in parent.vocabulary
            assert ours[k].equal(theirs[parent.vocabulary.index(token)] if shared else fresh[k])
        assert ours[-1].equal(theirs[-1])  # the start mark, or the end
    assert child.untrained(0).output.weight.equal(scratch.untrained(0).output.weight)
    labels = fine_tuning(results.of_studies(["tuned"])).figure.legends[0].get_texts()
    assert [label.get_text() for label in labels] == ["fine-tuned from pre", "from scratch"]


def test_a_recogniser_takes_a_language_models_body_but_not_its_outputs(tmp_path):
    child, parent = runs_of(planned(tmp_path, child={"task": "membership"}))
    ours, theirs = (run.states(["a c d b"])["layer 1"][0] for run in (child, parent))
    np.testing.assert_allclose(ours, theirs, atol=1e-6)
    assert not (child.model.output.weight == parent.model.output.weight).any()


def test_seen_in_training_counts_pre_training_and_not_examples_that_were_never_read(tmp_path):
    plan = planned(tmp_path, child={"source": "other.pcfg", "init_from": ["pre", None]})
    runs = compute(plan).runs
    child, _, parent = (Run(plan.root / path) for path in runs["run"])
    trained_on = set(map(parent.words, parent.data.splits["train"].strings()))
    test = child.data.splits["test"].strings()
    seen = [string for string in test if child.words(string) in trained_on]
    assert 0 < len(seen) < len(test) and child.seen_in_training(test) == set(seen)
    assert runs["seen_in_training"].tolist()[:2] == [len(seen) / len(test), 0]


def test_editing_the_parent_redoes_the_child_and_not_its_baseline(tmp_path):
    def paths(**parent):
        plan = planned(tmp_path, parent, {"makes": None})
        assert next(name for name in plan.publications if "figures/" in name).endswith("_tuning")
        return [output.unit.path for output in plan.outputs["tuned"]["summary"]]

    (child, baseline), (new_child, new_baseline) = paths(), paths(steps=6)
    assert child != new_child and baseline == new_baseline


def test_each_width_and_seed_starts_from_its_own_parent(tmp_path):
    plan = planned(tmp_path, both={"width": [4, 8]}, seeds=[0, 1])
    where = {output.unit: output.coordinates for output in plan.outputs["pre"]["summary"]}
    for unit, _, ours, _ in plan.outputs["tuned"]["summary"]:
        assert [where[unit.after[1]][k] for k in ("width", "seed")] == [ours["width"], ours["seed"]]


def test_a_folder_of_format_1_is_copied_and_known_by_its_content(tmp_path):
    shutil.unpack_archive(TOP / "tests/released/results.tar.xz", old := tmp_path / "old")
    row = syntaxlab.load_table("runs", old).query("model == 'lstm'").iloc[0]
    parent = Run(old / row["run"])
    (tmp_path / "g.cfg").write_text(f"S -> 'new' | '{parent.vocabulary[1]}' S\n")
    study = LSTM | parent.settings["model"]["settings"] | {"source": "g.cfg", "steps": 0}
    plan = plan_of(tmp_path, **study, init_from=str(parent.folder), makes=["runs"])
    plan.inputs.write(plan.root)
    moved = old.rename(tmp_path / "moved") / row["run"]
    child = Run(plan.root / compute(plan).runs["run"][0])
    ours, theirs = (run.states([[parent.vocabulary[1]] * 2]) for run in (child, parent))
    np.testing.assert_allclose(ours["layer 1"], theirs["layer 1"], atol=1e-6)
    again = plan_of(tmp_path, **study, init_from=str(moved), makes=["runs"])
    assert again.units.keys() == plan.units.keys()


@pytest.mark.parametrize(
    ("parent", "child", "cause"),
    [
        ({"init_from": "tuned"}, {}, "circle: pre starts from tuned, which starts from pre"),
        ({"lr": [0.1, 0.2]}, {}, "2 runs of lstm for each seed, which differ in lr"),
        ({"width": 8}, {}, "width is 8 there, and 6 here"),
        ({"model": "gru"}, {}, "the model is gru there, and lstm here"),
        ({"seeds": [5]}, {}, "no run with the seed 0"),
        ({}, {"model": ["lstm", "ngram"]}, "ngram takes no steps"),
        (of_user("Counter"), of_user("Counter"), "Counter takes no steps"),
        ({}, {"init_from": "pree"}, "neither a study nor the folder of a trained run.*pre"),
        ({}, {"width": None, "parameter_budget": 500}, "Set width"),
    ],
)
def test_an_unsuitable_parent_is_refused_in_planning(tmp_path, parent, child, cause):
    with pytest.raises(InputError, match=rf"c\.yaml, line \d+: .*{cause}"):
        planned(tmp_path, parent, child)


def test_a_parent_that_diverged_gives_no_number(tmp_path, caplog):
    plan = planned(
        tmp_path, {"lr": 1e38, "optimizer": "sgd", "clip": 1e30, "warmup": 0, "steps": 9}
    )
    runs = compute(plan, whole=False).runs
    assert runs["status"].tolist() == ["failed", "diverged"] and runs["test_loss"].isna().all()
    assert "that run diverged" in caplog.text
    with pytest.raises(InputError, match="that run diverged"):
        planned(tmp_path, child={"init_from": str(plan.root / runs["run"][1])})


def test_a_model_whose_rows_are_in_another_order_fails_and_is_not_scrambled(tmp_path, caplog):
    runs = compute(planned(tmp_path, both=of_user(shift=1)), whole=False).runs
    assert runs["status"].tolist() == ["failed", "trained"]
    assert "cannot be matched to tokens" in caplog.text
