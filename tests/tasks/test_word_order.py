"""Counterfactual word orders of corpora, sentences and grammars."""

import math
from collections import Counter
from random import Random

import pytest
from factory import compute, plan_of

from syntaxlab.errors import InputError
from syntaxlab.sources.word_order import reordered
from syntaxlab.tasks.next_token.from_language import exact_sampler
from syntaxlab.training.run import Run

ORDERS = ["normal", "reversed", "shuffled", "shuffled_within_3"]
COUNTING = {"task": "next_token", "model": "ngram", "word_order": ORDERS, "seeds": [100]}
WORDS = ["owls", "mice", "see", "hunt", "at", "night", "the", "old"]
LINES = [Random(n).choices(WORDS, k=4 + n % 5) for n in range(63)]


def runs_by_order(folder, makes="runs", **study):
    results = compute(plan_of(folder, **COUNTING, makes=makes, **study))
    runs = {row.word_order: Run(results.root / row.run) for row in results.runs.itertuples()}
    return runs, results


def strings(run, split):
    return list(map(run.words, run.data.splits[split].strings()))


@pytest.fixture
def text(tmp_path):
    (path := tmp_path / "owls.txt").write_text("".join(" ".join(line) + "\n" for line in LINES))
    return str(path)


@pytest.mark.parametrize("length", range(2, 9))
def test_a_shuffle_moves_some_word_and_a_local_one_keeps_to_its_windows(length):
    places = tuple(range(length))
    for order in ORDERS[1:]:
        assert reordered(places, order) != places == tuple(sorted(reordered(places, order)))
    assert [k // 3 for k in reordered(places, "shuffled_within_3")] == [k // 3 for k in places]


def test_sentences_keep_their_splits_and_vocabulary(tmp_path, text):
    runs, _ = runs_by_order(tmp_path, source=text, read_as="sentences")
    for order, run in runs.items():
        assert run.vocabulary == runs["normal"].vocabulary
        for split in run.data.splits:
            due = [reordered(sentence, order) for sentence in strings(runs["normal"], split)]
            assert strings(run, split) == due


@pytest.mark.parametrize("unit", ["word", "character"])
def test_a_corpus_is_reordered_by_sentence_within_each_split(tmp_path, text, unit):
    runs, _ = runs_by_order(tmp_path, source=text, unit=unit, max_length=1, repeats="keep", P="all")
    for run in runs.values():
        for split in run.data.splits:
            assert Counter(strings(run, split)) == Counter(strings(runs["normal"], split))
    tested = [token for (token,) in strings(runs["reversed"], "test")]
    due = [line[::-1] for line in LINES[-3:]]
    if unit == "word":
        assert " ".join(tested).endswith(" ".join(map(" ".join, due)))
    else:
        assert "".join(tested).endswith("\n".join(map(" ".join, due)) + "\n")


def test_only_a_reversed_grammar_keeps_its_truth(tmp_path):
    (path := tmp_path / "g.cfg").write_text("S -> 'a' S 'b' 'c' | 'a' 'd' | 'd' S | 'b' 'c' 'd'")
    study = {"P": 50, "held_out": 20, "max_length": 9, "without_rules": "S -> 'd' S"}
    measures = {"language_model": {"own_samples": 5, "longer": 2}}
    runs, results = runs_by_order(
        tmp_path, "language_model", source=str(path), measures=measures, **study
    )
    rows = results["language_model"].query("by == 'all'").set_index("word_order")
    for column in "kl", "grammatical":
        assert set(rows[column].dropna().index) == {"normal", "reversed"}

    def log_probability(run, string):
        logs = exact_sampler(run.task).truth(string)
        return logs[range(len(logs)), [*string, -1]].sum()

    forward, backward = (runs[order].data.splits["test"].strings() for order in ORDERS[:2])
    assert [string[::-1] for string in forward] == backward
    for string in set(forward):
        due = log_probability(runs["normal"], string)
        assert math.isclose(log_probability(runs["reversed"], string[::-1]), due)


def test_measures_that_need_the_grammar_skip_reordered_runs(tmp_path):
    plan = plan_of(tmp_path, source="dyck2", P=50, makes="minimal_pairs", **COUNTING)
    measured = plan.outputs["mine"]["minimal_pairs"]
    assert [each.coordinates["word_order"] for each in measured] == ["normal"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"source": "dyck2", "task": "membership", "model": "lstm"}, "word_order"),
        ({"source": "dyck2", "word_order": "shuffled_within_1"}, "N is at least 2"),
        ({"source": "unspaced.txt"}, "no spaces between words"),
    ],
)
def test_an_order_with_no_meaning_is_refused(tmp_path, settings, cause):
    (tmp_path / "unspaced.txt").write_text("\n".join(map("".join, LINES)))
    with pytest.raises(InputError, match=cause):
        plan_of(tmp_path, **COUNTING | settings)
