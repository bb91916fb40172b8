"""Snakefiles of a user's own, which include ours or use it as a module."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from factory import TOP
from project import COUNTING, Project, job_counts

import syntaxlab
from syntaxlab.store.parquet import read_metadata

PAGE = (TOP / "docs/own-rules.md").read_text(encoding="utf-8")
CONFIG, INCLUDING, AS_MODULE = re.findall(r"^```\w+\n(.*?)^```", PAGE, re.S | re.M)
REFERENCE_TABLES = [f"results/reference/{paper}/tables" for paper in ("wei2026", "cagnetta2024")]
MORE_RULES = """
rule broken:
    input: "results/tables/runs.parquet"
    output: "never.txt"
    log: "broken.log"
    shell: "echo no luck > {log}; exit 3"

onstart:
    Path("started").touch()

onerror:
    Path("failed").touch()
"""
ON_A_NODE = """
rule greet:
    default_target: True
    input: expand("results/runs/{run}/weights.parquet", run=syntaxlab.plan.runs("first"))
    output: "greeting.txt"
    run:
        Path(output[0]).write_text(f"{syntaxlab.config['extra']['year'] + 1} {len(input)}")
"""
#: Like PBS, it starts the job in another folder and with none of the environment.
MOCK_QSUB = 'cd / && env -i PATH=/usr/bin:/bin /bin/sh "$1" > /dev/null 2>&1 &\necho $!'


def users_folder(folder, snakefile, config):
    """Return a project that holds a user's two files, beside a clone named `syntaxlab`."""
    clone = Project.create(folder / "syntaxlab", config=None)
    for tables in REFERENCE_TABLES:  # the report cites them
        shutil.copytree(TOP / tables, clone.folder / tables)
    (folder / "Snakefile").write_text(snakefile)
    (folder / "mine.yaml").write_text(config)
    return Project(folder, clone.folder)


@pytest.fixture(scope="module")
def including(tmp_path_factory):
    """Return the manual's example after one launch, in which a further rule of the user's fails."""
    config = CONFIG.replace("steps: 200", "steps: 2, held_out: 4")
    project = users_folder(tmp_path_factory.mktemp("including"), INCLUDING + MORE_RULES, config)
    (project.folder / "strings.txt").write_text("( )\n) (\n( ( ) )\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
        project.snakemake("everything", "broken", "--cores", "all", "--keep-going", status=1)
    return project


@pytest.mark.integration
def test_the_manuals_rule_runs_for_each_run_of_the_study(including):
    runs = including.table("runs")["run"]
    assert len(runs) == 2
    for run in runs:
        verdicts = syntaxlab.load_run(including.results / run).predict(["( )", ") (", "( ( ) )"])
        text = (including.results / f"verdicts/{Path(run).name}.txt").read_text()
        assert text.split() == [str(verdict) for verdict in verdicts]
    assert (including.results / "report.html").exists()


def test_a_failure_of_a_users_rule_is_reported_as_snakemake_would(including):
    assert "Error in rule broken:" in including.output
    assert "log: broken.log (check log file(s) for error details)" in including.output
    assert "CalledProcessError" in including.output
    assert all((including.folder / name).exists() for name in ("started", "failed"))


def test_without_our_profile_only_the_users_rules_follow_snakemakes_triggers(including):
    assert "Nothing to be done" in (output := including.dry_run("-n", "-s", "Snakefile"))
    assert "metadata" not in output
    (including.folder / "edited.smk").write_text(INCLUDING.replace("2> {log}", "2>> {log}"))
    output = including.dry_run("-n", "-s", "edited.smk")
    assert job_counts(output) == {"verdicts": 2, "everything": 1}


def test_bare_status_shows_the_config_that_last_ran(including, command, monkeypatch):
    monkeypatch.chdir(including.folder)
    lines = command("status")[1].splitlines()
    assert lines[0] == "The config is mine.yaml, and its results are in results."
    assert [line.split() for line in lines[2:-1]] == [["mine", "4", "0", "0", "0", "0"]]


@pytest.mark.parametrize(
    ("start", "flags", "seeds"),
    [
        ('configfile: "mine.yaml"\ninclude: OURS', [], 2),
        ('configfile: "mine.yaml"\ninclude: OURS', ["--config", "seeds=[5]"], 1),
        ('configfile: "mine.yaml"\nconfig["seeds"] = [1, 2, 3]\ninclude: OURS', [], 3),
        ("include: OURS", ["--configfile", "mine.yaml"], 2),
        ("module m:\n  snakefile: OURS\nuse rule * from m", ["--configfile", "mine.yaml"], 2),
        (
            'configfile: "mine.yaml"\nmodule m:\n  snakefile: OURS\n  config: config\n'
            "use rule * from m as m_*\nuse rule train from m as m_train with:\n  threads: 2",
            [],
            2,
        ),
    ],
)
def test_each_way_to_give_a_config_reaches_the_plan(including, start, flags, seeds):
    prefix = "m." * start.count("module m")
    shown = f'print("seen", len({prefix}plan.runs("mine")), {prefix}config["extra"])'
    text = start.replace("OURS", '"syntaxlab/Snakefile"')
    (including.folder / "other.smk").write_text(f"{text}\n{shown}\nrule nothing:\n  input: []\n")
    output = including.dry_run("nothing", "-n", "-s", "other.smk", *flags)
    assert f"seen {seeds} {{'strings': 'strings.txt'}}" in output


def test_an_unknown_study_or_run_is_named(including):
    output = including.dry_run("-n", "-s", "Snakefile", "results/verdicts/best.txt", status=2)
    assert "a rule needs results/runs/best, but the config has no such run" in output
    (including.folder / "typo.smk").write_text(INCLUDING.replace('runs("mine")', 'runs("mien")'))
    assert "Did you mean 'mine'" in including.dry_run("-n", "-s", "typo.smk", status=2)


def test_a_module_on_a_cluster_that_passes_on_no_environment(tmp_path, programs):
    programs(qsub=MOCK_QSUB)
    section = re.sub("(?m)^", "  ", COUNTING + "extra: {year: 2025}")
    snakefile = f'configfile: "mine.yaml"\n{AS_MODULE}{ON_A_NODE}'
    project = users_folder(tmp_path / "a folder", snakefile, f"other: 1\ngrammar_study:{section}")
    flags = "--executor", "cluster-generic", "--cluster-generic-submit-cmd", "qsub", "--jobs", "2"
    quick = "--seconds-between-status-checks", "1", "--set-threads", "syntaxlab_train=2"
    assert set(project.snakemake(*flags, *quick)) == {"data", "runs"}
    assert (project.folder / "greeting.txt").read_text() == "2026 1"
    assert read_metadata(next(project.results.glob("runs/*/weights.parquet")))["threads"] == 2
