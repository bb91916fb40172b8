"""Failures are told of and contained, and nothing of the user's is destroyed."""

import os
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from factory import TOP
from project import FRAGILE, FRAGILE_MODEL, Project

import syntaxlab

TWO = """
studies:
  first: {source: dyck1, model: ngram, task: last_token, t: 2, P: [32], held_out: 4, makes: runs}
  second: {source: anbn, model: ngram, task: last_token, t: 2, P: [32], held_out: 4, makes: runs}
run: [first]
"""
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to mount a small disk")


@pytest.fixture
def fragile(tmp_path):
    project = Project.create(tmp_path, FRAGILE)
    (tmp_path / "fragile.py").write_text(FRAGILE_MODEL)
    return project


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("built"), TWO)
    shutil.rmtree(project.folder / "workflow/presets")
    (project.folder / "second.yaml").write_text("run: [second]")
    project.run()
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "copy")


def test_runs_that_raise_crash_or_exit_block_nothing_and_are_named(fragile):
    faults = {1: "raise", 2: "segfault", 3: "exit"}
    fragile.edit("config.yaml", "size: [1, 2]", "size: [1, 2, 3, 4]")
    for size, fault in faults.items():
        (fragile.folder / f"fault{size}").write_text(fault)
    fragile.run(status=1)
    causes = "RuntimeError: no luck", "its process was killed by SIGSEGV", "it ended its process"
    for size, cause in zip(faults, causes, strict=True):
        assert f"model Fragile, P 8, size {size}, seed 0) failed: {cause}" in fragile.output
    assert "Traceback" not in fragile.output
    assert "RuleException" not in fragile.output
    log = fragile.output.partition("  log: ")[2].splitlines()[0]
    assert "no luck" in (fragile.folder / log).read_text()
    assert list(fragile.table("runs")["status"]) == ["failed"] * 3 + ["trained"]
    with pytest.warns(UserWarning, match="lacks 3 results"):
        assert list(syntaxlab.load_table("length", fragile.results)["size"]) == [4]
    assert "size 2, seed 0" in (fragile.results / "report.html").read_text()
    status = fragile.command("status")
    assert ["mine", "3", "3", "0", "3", "0"] in [line.split() for line in status.splitlines()]
    assert f"size 1, seed 0): RuntimeError: no luck\n   log: {log}" in status
    for size in faults:
        (fragile.folder / f"fault{size}").unlink()
    assert len(fragile.run()["runs"]) == 3
    assert list(fragile.table("length")["size"]) == [1, 2, 3, 4]


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["SIGTERM", "Ctrl-C"])
def test_a_model_that_hangs_can_be_stopped(fragile, send):
    (fragile.folder / "fault1").write_text("hang")
    with fragile.start("run", start_new_session=True) as process:
        while not (fragile.folder / "reached1").exists():
            assert process.poll() is None
            time.sleep(0.1)
        started = psutil.Process(process.pid).children(recursive=True)
        send(process.pid, signal.SIGTERM if send is os.kill else signal.SIGINT)
        output = process.communicate(timeout=120)[0]
    assert process.returncode != 0
    assert "Stopped. Run the same command" in output
    assert "Traceback" not in output
    assert not any(each.is_running() and each.status() != "zombie" for each in started)


@needs_root
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("ro", "cannot write to results: Read-only file system."),
        ("size=64k", "The disk is full."),  # for the plan
        pytest.param("size=2m", "The disk is full.", marks=pytest.mark.slow),  # for a job
    ],
)
def test_results_that_cannot_be_written_give_a_short_message(fragile, options, message):
    fragile.edit("config.yaml", "size: [1, 2]", "size: 200000")
    mount = f'mkdir results && mount -t tmpfs -o {options} none results && exec "$@"'
    with fragile.start("run", under=["unshare", "--mount", "sh", "-c", mount, "sh"]) as process:
        output = process.communicate()[0]
    if "unshare failed" in output or "mount:" in output:
        pytest.skip("mounting is not allowed here")
    assert process.returncode != 0
    assert message in output
    assert "Traceback" not in output


def test_a_second_config_keeps_the_first_ones_outputs_and_says_where(project):
    before = (project.results / "report.html").read_bytes()
    project.run("--configfile", "second.yaml")
    kept = project.output.partition("That report is ")[2].splitlines()[0].removesuffix(".")
    assert (project.folder / kept).read_bytes() == before
    assert list(project.table("runs")["study"]) == ["second"]
    assert len(list(project.results.glob("published/tables/runs-*.parquet"))) == 2


def test_a_users_files_are_set_aside(project):
    mine = {"report.html": "mine", "tables/runs.parquet": "also", "logs/report.log": "a log"}
    for name, text in mine.items():
        (project.folder / name).parent.mkdir(exist_ok=True)
        (project.folder / name).write_text(text)
    project.run("--config", "results=.")
    assert "report.html is not as the workflow made it, so it is now report.yours" in project.output
    (project.folder / "report.html").write_text("edited")
    project.run("--forceall", "--config", "results=.")
    names = (
        "report.yours.html",
        "tables/runs.yours.parquet",
        "logs/report.log",
        "report.yours2.html",
    )
    assert [(project.folder / name).read_text() for name in names] == [*mine.values(), "edited"]


def test_prune_leaves_foreign_folders_and_earlier_studies(project):
    project.run("--configfile", "second.yaml")
    (earlier,) = project.results.glob("runs/anbn-*")
    project.run()
    (foreign := project.results / "runs/202512241030").mkdir()
    copy = shutil.copytree(earlier, project.results / "runs/best-202512241030")
    assert "the earlier study second (second.yaml) are kept" in project.command("prune", "--delete")
    assert len(syntaxlab.load_run(earlier).data.splits["train"]) == 32
    (earlier / "notes.txt").write_text("mine")
    assert "did not make" in project.command("prune", "--delete", "--forget")
    (earlier / "notes.txt").unlink()
    project.command("prune", "--delete", "--forget")
    assert [path.exists() for path in (earlier, foreign, copy)] == [False, True, True]
    assert project.run() == {}


def test_touch_and_dry_runs_change_no_file(project):
    def snapshot():
        return {p: (p.stat().st_mtime_ns, p.stat().st_size) for p in project.results.rglob("*")}

    shutil.rmtree(next(project.results.glob("runs/*")))
    before = snapshot()
    for flags in ["--touch", "--configfile", "second.yaml"], ["-n", "-R", "train"], ["-n"]:
        project.run(*flags)
        assert snapshot() == before
    assert " core-seconds in 1 jobs. The longest job takes about" in project.output


def test_forcerun_retrains_and_forceall_says_what_it_leaves(project):
    assert set(project.run("--forcerun", "train")) == {"runs", "tables", "report"}
    assert set(project.run("--forceall")) == {"tables", "report"}
    assert "leaves finished data sets, runs and measures alone" in project.output


@pytest.mark.parametrize("flags", [["--forceall"], ["--force"], ["--forcerun", "report"]])
def test_a_forced_report_waits_for_the_tables_that_it_shows(project, flags):
    (project.results / "tables/findings.parquet").unlink()
    assert set(project.run("results/report.html", *flags)) == {"tables", "report"}


@pytest.mark.parametrize("flag", ["--rulegraph", "--dag"])
def test_graphs_show_the_whole_chain_when_all_is_done(project, flag):
    graph = project.command("run", flag)
    assert all(f'label = "{rule}' in graph for rule in ("data", "train", "table", "report"))


def test_another_working_directory(project):
    project.run("--directory", "elsewhere", "--configfile", "second.yaml")
    assert list(syntaxlab.load_table("runs", project.folder / "elsewhere/results").study) == [
        "second"
    ]


@pytest.mark.parametrize(
    ("build", "asked"),
    [
        ("cu126", "torch==2.13.0+cu126"),
        ("2.9.1+cu118", "torch==2.9.1+cu118"),
        ("2.9.1", "torch===2.9.1"),
    ],
)
def test_another_build_of_torch_can_be_chosen(tmp_path, build, asked):
    for name in "run", "pyproject.toml":
        shutil.copy(TOP / name, tmp_path)
    (python := tmp_path / "python").write_text('#!/bin/sh\necho "$@"\n')  # which installs nothing
    python.chmod(0o755)
    (tmp_path / ".venv/bin").mkdir(parents=True)
    shutil.copy(python, tmp_path / ".venv/bin")
    environment = os.environ | {"PYTHON": str(python), "SYNTAXLAB_TORCH": build}
    done = subprocess.run([tmp_path / "run"], env=environment, capture_output=True, text=True)
    assert asked in done.stderr.split()
