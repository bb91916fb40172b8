"""The path of a new user, from a file to a report and its tables."""

import json
import re

import jsonschema
import pandas as pd
import pytest
import yaml
from factory import TOP, compute, plan_of, publish

import syntaxlab
from syntaxlab.config.document import read_document
from syntaxlab.measures.registry import MEASURES
from syntaxlab.models.specs import MODELS
from syntaxlab.plan.build import build_plan
from syntaxlab.schedule.freeze import freeze, plan_folder
from syntaxlab.schedule.packs import schedule

PLOTS = '''
import matplotlib.pyplot as plt

def losses(language_model, colour="red"):
    """My <own> caption."""
    _, ax = plt.subplots()
    ax.bar(language_model["model"], language_model["kl"], color=colour)
    return ax
'''
STUDY = """
figures: {losses: {kind: "plots.py:losses", colour: green}}
measures:
  {probes: {strings: 20}, minimal_pairs: {members: 200}, language_model: {own_samples: 5}}
studies:
  mine: {source: dyck2, task: next_token, model: [transformer, ngram], P: 200, steps: 9,
         max_length: 10, held_out: 60}
"""


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("own")).joinpath("plots.py").write_text(PLOTS)
    plan = plan_of(folder, STUDY)
    publish(plan, "report")
    return plan


def test_the_report_leads_with_the_study_and_has_no_claims(plan):
    page = (plan.root / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'<h2 id="(\w+)', page)[:2] == ["results", "figures"]
    assert 'id="claims"' not in page
    assert re.findall(r'<figure id="(.*?)"', page)[:2] == ["losses", "mine/language_model"]
    assert "My &lt;own&gt; caption." in page and "Nothing to show" not in page
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))
    assert f"syntaxlab run {plan.root}/figures/losses.png" in page


def test_export(plan, command, tmp_path):
    arguments = "export", "language_model", "--results", plan.root
    assert command(*arguments, "-o", tmp_path / "t.csv")[0] == 0
    assert pd.read_csv(tmp_path / "t.csv")["kl"].tolist() == pytest.approx(
        syntaxlab.load_table("language_model", plan.root)["kl"].tolist()
    )
    assert command(*arguments, "--format=markdown", "--columns=model")[1].endswith("| ngram |\n")
    assert "Did you mean 'model'" in command(*arguments, "--columns=modle")[2]


def test_a_partial_report_shows_what_is_done_and_writes_nothing_else(tmp_path, command):
    study = {"source": "majority", "model": ["rnn", "lstm"], "steps": 2, "held_out": 8}
    compute(plan_of(tmp_path, **study | {"model": "rnn"}, makes=["comparison"]))
    plan = plan_of(tmp_path, **study, makes=["comparison"])
    freeze(plan, jobs := schedule(plan), plan_folder(plan, jobs))
    before = {path: path.stat().st_mtime_ns for path in plan.root.rglob("*.*")}
    assert command("report", "--results", plan.root)[0] == 0
    page = (path := plan.root / "report.partial.html").read_text(encoding="utf-8")
    assert "1 of 2 runs is still to come" in page and "1 of 2 runs are not done" in page
    assert "1 trained, 1 pending" in page and 'id="failures"' not in page
    assert {p: p.stat().st_mtime_ns for p in plan.root.rglob("*.*") if p != path} == before


def test_sweep_gives_the_tables_of_a_dict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = {"source": "dyck1", "model": "ngram", "task": "next_token", "P": 50, "makes": "runs"}
    tables = syntaxlab.sweep({"seeds": range(2), "studies": {"mine": study}}, quiet=True)
    assert tables["runs"][["study", "seed"]].values.tolist() == [["mine", 0], ["mine", 1]]
    with pytest.raises(syntaxlab.InputError, match=r"^the config: studies\.mine\.modle"):
        syntaxlab.sweep({"studies": {"mine": study | {"modle": "lstm"}}})


@pytest.mark.parametrize("name", ["main.cfg", "my: data.csv", "text.txt", "marked_copy"])
def test_a_starter_config_plans_and_is_never_overwritten(tmp_path, monkeypatch, command, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "main.cfg").write_text("S -> 'a' S 'b' |")
    (tmp_path / "my: data.csv").write_text("".join(f"{n:b},{n % 2}\n" for n in range(40)))
    (tmp_path / "text.txt").write_text("Some words. " * 100)
    assert command("init", name)[0] == 0
    (config,) = tmp_path.glob("*.yaml")
    (study,) = build_plan(read_document([TOP / "config.yaml", config])).outputs.values()
    assert len(study["summary"]) == 3
    assert "exists" in command("init", name)[2]


def test_list_and_version(command):
    listed = command("list")[1]
    names = {*MODELS, *MEASURES, "next_token", "majority"}
    assert names <= set(re.findall(r"^  (\w+)", listed, re.M))
    assert re.fullmatch(r"syntaxlab \d+\.\d+\.\d+\n", command("--version")[1])


def test_the_schema_is_shipped_and_takes_our_configs_and_no_typo(command):
    schema = json.loads(command("schema")[1])
    shipped = json.loads((TOP / "config.schema.json").read_text(encoding="utf-8"))
    assert set(shipped["definitions"]["run"]["properties"]) == set(
        schema["definitions"]["run"]["properties"]
    ), "run: syntaxlab schema > config.schema.json"
    for each in schema, shipped:
        validator = jsonschema.Draft7Validator(each)
        for path in TOP / "config.yaml", *TOP.glob("workflow/presets/*.yaml"):
            validator.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
        for wrong in {"seed": 0}, {"studies": {"a": {"optimizer": "adamw"}}}:
            assert not validator.is_valid(wrong)


@pytest.mark.parametrize(
    "source", ["a_star", "parity", "already_cnf.cfg", "unit_loops.cfg", "nullable_start.cfg", "rhm"]
)
@pytest.mark.parametrize("task", ["membership", "next_token"])
def test_the_default_measures_give_rows_on_odd_languages(tmp_path, source, task):
    """In two of them, every illegal string has an illegal trigram, so there is no minimal pair."""
    no_pairs = {"minimal_pairs"} if source in ("a_star", "already_cnf.cfg") else set()
    few = {"strings": 6}
    measures = {"probes": few, "whole_test": few, "minimal_pairs": {"members": 20}}
    measures |= {"language_model": {"own_samples": 4, "longer": 2}}
    names = ["probes", "minimal_pairs"]
    if task == "next_token":
        names.append("language_model")
    elif source != "rhm":
        names.append("whole_test")
    makes = ["comparison" if name == "whole_test" else name for name in names]
    source = str(TOP / "tests/fixtures/grammars" / source) if "." in source else source
    study = {"source": source, "task": task, "model": "rnn", "steps": 1, "held_out": 8}
    results = compute(plan_of(tmp_path, **study, makes=makes, measures=measures))
    assert {entry["measure"] for entry in results.skipped()} == no_pairs
    assert {name for name in names if results.get(name).empty} == no_pairs
