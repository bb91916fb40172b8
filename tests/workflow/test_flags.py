"""What Snakemake's own flags mean for this workflow."""

import os
import re
import shutil
import time

import pytest
from project import commands, job_counts

#: Answers the questions that Snakemake asks before a dry run.
MOCK_CONDA = """
case $1 in
  --version) echo "conda 25.1.0" ;;
  info) echo '{"conda_prefix": "/nowhere", "platform": "linux-64", "conda_version": "25.1.0"}' ;;
  config) echo '{"get": {"channel_priority": "strict"}}' ;;
esac
"""


def test_touch_and_dry_runs_change_no_file(counted):
    def snapshot():
        return {p: (p.stat().st_mtime_ns, p.stat().st_size) for p in counted.results.rglob("*")}

    shutil.rmtree(next(counted.results.glob("runs/*")))
    before = snapshot()
    for flags in ["--touch", "--configfile", "second.yaml"], ["-n", "-R", "train"], ["-n"]:
        output = counted.dry_run(*flags)
        assert snapshot() == before
    assert " core-seconds in 1 job" in output


def test_forceall_says_what_it_leaves(counted):
    output = counted.dry_run("-n", "--forceall")
    assert set(job_counts(output)) == {"table", "report"}
    assert "leaves finished data sets, runs and measures alone" in output


@pytest.mark.parametrize("flags", [["--forceall"], ["--force"], ["--forcerun", "report"]])
def test_a_forced_report_waits_for_the_tables_that_it_shows(counted, flags):
    (counted.results / "tables/findings.parquet").unlink()
    output = counted.dry_run("-n", "results/report.html", *flags)
    assert set(job_counts(output)) == {"table", "report"}


def test_an_outdated_table_is_remade_whatever_its_date(counted):
    counted.make("second.yaml")
    os.utime(counted.results / "tables/runs.parquet", (time.time() + 3600,) * 2)
    assert job_counts(counted.dry_run("-n", "results/tables/runs.parquet")) == {"table": 1}


@pytest.mark.parametrize("flag", ["--rulegraph", "--dag"])
def test_graphs_show_the_whole_chain_when_all_is_done(counted, flag):
    graph = counted.dry_run(flag)
    assert all(f'label = "{rule}' in graph for rule in ("data", "train", "table", "report"))


def test_another_working_directory_has_its_own_results_and_our_overlay(counted):
    assert "train" in job_counts(counted.dry_run("-n", "--directory", "elsewhere"))
    shutil.copytree(counted.results, counted.folder / "elsewhere/results")
    assert not job_counts(counted.dry_run("-n", "--directory", "elsewhere"))
    output = counted.dry_run("-n", "--directory", "elsewhere", "--configfile", "second.yaml")
    assert "train" in job_counts(output)


def test_a_bad_config_gives_one_line_and_no_traceback(counted):
    output = counted.dry_run("--config", "seeds=[x]", status=2)
    assert output.splitlines()[-1] == "error: --config: seeds: got 'x'; expected a valid integer."
    assert "Traceback" not in output


def test_a_value_that_yaml_cannot_type_is_named(counted):
    (counted.folder / "odd.yaml").write_text("extra: {sign: = }")
    output = counted.dry_run("-n", "--configfile", "odd.yaml", status=2)
    assert "error: odd.yaml: a value needs quotes around it" in output


def test_the_workflow_passes_snakemakes_linter(counted):
    assert "good condition" in counted.dry_run("--lint")


def test_set_threads_reaches_the_job_and_cores_alone_does_not(counted):
    flags = "-n", "-p", "--configfile", "second.yaml", "--cores", "4"
    (command,) = commands(counted.dry_run(*flags, "--set-threads", "train=3"), "train")
    assert "--threads=3" in command
    (command,) = commands(counted.dry_run(*flags, "--config", "threads=8"), "train")
    assert "--threads" not in command


def test_with_conda_every_job_runs_the_python_of_our_environment(counted, tmp_path, programs):
    programs(conda=MOCK_CONDA)
    output = counted.dry_run("-n", "-p", "--configfile", "second.yaml", "--sdm", "conda")
    assert re.search(r"envs/syntaxlab\.yaml will be created", output)
    found = [command for kind in ("data", "train", "tables") for command in commands(output, kind)]
    assert len(found) > 2
    assert all(" exec python -P " in command for command in found)


@pytest.mark.parametrize("name", ["persistence.has_metadata", "JobScheduler.schedule"])
def test_a_name_that_snakemake_no_longer_has_is_reported(counted, monkeypatch, name):
    from snakemake.persistence import PersistenceBase
    from snakemake.workflow import JobScheduler

    owner = JobScheduler if name.startswith("Job") else PersistenceBase
    monkeypatch.delattr(owner, name.partition(".")[2])
    last = counted.dry_run("-n", status=2).splitlines()[-1]
    assert last.startswith(f"error: syntaxlab relies on the name `{name}`, which snakemake 9.")
    assert last.endswith("envs/requirements.lock")
