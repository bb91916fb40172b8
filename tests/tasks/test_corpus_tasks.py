"""What a corpus gives its two tasks: a true P, honest unknown words, and splits with no leak."""

import math
from random import Random

import numpy as np
import pytest
from factory import compute, plan_of

from syntaxlab.errors import InputError
from syntaxlab.sources.corpora import fallback_text
from syntaxlab.sources.corpus import Corpus
from syntaxlab.sources.words import read_words
from syntaxlab.training.run import Run

LSTM = {"model": "lstm", "width": 4}


def plan_on(folder, text, **study):
    (folder / "t.txt").write_text(text, encoding="utf-8")
    study = {"source": "t.txt", "task": "next_token", "model": "ngram", "makes": "runs"} | study
    return plan_of(folder, **study)


def runs_on(folder, text, **study):
    return compute(plan_on(folder, text, **study)).runs


def random_words(count, distinct):
    return " ".join(f"w{k}" for k in np.random.default_rng(100).integers(distinct, size=count))


def data_of(folder, row):
    return Run(folder / "results" / row["run"]).data


@pytest.mark.parametrize(("unit", "tokens"), [("character", 2999), ("word", 1000)])
def test_p_counts_the_windows_that_the_text_holds(tmp_path, unit, tokens):
    text, most = random_words(1000, 10), (tokens - 2 * (tokens // 10)) // 20
    study = {"unit": unit, "max_length": 20}
    row = runs_on(tmp_path, text, **study).iloc[0]
    assert row["P"] == len(set(data_of(tmp_path, row).splits["train"].strings())) == most
    with pytest.raises(InputError, match=f"P = {most + 1} is too large: the text holds {most} "):
        plan_on(tmp_path, text, **study, P=most + 1)


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        ({"steps": 10}, (40, 10, 4.0, "steps", "best")),
        ({"steps": 2}, (32, 2, 1.0, "steps", "last")),
        ({"steps": 10, "P": "fresh"}, (40, 3, 1.0, "data", "last")),
    ],
)
def test_passes_over_a_text_and_what_stops_them(tmp_path, study, expected):
    study = LSTM | study | {"unit": "word", "max_length": 20, "batch": 16}
    row = runs_on(tmp_path, random_words(1000, 10), **study).iloc[0]
    assert tuple(row[["P", "steps_taken", "passes", "stopped_by", "select"]]) == expected


def test_an_ngram_counts_the_examples_that_the_networks_read(tmp_path):
    (tmp_path / "t.txt").write_text(random_words(2000, 10))
    config = """
    models: {brief: {kind: lstm, width: 4, steps: 2, batch: 8}}
    studies: {a: {source: t.txt, task: next_token, model: [brief, ngram], makes: runs}}
    """
    units = plan_of(tmp_path, config).units.values()
    assert [unit.settings["data"]["P"] for unit in units if unit.stage == "data"] == [16]


@pytest.mark.parametrize("study", [{}, {"unit": "word"}, {"task": "last_token"}])
def test_a_small_file_works_with_the_default_settings(tmp_path, study):
    row = runs_on(tmp_path, fallback_text()[:1200], **study).iloc[0]
    assert math.isfinite(row["test_loss"])
    assert row["P"] == len(data_of(tmp_path, row).splits["train"])


def test_uniform_words_score_the_logarithm_of_their_number(tmp_path):
    text = random_words(300_000, 20_000)
    row = runs_on(tmp_path, text, unit="word", order=1, held_out=20).iloc[0]
    assert row["test_loss"] == pytest.approx(math.log(20_000), abs=0.06)
    assert row["validation_loss"] == pytest.approx(math.log(20_000), abs=0.06)
    assert row["test_accuracy"] < 0.001
    assert row["unknown_share"] == pytest.approx(0.8, abs=0.03)


def test_the_training_log_charges_unknown_words_too(tmp_path):
    study = LSTM | {"unit": "word", "max_vocabulary": 2, "steps": 1, "makes": "training"}
    log = compute(plan_on(tmp_path, random_words(4000, 500), **study))["log"].iloc[0]
    assert log["train_loss"] > math.log(490) < log["validation_loss"]
    assert log["validation_accuracy"] < 0.02


def test_the_vocabulary_comes_from_the_training_text_alone(tmp_path):
    (path := tmp_path / "t.txt").write_text("a a b b once <unk> <unk> late late late a")
    words = read_words(Corpus(path), 7, 10)
    assert words.vocabulary == ["<unk>", "a", "b"]
    assert words.tokens.tolist() == [1, 1, 2, 2, 0, 0, 0, 0, 0, 0, 1]
    assert words.unknown_words == len({"once", "<unk>", "late"})


def test_a_literal_unk_is_never_a_correct_prediction(tmp_path):
    text = " ".join(Random(100).choices(["<unk>", "a"], [9, 1], k=2000))
    row = runs_on(tmp_path, text, unit="word", repeats="keep").iloc[0]
    assert row["unknown_share"] > 0.8 > 0.2 > row["test_accuracy"]


@pytest.mark.parametrize("study", [{}, {"unit": "word"}, {"task": "last_token", "P": "all"}])
def test_ten_shuffled_copies_give_the_loss_of_one(tmp_path, study):
    random, vocabulary = Random(100), random_words(40, 10_000).split()
    lines = [" ".join(random.choices(vocabulary, k=8)) + "\n" for _ in range(120)]
    copies = "".join(random.sample(lines * 10, 1200))
    study = study | {"held_out": 300, "t": 6} if "task" in study else study
    one = runs_on(tmp_path, "".join(lines), **study)["test_loss"][0]
    assert runs_on(tmp_path, copies, **study)["test_loss"][0] == pytest.approx(one, rel=0.1)
    if "task" not in study:
        leaked = runs_on(tmp_path, copies, **study, repeats="keep", order=12)
        assert leaked["test_loss"][0] < 0.7 * one


def test_short_windows_that_recur_are_kept_and_counted(tmp_path):
    row = runs_on(tmp_path, fallback_text()[:9000], task="last_token", t=2, held_out=200).iloc[0]
    train, _, test = (
        list(zip(split.strings(), split.labels, strict=True))
        for split in data_of(tmp_path, row).splits.values()
    )
    assert len(test) == 200
    assert 0.5 < row["seen_in_training"] == sum(map(set(train).__contains__, test)) / 200


def test_a_text_that_only_repeats_itself_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(InputError, match=r"once its repeated sentences .* set repeats: keep"):
        plan_on(tmp_path, "The cat sat on the mat again.\n" * 500, task="last_token")
