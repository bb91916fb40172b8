"""What Snakemake's own flags mean for this workflow."""

import os
import re
import shutil
import time

import pytest


def job_counts(output):
    """Return the number of jobs of each rule that a dry run lists."""
    counts = {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", output, re.M)}
    return {rule: count for rule, count in counts.items() if rule not in ("all", "total")}


def test_touch_and_dry_runs_change_no_file(counted):
    def snapshot():
        return {p: (p.stat().st_mtime_ns, p.stat().st_size) for p in counted.results.rglob("*")}

    shutil.rmtree(next(counted.results.glob("runs/*")))
    before = snapshot()
    for flags in ["--touch", "--configfile", "second.yaml"], ["-n", "-R", "train"], ["-n"]:
        output = counted.dry_run(*flags)
        assert snapshot() == before
    assert " core-seconds in 1 job" in output


def test_forcerun_retrains_under_plain_snakemake(counted):
    made = counted.snakemake("--cores", "all", "--forcerun", "train")
    assert set(made) == {"runs", "tables", "report"}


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
