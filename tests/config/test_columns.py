"""Each column has one meaning, which the manual and the report share.

tests/workflow/test_smoke.py checks the meanings against the real columns of every table.
"""

from factory import TOP, plan_of

from syntaxlab.config import tables_manual
from syntaxlab.config.artifacts import TABLES
from syntaxlab.config.columns import FAMILIES, GUIDES
from syntaxlab.measures.recognition.specs import AtLength
from syntaxlab.spec.recipe import Recipe


def guides_of(plan):
    return plan.publications["report"].settings["contents"]["guides"]


def test_the_manual_is_current():
    page = (TOP / "docs/tables.md").read_text(encoding="utf-8")
    remedy = "run: python -m syntaxlab.config.tables_manual docs/tables.md"
    assert page == tables_manual.refreshed(page), remedy


def test_every_table_has_one_guide():
    names = [name for guides in FAMILIES.values() for name in guides]
    assert sorted(names) == sorted({*TABLES, "claims", "findings", "fits"})
    assert all(set(guide.keys) <= set(guide.columns) for guide in GUIDES.values())


def test_a_name_means_different_things_in_different_tables(tmp_path):
    """`steps` and `negatives` are settings of training, and also belong to two measures."""
    study = {"source": "dyck1", "model": "nca", "steps": [1, 2], "negatives": ["hard", "near"]}
    guides = guides_of(plan_of(tmp_path, **study, makes=["length", "verdict_steps"]))
    of_training = Recipe.model_fields["steps"].description
    assert guides["length"]["columns"]["steps"] == of_training
    assert guides["verdict_steps"]["columns"]["run_steps"] == of_training
    assert "iteration" in guides["verdict_steps"]["columns"]["steps"]
    assert guides["length"]["columns"]["shape"] == AtLength.model_fields["shape"].description
    assert (
        guides["length"]["columns"]["negatives"]
        and guides["length"]["columns"]["measure_negatives"]
    )


def test_a_setting_is_described_for_the_task_that_the_study_has(tmp_path):
    study = {"source": "dyck1", "model": "lstm", "makes": "runs"}
    for task, is_named in ("membership", False), ("next_token", True):
        meaning = guides_of(plan_of(tmp_path, **study, task=task))["runs"]["columns"]["max_length"]
        assert ("next_token" in meaning) == is_named
        assert "corpus" not in meaning


def test_a_users_measure_takes_no_built_in_meaning(tmp_path):
    (tmp_path / "own.py").write_text("def count(run, size=1):\n    return {'steps': 1, 'low': 2}\n")
    config = """
    measures: {length: {kind: "own.py:count", size: [1, 2]}}
    studies: {mine: {source: dyck1, model: lstm, makes: length}}"""
    columns = guides_of(plan_of(tmp_path, config))["length"]["columns"]
    assert columns["size"] == "An argument of your measure `length`."
    assert columns.keys().isdisjoint({"steps", "low"})
