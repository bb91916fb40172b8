"""What each kind of change makes Snakemake do again."""

import os
import shutil
import subprocess
import sys
import time

import pytest
from project import Project

NCA, MEASURES = "src/syntaxlab/models/nca/", "src/syntaxlab/measures/"
FIGURE = "results/figures/length_generalization.png"
WORK = {"data", "runs", "measures"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("built"))
    assert len(project.run()["runs"]) == 3
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "it's a $copy")


def kinds(made):
    return {name.partition("/")[0] for name in made["measures"]}


def test_harmless_changes_rerun_nothing(project):
    shutil.rmtree(project.folder / ".snakemake")
    for name in "config.yaml", "g.cfg", "text.txt", f"{NCA}rule.py":
        (project.folder / name).touch()
    project.edit("config.yaml", "steps: 3\n    lr: 0.001", "lr: 1e-3\n    steps: 3")
    project.edit(f"{NCA}rule.py", "CHANNELS = 2", "CHANNELS = 2  # a comment")
    assert project.run() == {}
    assert "Nothing to be done" in project.output


def test_a_new_model_is_a_spec_and_a_file_and_reruns_nothing(project):
    shutil.copy(project.folder / "src/syntaxlab/models/lstm.py", project.folder / NCA / "new.py")
    spec = 'class New(Lstm):\n    name = "new"\n    target = "syntaxlab.models.nca.new:LSTM"\n'
    project.edit("src/syntaxlab/models/specs.py", "MODELS = {", f"{spec}\n\nMODELS = {{")
    assert project.run() == {}
    project.edit("config.yaml", "model: nca", "model: [nca, new]")
    assert len(project.run()["runs"]) == 2
    assert set(project.table("length")["model"]) == {"nca", "new"}


def test_additions_run_only_the_new_work(project):
    project.edit("config.yaml", "length: [4, 8]", "length: [4, 8, 12]")
    made = project.run()
    assert set(made) & WORK == {"measures"}
    assert (len(made["measures"]), made["figures"]) == (2, {"length_generalization"})
    assert "variance" not in made["tables"]
    project.edit("config.yaml", "seeds: [0, 1]", "seeds: [0, 1, 2]")
    project.edit("config.yaml", "width: [4]", "width: [4, 5]")
    project.edit("config.yaml", "P: [64]", "P: [64, 65]")
    made = project.run()
    assert [len(made[kind]) for kind in ("data", "runs", "measures")] == [2, 4 + 1, 4 * (3 + 1)]
    assert len(project.table("length")) == 6 * 3


def test_a_removal_redraws_and_putting_it_back_trains_nothing(project):
    before = (project.folder / FIGURE).read_bytes()
    project.edit("config.yaml", "seeds: [0, 1]", "seeds: [0]")
    assert set(project.run()) == {"tables", "figures", "report"}
    assert set(project.table("length")["seed"]) == {0}
    assert (project.folder / FIGURE).read_bytes() != before
    project.edit("config.yaml", "seeds: [0]", "seeds: [0, 1]")
    os.utime(project.folder / FIGURE, (time.time() + 3600,) * 2)  # not even a wrong clock keeps it
    assert project.run(FIGURE) == {"figures": {"length_generalization"}}
    assert (project.folder / FIGURE).read_bytes() == before
    assert not (project.results / "tables/length.parquet").exists()  # it showed the other seeds


def test_figures_alone_follow_plotting_code_or_a_deletion(project):
    (project.folder / FIGURE).unlink()
    assert project.run() == {"figures": {"length_generalization"}}
    project.edit("src/syntaxlab/report/figures/style.py", "#666666", "#777777")
    assert project.run() == {"figures": {"length_generalization"}, "report": {"report"}}


@pytest.mark.parametrize(
    "edit",
    [
        (f"{MEASURES}grid/variance.py", "np.var", "np.std"),
        ("config.yaml", "strings: 5", "strings: 6"),
    ],
    ids=["code", "settings"],
)
def test_editing_a_measure_reruns_that_measure(project, edit):
    project.edit(*edit)
    made = project.run()
    assert (set(made), kinds(made)) == ({"measures", "tables", "report"}, {"variance"})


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
    made = project.run("results/tables/runs.parquet")
    assert ["-".join(name.split("-")[:2]) for name in made["runs"]] == runs
    assert ("data" in made) == data


def test_pinned_code_keeps_results_and_the_report_says_so(project):
    project.edit(f"{NCA}rule.py", "CHANNELS = 2", "CHANNELS = 1 + 1")
    assert project.run("--config", "pin_code=true") == {"report": {"report"}}
    assert "pin_code is on" in (project.results / "report.html").read_text()


def test_edits_do_not_reach_queued_jobs(project, built):
    shutil.rmtree(project.results)
    with project.start("run", "--cores", "1") as process:
        while not (project.results / "logs").exists():
            assert process.poll() is None
            time.sleep(0.05)
        for name in (
            "config.yaml",
            "g.cfg",
            "text.txt",
            f"{NCA}rule.py",
            f"{MEASURES}recognition/length.py",
        ):
            (project.folder / name).write_text("broken (")
        output = process.communicate()[0]
    assert process.returncode == 0, output
    project.assert_same_tables(built)


def test_a_damaged_file_is_named_and_rebuilt(project, built):
    damaged = next(project.results.glob("measures/length/*/table.parquet"))
    damaged.write_bytes(b"junk")
    (project.folder / FIGURE).unlink()
    project.run(status=1)
    assert f"{damaged.relative_to(project.folder)} is damaged. Delete it" in project.output
    damaged.unlink()
    assert len(project.run()["measures"]) == 1
    project.assert_same_tables(built)


def test_prune_deletes_only_when_told_and_only_what_is_not_needed(project):
    shutil.rmtree(project.folder / "workflow/presets")
    project.edit("config.yaml", "seeds: [0, 1]", "seeds: [0]")
    project.run()
    (own := project.results / "runs/my notes").mkdir()
    listed = [line for line in project.command("prune").splitlines() if "seed" in line]
    assert len(listed) == 5
    assert all("seed1" in line and (project.folder / line).exists() for line in listed)
    project.command("prune", "--delete")
    assert own.exists()
    assert not any((project.folder / line).exists() for line in listed)
    assert project.run() == {}


def test_a_bad_config_gives_one_line_and_no_traceback(project):
    assert project.run("--config", "seeds=[x]", status=2) == {}
    last = project.output.splitlines()[-1]
    assert last == "error: --config: seeds: got 'x'; expected a valid integer."
    assert "Traceback" not in project.output


def test_plain_snakemake_is_the_same_job(project):
    (project.folder / "same.yaml").write_text("seeds: [0, 1]")
    command = [sys.executable, "-m", "snakemake", "--cores", "all", "--configfile", "same.yaml"]
    own = os.environ | {"PYTHONPATH": str(project.folder / "src")}
    done = subprocess.run(command, cwd=project.folder, env=own, capture_output=True, text=True)
    assert "Nothing to be done" in done.stdout + done.stderr
