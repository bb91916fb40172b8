"""Sweeps through a real one-node SLURM, with faults, and sweeps that are killed outright."""

import os
import random
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest
from project import CONFIG, FRAGILE, SLURM, Project

SMOKE = "--configfile", "workflow/presets/smoke.yaml"
PROFILE = (
    "--profile",
    "profiles/slurm",
    "--seconds-between-status-checks",
    "1",
    "--slurm-init-seconds-before-status-checks",
    "1",
)

#: Runs the workflow, and does each of $FAULTS to a job that has got some way into a run.
SABOTAGE = """
"$@" & workflow=$!
for fault in $FAULTS; do
  until [ -e reached1 ]; do kill -0 $workflow || exit 9; sleep 0.2; done
  job=$(squeue --noheader --states RUNNING --format '%i %k' | awk '/rule_train/ {print $1}')
  case $fault in
    scancel) scancel "$job" ;;
    time-out) scontrol update JobId="$job" EndTime=now+1 ;;
    pre-emption) sbatch --quiet --partition urgent --exclusive --output /dev/null --wrap true ;;
  esac
  while squeue --noheader --format %i | grep -qx "$job"; do sleep 0.2; done
  rm reached1
done
rm fault1
wait $workflow
"""


def fragile(folder):
    return Project.create(folder, FRAGILE.replace("steps: 4", "steps: 900"))


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = fragile(tmp_path_factory.mktemp("undisturbed"))
    project.make()
    return project


@pytest.mark.slurm
def test_a_wrong_partition_and_a_failing_run_are_reported(tmp_path, monkeypatch, undisturbed):
    project = fragile(tmp_path)
    monkeypatch.setenv("SBATCH_PARTITION", "nowhere")
    project.run(*PROFILE, under=[SLURM], status=1)
    assert project.output.count("SLURM refused a job") == 1
    assert "invalid partition" in project.output
    monkeypatch.setenv("SBATCH_PARTITION", "main")
    (tmp_path / "fault1").write_text("raise")
    project.run(*PROFILE, under=[SLURM], status=1)
    assert "size 1, seed 0) failed: RuntimeError: no luck" in project.output
    assert list(project.table("length")["size"]) == [2]
    (tmp_path / "fault1").unlink()
    project.make()
    project.assert_same_tables(undisturbed)


@pytest.mark.slurm
@pytest.mark.slow
def test_scancel_pre_emption_and_a_time_out_are_reported(tmp_path, monkeypatch, undisturbed):
    """`scancel` uses up the one retry. The other faults follow progress, and so use up none."""
    project = fragile(tmp_path)
    (tmp_path / "fault1").write_text("slow")
    monkeypatch.setenv("FAULTS", "scancel pre-emption time-out")
    project.run(*PROFILE, "--retries", "1", under=[SLURM, "bash", "-c", SABOTAGE, "sabotage"])
    for ending in "was cancelled", "was pre-empted", "ran out of time":
        assert f"size 1, seed 0) {ending}. It goes on in a new job." in project.output
    project.assert_same_tables(undisturbed)


@pytest.mark.slurm
@pytest.mark.slow
def test_jobs_that_leave_the_queue_unseen_are_noticed(tmp_path, monkeypatch, undisturbed):
    project = fragile(tmp_path)
    (tmp_path / "fault1").write_text("slow")
    (forgetful := tmp_path / "bin/squeue").parent.mkdir()  # as where MinJobAge is low
    real = shutil.which("squeue")
    forgetful.write_text(f'#!/bin/sh\n{real} "$@" | grep -vE "COMPLETED|CANCELLED"\nexit 0\n')
    forgetful.chmod(0o755)
    monkeypatch.setenv("PATH", f"{forgetful.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("FAULTS", "scancel")
    project.run(*PROFILE, under=[SLURM, "bash", "-c", SABOTAGE, "sabotage"])
    assert project.output.count("left the queue unseen. It goes on in a new job.") == 1
    project.assert_same_tables(undisturbed)


@pytest.mark.parametrize("gres", [False, True])
def test_what_gpu_jobs_ask_for_under_a_copied_profile(tmp_path, gres):
    project = fragile(tmp_path)
    shutil.copytree(tmp_path / "profiles/slurm", tmp_path / "site")
    wishes = "train:slurm_partition=urgent", *["train:gres=gpu:1"] * gres
    settings = "--config", "device=cuda", "threads=200", "max_hours=0.1"
    flags = "-n", "--profile", "site", "-p", "--set-resources", *wishes, *settings
    blocks = project.dry_run(*flags).split("\nrule ")
    asked = {block.partition(":")[0]: block.partition("\n\n")[0] for block in blocks}
    for rule in "train", "measure":
        assert all(part in asked[rule] for part in ("threads: 200", "=urgent", "gpu_jobs=1"))
        assert ("gpu=1" in asked[rule], "gres=gpu:1" in asked[rule]) == (not gres, gres)
        assert "runtime=6," in asked[rule] + ","
    assert "gpu" not in asked["data"].partition("resources:")[2].replace(str(tmp_path), "")


@pytest.mark.slurm
def test_a_small_sweep_through_slurm_equals_a_local_one(tmp_path, monkeypatch):
    monkeypatch.setenv("SBATCH_PARTITION", "main")
    local, cluster = (
        Project.create(tmp_path / name, CONFIG + "run: [brackets]") for name in ("local", "cluster")
    )
    local.make()
    with cluster.start("run", *PROFILE, under=[SLURM]) as process:
        cluster.wait_for("results/logs", process)
        for name in "config.yaml", "src/syntaxlab/schedule/wiring.py":  # nodes must read neither
            (cluster.folder / name).write_text("broken (")
        output = process.communicate()[0]
    assert process.returncode == 0, output
    assert "SLURM jobid" in output
    cluster.assert_same_tables(local)


@pytest.fixture(scope="module")
def left_alone(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("alone"), config=None)
    project.run(*SMOKE)
    return project


def session(leader):
    """Return the ids of the processes in a session that this test started."""
    found = subprocess.run(["pgrep", "--session", str(leader)], capture_output=True, text=True)
    return found.stdout.split()


@pytest.mark.slow
def test_twenty_kills_end_in_the_same_tables(tmp_path, left_alone):
    project, moments = Project.create(tmp_path, config=None), random.Random(0)
    for kills in range(20):
        with project.start(
            "run", *SMOKE, start_new_session=True, stdout=subprocess.DEVNULL
        ) as process:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(moments.uniform(3, 11))
            process.kill()
            for job in session(process.pid) if kills % 4 else []:  # sometimes its jobs live on
                with suppress(ProcessLookupError):
                    os.kill(int(job), signal.SIGKILL)
    project.run(*SMOKE)
    project.assert_same_tables(left_alone)
