"""Real launches of the workflow, in which failures are reported and contained."""

import os
import re
import signal

import psutil
import pytest
from project import FRAGILE, Project

import syntaxlab

FAULTS = {
    1: ("raise", "RuntimeError: no luck"),
    2: ("segfault", "its process was killed by SIGSEGV"),
    3: ("exit", "it ended its process"),
}
EDITED_WHILE_QUEUED = "config.yaml", "fragile.py", "src/syntaxlab/measures/recognition/length.py"


@pytest.fixture
def fragile(tmp_path):
    return Project.create(tmp_path, FRAGILE)


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """Return a project after one launch in which three of its five runs went wrong.

    Its config, a user's model and a measure were broken as soon as the first job had started.
    """
    project = Project.create(tmp_path_factory.mktemp("troubled") / "it's a $copy", FRAGILE)
    project.edit("config.yaml", "size: [1, 2]", "size: [1, 2, 3, 4]")
    project.add_model("new")
    project.append("config.yaml", "  added: {source: dyck1, model: new, steps: 2, makes: runs}")
    for size, (fault, _) in FAULTS.items():
        (project.folder / f"fault{size}").write_text(fault)
    originals = {name: (project.folder / name).read_text() for name in EDITED_WHILE_QUEUED}
    with project.start("run") as process:
        project.wait_for("results/logs", process)
        for name in originals:
            (project.folder / name).write_text("broken (")
        project.output = process.communicate()[0]
    assert process.returncode == 1, project.output
    for name, text in originals.items():
        (project.folder / name).write_text(text)
    project.edit("config.yaml", "  added:", "  # added:")  # this process does not know that model
    return project


@pytest.mark.integration
def test_runs_that_raise_crash_or_exit_are_named_with_their_logs(troubled):
    for size, (_, cause) in FAULTS.items():
        assert f"size {size}, seed 0) failed: {cause}" in troubled.output
    assert "Traceback" not in troubled.output
    assert "RuleException" not in troubled.output
    log = troubled.output.partition("  log: ")[2].splitlines()[0]
    assert "no luck" in (troubled.folder / log).read_text()


def test_a_pipe_gets_plain_lines_and_a_summary(troubled):
    starts = (
        "Using workflow",
        "Estimated",
        "progress: ",
        "error: ",
        "  log: ",
        "Made ",
        "The report",
    )
    lines = troubled.output.splitlines()
    assert [line for line in lines if not line.startswith(starts)] == []
    assert re.fullmatch(r"Made \d data sets?, 2 runs, 1 measurement and \d tables in .*", lines[-3])
    assert lines[-2].startswith("error: 6 data sets, runs or measures are missing")
    assert lines[-1] == "The report is results/report.html"


def test_other_runs_go_on_with_the_code_and_config_that_were_planned(troubled):
    runs = troubled.table("runs").groupby("model")["status"].agg(list)
    assert runs.to_dict() == {"Fragile": ["failed"] * 3 + ["trained"], "new": ["trained"]}
    with pytest.warns(UserWarning, match="lacks 3 results"):
        assert list(syntaxlab.load_table("length", troubled.results)["size"]) == [4]
    assert "size 2, seed 0" in (troubled.results / "report.html").read_text()


def test_status_gives_the_causes_and_the_next_run_does_only_what_failed(troubled, command):
    with troubled.entered():
        status = command("status", "--configfile", "config.yaml")[1]
    assert ["mine", "3", "3", "0", "3", "0"] in [line.split() for line in status.splitlines()]
    assert "size 1, seed 0): RuntimeError: no luck\n   log: results/logs/train/" in status
    assert len(troubled.due()["runs"]) == 3


@pytest.mark.parametrize(
    "send", [os.killpg, pytest.param(os.kill, marks=pytest.mark.slow)], ids=["Ctrl-C", "SIGTERM"]
)
def test_a_model_that_hangs_can_be_stopped(fragile, send):
    (fragile.folder / "fault1").write_text("hang")
    with fragile.start("run", start_new_session=True) as process:
        fragile.wait_for("reached1", process)
        started = psutil.Process(process.pid).children(recursive=True)
        send(process.pid, signal.SIGTERM if send is os.kill else signal.SIGINT)
        output = process.communicate(timeout=120)[0]
    assert process.returncode != 0
    assert "Stopped. Run the same command" in output
    assert "Traceback" not in output
    assert started
    assert not any(each.is_running() and each.status() != "zombie" for each in started)


@pytest.mark.root
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("ro", "cannot write to results: Read-only file system."),
        ("size=64k", "The disk is full."),  # for the plan
        pytest.param("size=3m", "The disk is full.", marks=pytest.mark.slow),  # for a job
    ],
)
def test_results_that_cannot_be_written_give_a_short_message(fragile, options, message):
    fragile.edit("config.yaml", "size: [1, 2]", "size: 400000")
    mount = f'mkdir results && mount -t tmpfs -o {options} none results && exec "$@"'
    with fragile.start("run", under=["unshare", "--mount", "sh", "-c", mount, "sh"]) as process:
        output = process.communicate()[0]
    if "unshare failed" in output or "mount:" in output:
        pytest.skip("mounting is not allowed here")
    assert process.returncode != 0
    assert message in output
    assert "Traceback" not in output
