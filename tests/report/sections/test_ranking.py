"""The main result marks the best row among those that can be compared, and claims no more."""

import numpy as np
import pandas as pd
import pytest

from syntaxlab.report.results import Results
from syntaxlab.report.sections.contests import Contest, Row
from syntaxlab.report.sections.ranking import main_results
from syntaxlab.store.parquet import write_table
from syntaxlab.store.schema import from_rows
from syntaxlab.store.summary import SUMMARY

CLEAR = "larger than the spread over seeds"
CONTENTS = {"guides": {}, "data_settings": ["data"]}


def results_of(folder, *conditions, task="root"):
    """Return one study. A condition is a model, its score for each seed, and what else differs.

    A score of None stands for a run that failed.
    """
    outputs = []
    for number, (model, scores, *rest) in enumerate(conditions):
        more = {"source": "rhm", "P": 64, "data": "a"} | dict(*rest)
        for seed, score in enumerate(scores):
            run = f"runs/{number}-{seed}"
            row = {"status": "trained", "test_set": f"{more['data']}{seed}", "test_loss": score}
            if score is not None:
                table = from_rows([row | {"test_accuracy": score}], SUMMARY)
                write_table(folder / run / "summary.parquet", table, {})
            where = {"study": "mine", "source": more["source"], "model": model, "P": more["P"]}
            traits = {"builtin_source": None, "builtin_model": None}
            given = more.get("given", {"P": more["P"]})
            settings = {"task": task, "data": more["data"], "given": given, **traits}
            outputs.append((f"{run}/summary.parquet", where | {"seed": seed, "run": run}, settings))
    return Results(folder, {"mine/summary": outputs}, {})


def main_result(folder, *conditions, **options):
    results = results_of(folder, *conditions, **options)
    (result,) = main_results(results, "mine", {}, CONTENTS)
    return result.sentence, [row.label for each in result.contests for row in each.best]


@pytest.mark.parametrize(
    ("task", "best", "start"),
    [
        ("root", "b", "The highest test accuracy is 0.910 (b), and the next is 0.510 (a)."),
        ("membership", "b", "The highest test accuracy is 0.910 (b)"),
        ("transduction", "b", "The highest exact match is 0.910 (b)"),
        ("last_token", "a", "The lowest test loss is 0.510 (a), and the next is 0.910 (b)."),
        ("next_token", "a", "The lowest test loss is 0.510 (a)"),
    ],
)
def test_each_task_has_its_score_and_its_direction(tmp_path, task, best, start):
    models = ("a", [0.5, 0.51, 0.52]), ("b", [0.9, 0.91, 0.92])
    sentence, marked = main_result(tmp_path, *models, task=task)
    assert sentence.startswith(start) and CLEAR in sentence and marked == [best]


@pytest.mark.parametrize(
    ("first", "second", "caveat"),
    [
        ([0.5, 0.7, 0.9], [0.55, 0.75, 0.95], "lies within the spread over seeds"),
        ([0.5, 0.6], [0.8, 0.9], "2 seeds are too few"),
        ([0.5], [0.9], "One seed cannot show"),
        ([0.5, None, None], [0.9, 0.91, 0.92], "One seed cannot show"),
        ([0.5] * 3, [0.6] * 3, "Neither varies over seeds"),
        ([0.4, 0.6] * 20, [0.48, 0.68] * 20, "may be chance"),  # significant, but under one SD
    ],
)
def test_a_gap_that_the_seeds_do_not_show_is_not_claimed(tmp_path, first, second, caveat):
    sentence, marked = main_result(tmp_path, ("a", first), ("b", second))
    assert caveat in sentence and CLEAR not in sentence and marked == ["b"]
    assert ("Some runs have no score" in sentence) == (None in first)


@pytest.mark.parametrize(("models", "seeds"), [(2, 2), (2, 3), (5, 3), (2, 10)])
def test_models_that_do_not_differ_seldom_get_a_clear_lead(models, seeds):
    def is_clear(scores):
        rows = [Row("", "", each, seeds) for each in scores]
        return Contest(sorted(rows, key=lambda row: row.values.mean())).has_clear_lead

    trials = np.random.default_rng(100).normal(size=(500, models, seeds))
    assert np.mean(list(map(is_clear, trials))) < 0.02


@pytest.mark.parametrize("other", [{"source": "dyck1"}, {"P": 128}, {"data": "b"}])
def test_rows_with_other_data_are_not_compared(tmp_path, other):
    sentence, marked = main_result(tmp_path, ("a", [0.5, 0.6]), ("b", [0.9, 0.91], other))
    assert marked == [] and "none is marked as the best" in sentence


def test_models_that_read_fresh_examples_for_different_times_are_compared(tmp_path):
    models = ("a", [0.5], {"given": {}}), ("b", [0.9], {"given": {}, "P": 128})
    assert main_result(tmp_path, *models)[1] == ["b"]


def test_each_group_has_its_own_best(tmp_path):
    sentence, marked = main_result(
        tmp_path,
        *[("a", [0.1, 0.11]), ("b", [0.3, 0.2])],
        *[("a", [0.5, 0.501], {"P": 128}), ("b", [0.9, 0.901], {"P": 128})],
        *[("a", [0.99, 0.98], {"P": 256}), ("b", [0.9, 0.91], {"P": 256})],
    )
    assert [label[0] for label in marked] == ["b", "b", "a"]
    assert f"In 2 of 3 comparisons, the best is b. In 1 of them, its lead is {CLEAR}." in sentence


def test_ties_near_misses_and_failures(tmp_path):
    sentence, marked = main_result(tmp_path / "tie", ("a", [1.0]), ("b", [1.0]), ("c", [0.5]))
    assert sentence.endswith("1.000, which 2 rows share.") and marked == ["a", "b"]
    sentence, _ = main_result(tmp_path / "near", ("a", [1.0]), ("b", [0.9998]))
    assert "1.0000 (a), and the next is 0.9998 (b)" in sentence
    sentence, marked = main_result(tmp_path / "failed", ("a", [None]), ("b", [0.5]))
    assert sentence.startswith("The test accuracy is 0.500 (b)") and marked == []


def test_named_tests_lead_with_final_weights_and_whole_patterns(tmp_path):
    results = results_of(tmp_path, ("a", [0.5]), ("b", [0.6]), task="next_token")
    files = [{"study": "mine", "collection": "blimp", "test": name} for name in "xy"]
    results.outputs["tests"] = [
        results.outputs["summary"][0]._replace(coordinates=w) for w in files
    ]
    rows = [
        ("runs/0-0", "x", None, 0.6), ("runs/0-0", "y", None, 0.8), ("runs/0-0", "x", 0, 0.1),
        ("runs/1-0", "x", None, 0.9),  # this run's test y is still to come
    ]  # fmt: skip
    table = pd.DataFrame(rows, columns=["run", "test", "at", "accuracy"])
    table = results.runs[["study", "source", "model", "P", "seed", "run"]].merge(table)
    tables = {"tests": table.assign(collection="blimp", metric="accuracy")}
    guides = {"tests": {"is_users": False, "coordinates": ["collection", "test", "at"]}}
    of_tests, of_task = main_results(results, "mine", tables, CONTENTS | {"guides": guides})
    assert of_tests.sentence.startswith("The accuracy is 0.700 (a, mean of the 2 tests in blimp)")
    assert of_task.sentence.startswith("The lowest test loss is 0.500 (a)")
