"""The scores and tables of the task `transduction`, on models whose answers are known."""

import pandas as pd
import pytest
from factory import compute, plan_of

from syntaxlab.errors import InputError
from syntaxlab.measures.test_sets import tables as of_tests
from syntaxlab.measures.test_sets.figure import tests as named_tests_figure
from syntaxlab.measures.transduction import figures, tables
from syntaxlab.training.run import Run

#: A user's model that follows a rule in place of learning, in either way of giving its output.
MODEL = """
import torch
from torch import nn

class Follows(nn.Module):
    def __init__(self, tokens, outputs):
        super().__init__()
        self.tokens, self.outputs, self.unused = tokens, outputs, nn.Parameter(torch.zeros(1))

    def position_logits(self, tokens):
        logits = torch.zeros(len(tokens), tokens.shape[1] + 1, self.outputs)
        blank, end = self.outputs - 2, self.outputs - 1
        for row, numbers in zip(logits, tokens.tolist()):
            if blank in numbers:
                s = [self.tokens[number] for number in numbers[: numbers.index(blank)]]
                answer = [self.tokens.index(token) for token in {rule}] + [end] + [blank] * len(row)
                row[range(len(s) + 1, len(row)), answer[: len(row) - len(s) - 1]] = 9
        return logits + self.unused
"""
STUDY = {"model": "follows.py:Follows", "steps": 0, "batch": 8, "seeds": [100]}
FILE = """input,output,split
a b,b b,train
b b a,b,train
b,a,dev
a b,a b,test
b a,b a a,test
a a b,a a,test
b b b b,a b b b,test
"""


def results_of(tmp_path, rule, **study):
    (tmp_path / "follows.py").write_text(MODEL.replace("{rule}", rule))
    (tmp_path / "p.csv").write_text(FILE)
    return compute(plan_of(tmp_path, **STUDY | study))


# The copies have 2, 2, 2 and 3 right tokens of 2, 3, 3 and 4. In blanks the end is scored too.
@pytest.mark.parametrize(
    ("mode", "copied", "commonest"), [("generate", 9 / 12, 5 / 11), ("blanks", 11 / 15, 9 / 15)]
)
def test_a_copier_scores_as_its_baseline_and_a_wrong_length_is_wrong(
    tmp_path, mode, copied, commonest
):
    results = results_of(tmp_path, "s", source="p.csv", output_mode=mode)
    (row,) = tables.by_test(results).to_dict("records")
    for prefix in "", "baseline_copy_":
        scores = [row[prefix + score] for score in tables.SCORES]
        assert scores == pytest.approx([1 / 4, copied, 3 / 4])
    scores = [row[f"baseline_commonest_{score}"] for score in tables.SCORES]
    assert scores == pytest.approx([0, commonest, 1 / 4])
    assert results.runs["test_accuracy"].tolist() == [1 / 4]
    lengths = tables.by_length(results).set_index("input_length")
    assert lengths["exact_match"].to_dict() == {2: 0.5, 3: 0, 4: 0}


def test_a_named_test_needs_no_header_and_counts_seen_inputs_and_unknown_tokens(tmp_path, command):
    (tmp_path / "more.dev").write_text("a b\ta b\nb b b\tb b\nz a\tz a\na a\ta a\n")
    results = results_of(tmp_path, "s", source="p.csv", steps=1, tests={"more": "more.dev"})
    items, (test,) = of_tests.items(results), of_tests.tests(results).to_dict("records")
    assert items["prediction"].tolist() == ["a b", "b b b", "<unk> a", "a a"]
    assert items["correct"].tolist() == [True, False, False, True]
    assert items["seen_in_training"].tolist() == [True, False, False, False]
    assert (test["accuracy"], test["exact_match"], test["unknown_share"]) == (0.5, 0.5, 2 / 17)
    table = tables.by_test(results).set_index("test")
    assert table["seen_in_training"].to_dict() == {"held_out": 1 / 4, "more": 1 / 4}
    assert table["unseen_accuracy"].to_dict() == pytest.approx({"held_out": 0, "more": 1 / 3})
    assert table.loc["more", "token_accuracy"] == test["token_accuracy"] == 7 / 9
    assert results.runs["seen_in_training"].tolist() == [1 / 4]

    (tmp_path / "inputs.txt").write_text("b a b\nq\n\n")
    folder = results.root / results.runs["run"][0]
    assert command("predict", folder, tmp_path / "inputs.txt")[1] == "b a b\nnan\nε\n"
    assert Run(folder).transduce(["a b", "a b a"], cap=2) == ["a b", None]


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"tests": {"t": "other.csv"}}, "never seen these tokens of the test: 'x'"),
        ({"tests": {"longer": {"max_length": 50}}}, "Choose another name"),
        ({"tests": {"t": {"loss_on": "all"}}}, "loss_on is a setting of training"),
        ({"tests": {"t": "other.csv"}, "source": "labelled.csv"}, "no other, is tested on pairs"),
        ({"measures": {"transduction": {"lengths": [40, 50]}}}, "must be above max_length"),
        ({"min_length": 41}, "no input has from 41 to 40 tokens"),
        ({"model": "nca"}, "nca cannot learn transduction"),
    ],
)
def test_what_cannot_be_tested_is_refused_in_planning(tmp_path, study, message):
    (tmp_path / "labelled.csv").write_text("".join(f"a {n},{n % 2}\n" for n in range(9)))
    (tmp_path / "other.csv").write_text("input,output\n0 1,x\n")
    with pytest.raises(InputError, match=message):
        plan_of(tmp_path, **{"source": "deepmind_reverse_string", "model": "rnn"} | study)


def test_a_figure_of_both_output_modes_says_that_their_token_accuracies_differ(tmp_path):
    results = results_of(tmp_path, "s", source="p.csv", output_mode=["generate", "blanks"])
    assert "may not be comparable" in figures.by_test(results).caption


def test_a_named_test_of_outputs_has_no_line_for_chance(tmp_path):
    results = results_of(tmp_path, "s", source="p.csv", tests={"again": "p.csv"})
    (legend,) = named_tests_figure(results).figure.legends
    assert "chance" not in [text.get_text() for text in legend.get_texts()]


def test_the_longer_test_is_a_mean_over_lengths_and_a_test_can_be_drawn(tmp_path):
    results = results_of(
        tmp_path,
        "(s[::-1] if len(s) < 8 else ['10'[int(t)] for t in s[::-1]])",
        source="deepmind_reverse_string",
        output_mode="blanks",
        max_length=4,
        held_out=6,
        measures={"transduction": {"lengths": [6, 30], "strings": 3}},
        tests={"long": {"min_length": 8, "max_length": 9}},
    )
    table = tables.by_test(results).set_index("test")
    assert table["token_accuracy"].to_dict() == {"held_out": 1, "longer": 0.5, "long": 0}


@pytest.mark.parametrize(("rule", "which"), [("linear", "0"), ("hierarchical", "1")])
def test_the_table_of_rules_finds_the_rule_that_a_model_follows(tmp_path, rule, which):
    places = "[k for k, word in enumerate(s) if word.startswith('do')]"
    has_clause = "(s[2:3] in (['who'], ['that']))"
    moved = f"({places} + [0, 0])[{which} * {has_clause}]"
    answer = f"(lambda s, k: [s[k], *s[:k], *s[k + 1 : -2], '?'])(s, {moved})"
    results = results_of(tmp_path, answer, source="question_formation", held_out=6)
    table = tables.rules(results).set_index("test")
    assert (table.loc["held_out", tables.RULE_SCORES] == 1).all()
    due = {name: float(name.startswith(rule)) for name in tables.RULE_SCORES}
    assert table.loc["withheld", tables.RULE_SCORES].to_dict() == due
    assert not table["other_first_token"].any()


def test_the_summary_has_the_mean_the_best_and_the_published_score_of_its_protocol(tmp_path):
    study = {"source": "deepmind_parity_check", "model": "rnn", "width": 4, "steps": 9}
    study |= {"output_mode": ["blanks", "generate"], "seeds": [100, 101], "held_out": 4}
    study |= {"lr": 0.3, "warmup": 0, "batch": 4}
    results = compute(plan_of(tmp_path, **study, measures={"transduction": {"lengths": [41]}}))
    summary = tables.summary(results).set_index(["output_mode", "test"])
    assert summary["paper_token_accuracy"].dropna().to_dict() == {("blanks", "longer"): 1.0}
    runs = tables.by_test(results).groupby(["output_mode", "test"])["token_accuracy"]
    assert set(summary["seeds"]) == {2} and (runs.max() > runs.mean()).any()
    for column, due in ("mean_token_accuracy", runs.mean()), ("best_token_accuracy", runs.max()):
        pd.testing.assert_series_equal(summary[column].sort_index(), due, check_names=False)


def test_fine_tuning_matches_outputs_by_their_spelling(tmp_path):
    (tmp_path / "p.csv").write_text(FILE)
    (tmp_path / "wider.csv").write_text(FILE + "A a,A,train\n")
    config = """
    seeds: [100]
    studies:
      first: &first {source: p.csv, model: gru, width: 4, steps: 2, makes: runs}
      second: {<<: *first, source: wider.csv, steps: 0, init_from: first}
    """
    results = compute(plan_of(tmp_path, config))
    first, second = (Run(results.root / run) for run in results.runs.sort_values("study")["run"])
    rows = [second.vocabulary.index(token) for token in first.vocabulary] + [-1]
    assert second.model.output.weight[rows].equal(first.model.output.weight)
    assert results.runs["seen_in_training"].tolist() == [1 / 4, 1 / 4]
