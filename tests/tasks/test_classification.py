"""Scores of a recogniser cover every string, and say how many of them training had shown."""

import math

import numpy as np
import pytest
import torch
from factory import TINY, compute, plan_of

from syntaxlab.errors import InputError
from syntaxlab.models.encoder import Encoder
from syntaxlab.tasks.classification import Classification, predict
from syntaxlab.tasks.examples import Dataset, Examples


class AcceptsShortStrings(torch.nn.Module):
    """It accepts strings of one or two tokens, gives NaN on three, and takes no more."""

    max_length = 3

    def forward(self, tokens, lengths):
        assert lengths.max() <= self.max_length
        return torch.where(lengths < 3, 1.0, math.nan)


def objective_on(strings, labels):
    train, test = Examples.from_strings([[0]], [0]), Examples.from_strings(strings, labels)
    return Classification(Dataset({"train": train, "validation": test, "test": test}, "ab", 1))


def test_a_string_with_no_verdict_is_wrong_and_leaves_the_loss_missing():
    objective = objective_on([[0], [1], [0, 1], [1] * 3, [1] * 9], [1, 1, 0, 0, 0])
    summary = objective.test_summary(AcceptsShortStrings())
    assert (summary["test_accuracy"], summary["test_no_verdict"]) == (2 / 5, 2)
    assert (summary["seen_in_training"], summary["unseen_accuracy"]) == (1 / 5, 1 / 4)
    assert math.isnan(summary["test_loss"])


def test_validation_strings_that_are_too_long_are_refused():
    with pytest.raises(InputError, match="at most 3 tokens, and a validation string has 9"):
        objective_on([[1] * 9], [0]).check(AcceptsShortStrings())


def write_strings(folder, test_length):
    rows = [f"{n:05b},{n % 2},{'train' if n < 20 else 'validation'}" for n in range(26)]
    rows += ["00001,1,test", *(f"{n:0{test_length}b},{n % 2},test" for n in range(3))]
    (folder / "s.csv").write_text("\n".join(["string,label,split", *rows]))
    return {"source": "s.csv", "width": 4, "steps": 9, "batch": 8, "makes": "runs"}


def test_a_files_long_test_strings_count_and_fresh_rows_run_out(tmp_path):
    study = write_strings(tmp_path, 20) | {"model": "transformer", "P": "fresh"}
    row = compute(plan_of(tmp_path, **study, position_encoding="learned", positions=8)).runs.iloc[0]
    assert (row["test_examples"], row["test_no_verdict"], row["seen_in_training"]) == (4, 3, 0.25)
    assert row["test_accuracy"] <= 0.25 and row["unseen_accuracy"] == 0
    assert tuple(row[["P", "steps_taken", "passes", "stopped_by"]]) == (20, 3, 1, "data")


def test_the_estimate_of_a_run_includes_its_long_test_strings(tmp_path):
    def cost(length):
        units = plan_of(tmp_path, **write_strings(tmp_path, length), model="nca").units
        return next(unit.cost for unit in units.values() if unit.stage == "train")

    assert cost(1000).seconds > 60 + cost(5).seconds
    assert cost(1000).megabytes > 100 + cost(5).megabytes


def test_a_small_language_is_reported_as_seen_in_training(tmp_path):
    study = TINY | {"source": "anbn", "model": "lstm", "task": "next_token", "max_length": 4}
    assert compute(plan_of(tmp_path, **study)).runs["seen_in_training"][0] == 1


@pytest.mark.parametrize("context", [1, 2, 6])
def test_skipping_repeated_strings_changes_neither_logits_nor_gradients(context):
    torch.manual_seed(100)
    strings, labels = torch.randint(3, (50, context)), torch.randint(3, (50,))
    examples = Examples.from_strings(strings.tolist(), labels.tolist())
    objective = Classification(Dataset({"train": examples}, "abc", 3))
    model, batch_sizes = Encoder(3, 3, context, True, 16, 2, 4, 2, 1), []
    plain = model(strings, None)
    plain_loss = torch.nn.functional.cross_entropy(plain, labels, reduction="sum")
    model.register_forward_pre_hook(lambda _, inputs: batch_sizes.append(len(inputs[0])))

    loss, count = objective.loss(model, np.arange(50), torch.device("cpu"))
    ours, theirs = (torch.autograd.grad(x, list(model.parameters())) for x in (loss, plain_loss))
    torch.testing.assert_close((loss, count, ours), (plain_loss, 50, theirs), rtol=1e-4, atol=1e-5)
    torch.testing.assert_close(predict(model, examples, 3, 3), plain)
    assert batch_sizes == [len(strings.unique(dim=0))] * 2
