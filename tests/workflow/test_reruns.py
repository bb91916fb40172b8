"""What each kind of change makes the workflow do again, checked on plans."""

import shutil
from pathlib import Path

import pytest
from project import Project

from syntaxlab.config.document import read_document
from syntaxlab.plan.build import build_plan
from syntaxlab.schedule.packs import schedule
from syntaxlab.schedule.preparing import prepare

NCA, MEASURES = "src/syntaxlab/models/nca/", "src/syntaxlab/measures/"
FIGURE = "results/figures/length_generalization.png"
UNITS = {"data", "runs", "measures"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("built"))
    due = project.due()
    assert project.make() == due  # so the tests below may trust `due`
    assert len(due["runs"]) == 3
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "copy")


def test_harmless_changes_rerun_nothing(project):
    for name in "config.yaml", "g.cfg", "text.txt", f"{NCA}rule.py":
        (project.folder / name).touch()
    project.edit("config.yaml", "steps: 3\n    lr: 0.001", "lr: 1e-3\n    steps: 3")
    project.edit(f"{NCA}rule.py", "CHANNELS = 2", "CHANNELS = 2  # a comment")
    assert project.due() == {}
    assert "Nothing to be done" in project.dry_run("-n")


def test_adding_a_model_to_the_package_reruns_nothing(project):
    project.add_model("new")
    assert project.due() == {}


def test_additions_run_only_the_new_work(project):
    project.edit("config.yaml", "length: [4, 8]", "length: [4, 8, 12]")
    due = project.due()
    assert set(due) & UNITS == {"measures"}
    assert (len(due["measures"]), due["figures"]) == (2, {"length_generalization"})
    assert "variance" not in due["tables"]
    project.edit("config.yaml", "seeds: [0, 1]", "seeds: [0, 1, 2]")
    project.edit("config.yaml", "width: [4]", "width: [4, 5]")
    project.edit("config.yaml", "P: [64]", "P: [64, 65]")
    due = project.due()
    assert [len(due[kind]) for kind in ("data", "runs", "measures")] == [2, 4 + 1, 2 + 4 * (3 + 1)]


def test_a_removal_redraws_and_putting_it_back_trains_nothing(project):
    before = (project.folder / FIGURE).read_bytes()
    project.edit("config.yaml", "seeds: [0, 1]", "seeds: [0]")
    assert set(project.make()) == {"tables", "figures", "report"}
    assert set(project.table("length")["seed"]) == {0}
    assert (project.folder / FIGURE).read_bytes() != before
    project.edit("config.yaml", "seeds: [0]", "seeds: [0, 1]")
    assert set(project.make()) == {"tables", "figures", "report"}
    assert (project.folder / FIGURE).read_bytes() == before


def test_figures_alone_follow_plotting_code_or_a_deletion(project):
    (project.folder / FIGURE).unlink()
    assert project.due() == {"figures": {"length_generalization"}}
    project.append("src/syntaxlab/report/figures/style.py", "EDITED = True")
    assert project.due() == {"figures": {"length_generalization"}, "report": {"report"}}


@pytest.mark.parametrize("edited", ["code", "settings"])
def test_editing_a_measure_reruns_that_measure(project, edited):
    if edited == "code":
        project.append(f"{MEASURES}grid/variance.py", "EDITED = True")
    else:
        project.edit("config.yaml", "strings: 5", "strings: 6")
    due = project.due()
    assert set(due) == {"measures", "tables", "report"}
    assert {name.partition("/")[0] for name in due["measures"]} == {"variance"}


@pytest.mark.parametrize(
    ("edit", "runs", "data"),
    [
        ((f"{NCA}kernel/bridge.py", "1e-6", "1e-7"), ["g-nca"] * 2, False),
        (("g.cfg", "S |", "S | 'x' |"), ["g-nca"] * 2, True),
        (("text.txt", "the", "THE"), ["text-ngram"], True),
    ],
    ids=["model", "grammar", "corpus"],
)
def test_editing_an_input_reruns_the_runs_that_use_it(project, edit, runs, data):
    project.edit(*edit)
    due = project.due()
    assert ["-".join(name.split("-")[:2]) for name in due["runs"]] == runs
    assert ("data" in due) == data


def test_deleting_a_run_reruns_it_and_its_measures(project):
    shutil.rmtree(run := next(project.results.glob("runs/g-nca-*seed1-*")))
    due = project.due()
    assert due["runs"] == {run.name}
    assert ["seed1" in name for name in due["measures"]] == [True] * 3


def test_pinned_code_keeps_results_and_the_report_says_so(project):
    project.edit(f"{NCA}rule.py", "CHANNELS = 2", "CHANNELS = 1 + 1")
    assert project.make(pin_code="true") == {"report": {"report"}}
    assert "pin_code is on" in (project.results / "report.html").read_text()


def test_a_damaged_file_is_named_and_rebuilt(project, built, caplog):
    damaged = next(project.results.glob("measures/length/*/table.parquet"))
    damaged.write_bytes(b"junk")
    (project.folder / FIGURE).unlink()
    project.make()
    assert project.failed == ["figures/length_generalization"]
    assert f"{damaged.relative_to(project.folder)} is damaged. Delete it" in caplog.text
    damaged.unlink()
    assert len(project.make()["measures"]) == 1
    project.assert_same_tables(built)


def test_prune_deletes_only_when_told_and_only_what_is_not_needed(project, command):
    shutil.rmtree(project.folder / "workflow/presets")
    project.edit("config.yaml", "seeds: [0, 1]", "seeds: [0]")
    project.make()
    (own := project.results / "runs/my notes").mkdir()
    with project.entered():
        listed = [line for line in command("prune")[1].splitlines() if "seed" in line]
        assert len(listed) == 5
        assert all("seed1" in line and (project.folder / line).exists() for line in listed)
        command("prune", "--delete")
    assert own.exists()
    assert not any((project.folder / line).exists() for line in listed)
    assert project.due() == {}


def test_forcing_a_run_discards_even_the_measures_that_only_another_config_has(project):
    project.edit("config.yaml", "length: [4, 8]", "length: [4]")
    with project.entered():
        plan = build_plan(read_document([Path("config.yaml")]))
        prepare(plan, jobs := schedule(plan, forced=["train"]), jobs, ["train"], "config.yaml")
    assert len(list(project.results.glob("measures/length/*"))) == 4
    assert not list(project.results.glob("measures/length/*/table.parquet"))
