"""`syntaxlab score` on a trained run. Pretrained models are tested in tests/models/pretrained."""

import math

import pytest
from factory import plan_of, trained

import syntaxlab
from syntaxlab.errors import InputError

NGRAM = {"task": "next_token", "model": "ngram", "P": 30, "width": None, "steps": None}


def test_a_runs_scores_are_those_of_its_logits(tmp_path, command, caplog):
    run = trained(tmp_path, source="anbn", **NGRAM)
    a, b = run.encode("a b")
    logs = run.logits([(), (a,), (a, b)])[range(3), [a, b, -1]].tolist()
    (path := tmp_path / "lines.txt").write_text("a b\na c\n")
    status, output, _ = command("score", run.folder, path)
    assert status == 0 and "outside the model's vocabulary" in caplog.text
    assert list(map(float, output.split())) == pytest.approx([sum(logs[:2]), math.nan], nan_ok=True)
    table = syntaxlab.surprisals(run, ["a b"], end=True)
    assert table["word"].tolist() == ["a", "b", ""]
    assert (-table["surprisal"]).tolist() == pytest.approx(logs)


def test_a_model_of_characters_is_given_characters(tmp_path):
    (tmp_path / "text.txt").write_text("".join(f"the cat {k} sat. " for k in range(200)))
    run = trained(tmp_path, source="text.txt", max_length=8, **NGRAM)
    assert syntaxlab.surprisals(run, "a cat")["word"].tolist() == list("a cat")
    with pytest.raises(InputError, match="does not predict the end"):
        syntaxlab.score(run, "a cat", end=True)


def test_a_recogniser_is_refused(tmp_path):
    with pytest.raises(InputError, match="its task is membership"):
        syntaxlab.score(trained(tmp_path, model="lstm", steps=0), "id")


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("syntaxlab.models.pretrained.files.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install 'syntaxlab\[pretrained\]'"):
        plan_of(tmp_path, model="hf:lab/tiny", source="anbn")
