"""A study's `tests`, from the config to the tables and the report."""

import json
import math

import pytest
from factory import compute, plan_of

from syntaxlab.errors import InputError
from syntaxlab.measures.test_sets import figure, tables

MODELS = """
import torch

class Uniform(torch.nn.Module):
    def __init__(self, outputs):
        super().__init__()
        self.outputs, self.unused = outputs, torch.nn.Parameter(torch.zeros(1))

    def forward(self, tokens, lengths):
        return torch.zeros(len(tokens), self.outputs) + 0 * self.unused

    def position_logits(self, tokens):
        return torch.zeros(len(tokens), tokens.shape[1] + 1, self.outputs) + 0 * self.unused

class Exact(Uniform):
    def position_logits(self, tokens):
        a, b = (torch.nn.functional.pad((tokens == k).cumsum(1), (1, 0)) for k in (0, 1))
        opening, closing = (a > 0) & (b == 0), (b > 0) & (b < a)
        chances = [(a == 0) + 0.25 * opening, 0.75 * opening + closing, (b > 0) & (b >= a)]
        return (torch.stack(chances, 2) + 1e-20).log() + 0 * self.unused
"""
REGIONS = [
    {"condition_name": name, "regions": [{"region_number": 1, "content": text}]}
    for name, text in (("good", "a b"), ("bad", "b a"))
]
FILES = {
    "models.py": MODELS,
    "ab.pcfg": "%tokens 'a' 'b'\nS -> 'a' S 'b' [0.25] | 'a' 'b' [0.75]",
    "lines.txt": "a b\n\na a a a a a a a a b b b b b b b b b\n",
    "pairs.csv": "good,bad,phenomenon\na b,b a,order\na a b b,a b a b,order\na b,a b,same\n",
    "labels.csv": "string,label\na b,1\nb a,0\na a b,0\n",
    "suite.json": json.dumps(
        {"predictions": ["(1;%good%) < (1;%bad%)"], "items": [{"conditions": REGIONS}]}
    ),
    "words.txt": "a zebra b yak\n",
    "train.txt": "".join(f"The cat does n't see dog number{k} .\n" for k in range(20)),
    "raw.jsonl": '{"sentence_good": "The cat doesn\'t see.", "sentence_bad": "The ox see."}',
}
STUDY = {
    "source": "ab.pcfg",
    "task": "next_token",
    "model": "models.py:Uniform",
    "seeds": 100,
    "steps": 2,
    "batch": 4,
    "held_out": 10,
    "makes": ["runs"],
}
EVERY_KIND = {
    "deep": {"depth": "2..3"},
    "own": {},
    "lines": "lines.txt",
    "pairs": "pairs.csv",
    "suite": "suite.json",
}


@pytest.fixture
def plan(tmp_path):
    """Return a function that plans `STUDY` with some changes. A None removes a setting."""
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return lambda **changes: plan_of(
        tmp_path, **{name: value for name, value in (STUDY | changes).items() if value is not None}
    )


def scores(plan):
    return tables.tests(compute(plan)).set_index("test")


def test_a_uniform_models_loss_is_the_log_of_its_outputs_on_every_test(plan):
    table = scores(plan(tests=EVERY_KIND))
    assert list(table["loss"]) == pytest.approx([math.log(3)] * 6)
    assert list(table["perplexity"]) == pytest.approx([3] * 6)
    assert table.loc[["pairs", "suite"], ["accuracy", "ties"]].values.tolist() == [[0, 3], [0, 1]]
    assert table.loc["lines", ["examples", "seen_in_training"]].tolist() == [2, 0.5]


def test_the_oracle_has_no_kl_at_any_depth_and_a_uniform_model_has_the_closed_form(plan):
    study = plan(tests=EVERY_KIND, model=["models.py:Exact", "models.py:Uniform"], max_depth=1)
    results = compute(study)
    exact, uniform = (
        rows.set_index("test") for _, rows in tables.tests(results).groupby("model", sort=True)
    )
    assert list(exact.loc[["deep", "own"], "kl"]) == pytest.approx([0] * 3, abs=1e-6)
    assert list(exact.loc["deep", "loss"]) == pytest.approx(list(exact.loc["deep", "oracle_loss"]))
    assert list(exact.loc[["pairs", "suite"], "accuracy"]) == pytest.approx([2 / 3, 1])
    items = tables.items(results).query("test == 'deep'")
    entropy = -(0.25 * math.log(0.25) + 0.75 * math.log(0.75))
    for _, row in uniform.loc["deep"].iterrows():
        (text,) = set(items.loc[items["measure.depth"] == row["measure.depth"], "text"])
        n = text.count("a")  # only the n places after an `a` are uncertain
        assert row["kl"] == pytest.approx(math.log(3) - n * entropy / (2 * n + 1))
        assert row["seen_in_training"] == 0
    by_phenomenon = tables.phenomena(results).query("model == 'Exact'")
    assert dict(by_phenomenon[["phenomenon", "accuracy"]].values) == {
        "order": 1, "same": 0, "suite": 1,
    }  # fmt: skip


def test_a_recogniser_gets_accuracies(plan):
    tests = {"labels": "labels.csv", "drawn": {"max_length": 8}, "pairs": "pairs.csv"}
    table = scores(plan(task=None, tests=tests))  # a logit of 0 rejects every string
    assert list(table.loc[["labels", "drawn", "pairs"], "accuracy"]) == [2 / 3, 0.5, 0]
    assert list(table.loc[["labels", "drawn"], "loss"]) == pytest.approx([math.log(2)] * 2)


def test_unknown_words_are_counted_and_share_the_probability_of_unk(plan):
    tests = {"raw": "raw.jsonl", "words": "words.txt", "own": {}}
    table = scores(plan(source="train.txt", read_as="sentences", held_out=None, tests=tests))
    outputs = 7 + 2  # the seven common tokens, <unk> and the end
    assert table.loc["raw", "unknown_share"] == 1 / 10  # ox
    assert table.loc["raw", "loss"] == pytest.approx(math.log(outputs))
    assert table.loc["words", "loss"] == pytest.approx(math.log(outputs) + 4 / 5 * math.log(20))
    assert table.loc["own", ["examples", "unknown_share"]].tolist() == [2, 1 / 8]


def test_a_character_model_reads_characters_and_cuts_a_text_into_windows(plan, tmp_path):
    (tmp_path / "corpus.txt").write_text("ab ba\n" * 40)
    tests = ["lines.txt", "pairs.csv", "ab.pcfg"]
    results = compute(plan(source="corpus.txt", repeats="keep", max_length=8, tests=tests))
    items = dict(list(tables.items(results).groupby("test")))
    assert "".join(items["lines"]["text"]) == FILES["lines.txt"]
    assert (items["lines"]["tokens"].max(), list(items["pairs"]["tokens"])) == (8, [3, 7, 3])
    assert list(tables.tests(results)["loss"]) == pytest.approx([math.log(4)] * 3)


def test_a_run_is_tested_in_its_own_word_order(plan):
    tests = {
        "own": {},
        "lines": "lines.txt",
        "kept": {"source": "lines.txt", "word_order": "normal"},
    }
    items = tables.items(compute(plan(tests=tests, word_order=["normal", "reversed"])))
    first = items.query("item == 0").set_index(["word_order", "test"])
    assert first.loc["reversed", "text"].str[0].to_dict() == {"own": "b", "lines": "b", "kept": "a"}
    kl = items.query("test == 'own'").groupby("word_order")["kl"].mean()
    assert kl["reversed"] == pytest.approx(kl["normal"])  # the reversal only swaps a and b


def test_a_string_that_is_too_long_leaves_its_test_with_no_loss(plan):
    model = {"model": "transformer", "position_encoding": "learned", "positions": 12, "width": 8}
    table = scores(plan(**model, max_length=8, tests="lines.txt"))
    assert table.loc["lines", "no_verdict"] == 1
    assert math.isnan(table.loc["lines", "loss"])


def paths(plan, stage):
    return {path for path, unit in plan.units.items() if unit.stage == stage}


def test_a_test_retrains_nothing_and_is_measured_again_only_if_its_content_changes(plan, tmp_path):
    first = plan(tests={"p": "pairs.csv"})
    assert paths(first, "train") == paths(plan(), "train")
    (tmp_path / "moved.tsv").write_text(FILES["pairs.csv"].replace(",", "\t"))
    assert paths(plan(tests={"q": "moved.tsv"}), "measure") == paths(first, "measure")
    (tmp_path / "pairs.csv").write_text(FILES["pairs.csv"] + "a b,b b,other\n")
    assert paths(plan(tests={"p": "pairs.csv"}), "measure").isdisjoint(paths(first, "measure"))


def test_all_runs_face_the_same_strings_without_the_studys_withholding(plan):
    study = plan(tests={"own": {}}, seeds=[100, 101], max_length=[6, 8], max_depth=1)
    (data,) = {output.unit.after[1] for output in study.outputs["mine"]["tests"]}
    assert (data.settings["data"]["max_depth"], data.settings["data"]["held_out"]) == (None, 10)


def test_a_pattern_gives_a_test_for_each_file(plan, tmp_path):
    for name in "en/one", "en/two", "de/two":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.csv").write_text(FILES["pairs.csv"])
    outputs = plan(tests=["en/*.csv", "de/*.csv"]).outputs["mine"]["tests"]
    found = [(each.coordinates["collection"], each.coordinates["test"]) for each in outputs]
    assert found == [("en", "one"), ("en", "en/two"), ("de", "de/two")]


def test_the_report_opens_with_the_tests_at_every_snapshot(plan):
    settings = {"tests": EVERY_KIND, "model": "lstm", "width": 4, "snapshots": [0, 1], "steps": 3}
    first = plan(**settings, makes=None).publications["report"].settings["contents"]["figures"][0]
    assert (first["name"], first["tables"]) == ("figures/mine/tests", ["tests"])
    results = compute(plan(**settings))
    labels = {ax.get_xlabel() for ax in figure.tests(results).figure.axes}
    assert {"Depth", "Accuracy", "Loss (nats per token)", "Training step"} <= labels
    losses = tables.tests(results).query("test == 'lines'")
    assert (list(losses["at"].fillna(-1)), losses["loss"].nunique()) == ([0, 1, -1], 3)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tests": "words.txt"}, "words: a model of ab has no <unk>.*'zebra', 'yak'"),
        ({"tests": {"t": "dyck1"}}, r"tests.t: .*never seen.*'\('"),
        ({"tests": "labels.csv"}, "labelled strings test a recogniser"),
        ({"tests": "lines.txt", "task": None}, "sentences with no labels"),
        ({"tests": "suite.json", "task": None}, "a SyntaxGym suite"),
        ({"tests": "lines.txt", "task": "last_token", "model": "ngram"}, "Set task"),
        ({"tests": "lines.txt", "model": None}, "needs a model to test"),
        ({"tests": {"t": {"negatives": "paper"}}}, "has no setting negatives"),
        ({"tests": {"t": {"P": 5}}}, "Its size is held_out"),
        ({"tests": {"t": {"dept": 2}}}, "Did you mean 'depth'"),
        ({"tests": {"t": {"depth": 9, "max_length": 6}}}, "tests.t: .*max_length"),
        ({"tests": {"t": {"source": "pairs.csv", "depth": 2}}}, "used whole"),
        ({"tests": "suite.json", "word_order": "reversed"}, "regions cannot be put"),
        ({"tests": "none/*.jsonl"}, "no file matches"),
        ({"tests": "blimp"}, "syntaxlab fetch blimp"),
        ({"tests": ["pairs.csv", "pairs.csv"]}, "2 tests are called pairs"),
    ],
)
def test_an_unsuitable_test_is_refused_in_planning(plan, changes, cause):
    with pytest.raises(InputError, match=rf"c.yaml, line \d+: studies.mine.*{cause}"):
        plan(**changes)
