"""Real job processes, with planted units that report which GPU they see and when they run."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from factory import TINY, TOP, compute, plan_of

from syntaxlab.jobs import claims
from syntaxlab.jobs.gpu_sharing import sharing_gpu
from syntaxlab.schedule.freeze import freeze, plan_folder
from syntaxlab.schedule.packs import schedule
from syntaxlab.schedule.records import Pack, PackedUnit, write_jobs
from syntaxlab.schedule.warm_start import run_in_warm_server, warm_server
from syntaxlab.store.attempts import last_attempt, log_of

MAKER = """
import os, pathlib, time

class OutOfMemoryError(RuntimeError):
    pass

def make(root, folder, metadata):
    with (root / "calls").open("a") as calls:
        print(repr(os.environ.get("CUDA_VISIBLE_DEVICES")), file=calls)
    while (root / "wait").exists():
        time.sleep(0.02)
    if len((root / "calls").read_text().split()) <= metadata["settings"]["failures"]:
        raise OutOfMemoryError("tried to allocate 2 GiB")
    (root / "done").touch()
"""


class PlantedJob:
    """A frozen plan with one pack of one unit, which runs out of GPU memory `failures` times."""

    def __init__(self, root, device="auto", failures=0):
        self.root, self.folder = root, root / "plans/planted"
        (root / "maker.py").write_text(MAKER)
        unit = PackedUnit("runs/a-0", ["done"], [], "maker:make", {"failures": failures}, "", 1)
        write_jobs(self.folder, {"train/a": Pack("train/a", [], [unit], 0, device, 1, 0, 60)})

    def start(self, *options, **environment):
        plain = {k: v for k, v in os.environ.items() if not k.startswith(("CUDA_", "SLURM_"))}
        paths = {"PYTHONPATH": f"{self.root}:{TOP / 'src'}", "TMPDIR": str(self.root)}
        command = [sys.executable, "-m", "syntaxlab.jobs", self.folder, "train/a", *options]
        return subprocess.Popen(command, env=plain | paths | environment, stderr=subprocess.PIPE)

    def run(self, *options, **environment):
        with self.start(*options, **environment) as process:
            process.communicate()
        return process.returncode

    def calls(self):
        """Return the value of CUDA_VISIBLE_DEVICES at each call of the unit so far."""
        return path.read_text().split() if (path := self.root / "calls").exists() else []

    def wait_for_calls(self, count):
        deadline = time.monotonic() + 60
        while len(self.calls()) < count:
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.fixture
def own_gpu_locks(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def test_jobs_are_spread_over_the_gpus(own_gpu_locks):
    with ExitStack() as held:
        taken = [held.enter_context(sharing_gpu("ab", slots, 3)) for slots in (1, 2, 1, 1, 1)]
    assert taken == [*"abaab"]
    with sharing_gpu("ab", 3, 3) as gpu:  # every slot is free again
        assert gpu == "a"


def test_a_unit_that_fills_a_shared_gpu_is_retried_when_it_has_the_gpu_alone(
    tmp_path, own_gpu_locks
):
    job = PlantedJob(tmp_path, failures=1)
    with sharing_gpu(["1"], 1, 2):
        process = job.start("--gpus=1", "--slots=1", "--slots-per-gpu=2")
        job.wait_for_calls(1)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2)
        assert len(job.calls()) == 1
    process.communicate()
    assert (process.returncode, job.calls()) == (0, ["'1'", "'1'"])
    assert last_attempt(tmp_path, "runs/a-0") is None


def test_a_unit_that_fills_a_whole_gpu_fails_its_job_so_that_a_cluster_retries_it(tmp_path):
    assert PlantedJob(tmp_path, "cuda", failures=2).run() == 1
    assert "tried to allocate 2 GiB" in last_attempt(tmp_path, "runs/a-0").cause


@pytest.mark.parametrize(
    ("device", "environment", "seen"),
    [
        ("auto", {}, "''"),
        ("cuda", {"SLURM_JOB_ID": "7", "CUDA_VISIBLE_DEVICES": "0"}, "''"),
        ("auto", {"SLURM_JOB_ID": "7", "SLURM_JOB_GPUS": "2", "CUDA_VISIBLE_DEVICES": "0"}, "'0'"),
    ],
)
def test_a_job_sees_only_a_gpu_that_it_was_given(tmp_path, device, environment, seen):
    job = PlantedJob(tmp_path, device)
    assert (job.run(**environment), job.calls()) == (0, [seen])


def test_a_second_job_for_a_unit_waits_and_then_finds_it_done(tmp_path):
    job = PlantedJob(tmp_path)
    (tmp_path / "wait").touch()
    with job.start() as first:
        job.wait_for_calls(1)
        with job.start() as second:
            assert b"waiting for another job" in second.stderr.readline()
            (tmp_path / "wait").unlink()
            for process in first, second:
                process.communicate()
    assert (first.returncode, second.returncode, len(job.calls())) == (0, 0, 1)


@pytest.mark.parametrize(
    ("host", "age", "waits"),
    [(socket.gethostname(), 0, False), ("far", 0, True), ("far", claims.STALE_SECONDS + 1, False)],
    ids=["dead here", "alive elsewhere", "dead elsewhere"],
)
def test_only_the_claim_of_a_living_job_is_waited_for(tmp_path, monkeypatch, host, age, waits):
    (claim := tmp_path / "logs/claims/runs.a-0.0").parent.mkdir(parents=True)
    claim.write_text(host)
    os.utime(claim, (time.time() - age,) * 2)
    waited = []
    monkeypatch.setattr(claims.time, "sleep", lambda _: waited.append(claim.unlink()))
    with claims.claiming(tmp_path, "runs/a-0"):
        assert bool(waited) == waits


def test_a_claim_is_kept_fresh_while_it_is_held(tmp_path, monkeypatch):
    monkeypatch.setattr(claims, "TOUCH_SECONDS", 0.01)
    with claims.claiming(tmp_path, "runs/a-0"):
        os.utime(claim := tmp_path / "logs/claims/runs.a-0.0", (0, 0))
        deadline = time.monotonic() + 30
        while claim.stat().st_mtime == 0:
            assert time.monotonic() < deadline
    assert not claim.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="the server runs only on Linux")
def test_the_warm_server_and_a_fresh_process_write_the_same_figure(tmp_path):
    name, study = "figures/training_curves", TINY | {"model": "rnn", "makes": ["training_curves"]}
    compute(plan := plan_of(tmp_path, **study))
    freeze(plan, jobs := schedule(plan), folder := plan_folder(plan, jobs))
    (plan.root / log_of(name)).parent.mkdir(parents=True)
    assert run_in_warm_server(name) is None
    with warm_server(folder, TOP / "src", ["seaborn"]):
        assert run_in_warm_server(name) == 0
    drawn = (figure := plan.root / f"{name}.png").read_bytes()
    figure.unlink()
    subprocess.run([sys.executable, "-m", "syntaxlab.jobs", folder, name, "--warm"], check=True)
    assert figure.read_bytes() == drawn
