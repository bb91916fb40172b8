"""The generated reference says what planning really does."""

import re

import pytest
import yaml
from factory import plan_of

from syntaxlab.config.manual import tables
from syntaxlab.tasks.registry import TASKS


def listed_defaults(task, model):
    """The training settings that a reader finds in the manual for this task and model."""
    keys, changes = tables()["training"]
    values = {key.strip("`"): yaml.safe_load(default) for key, default, _ in keys[1:]}
    assert values.pop("weight_seed") == "(the run's seed)"
    (cell,) = {row[2] for row in changes if f"`{task}`" in row[0] and f"`{model}`" in row[1]}
    return values | {k: yaml.safe_load(v) for k, v in re.findall(r"`(\w+)` ([^,]+)", cell)}


@pytest.mark.parametrize(
    ("task", "models"),
    [
        ("next_token", ["lstm", "gru", "rnn", "stack_rnn", "transformer"]),
        ("last_token", ["lstm", "transformer", "cnn", "attention", "encoder"]),
        ("root", ["lstm", "mlp"]),
    ],
)
def test_the_listed_training_defaults_are_those_of_a_plan(tmp_path, task, models):
    plan = plan_of(tmp_path, source="rhm", task=task, model=models, makes="runs")
    for model, output in zip(models, plan.outputs["mine"]["summary"], strict=True):
        listed = {k: v for k, v in listed_defaults(task, model).items() if v != "auto"}
        assert "lr" in listed
        assert listed == {key: output.unit.settings["recipe"][key] for key in listed}


@pytest.mark.parametrize("task", TASKS)
def test_each_setting_of_a_task_has_one_description_of_its_own(task):
    others = {each.name for each in TASKS} - {task.name}
    _, meanings = tables()["tasks"]
    for name in task.settings():
        description = task.model_fields[name].description
        rows = [row for row in meanings if row[::2] == [f"`{name}`", description]]
        assert description and [f"`{task.name}`" in row[1] for row in rows] == [True]
        assert not any(f"`{other}`" in description for other in others), name
