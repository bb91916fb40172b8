"""What jobs ask of a machine with GPUs, which a mock nvidia-smi pretends that this is."""

import re

import pytest
from project import commands

from syntaxlab.schedule import gpus

TWO_GPUS = "echo 'GPU-a, 8000'; echo 'GPU-b, 24000'"
STUDY = """
run: [mixed]
studies:
  mixed: {source: dyck1, model: [lstm, nca], steps: 5, makes: runs}
"""


@pytest.fixture(autouse=True)
def workstation(programs, monkeypatch):
    programs(**{"nvidia-smi": TWO_GPUS})
    monkeypatch.setattr(gpus, "torch_has_cuda", lambda: True)
    for name in "CUDA_VISIBLE_DEVICES", "SLURM_JOB_ID", "SLURM_JOB_GPUS":
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("environment", "ids"),
    [
        ({}, ["GPU-a", "GPU-b"]),
        ({"CUDA_VISIBLE_DEVICES": "1"}, ["1"]),
        ({"CUDA_VISIBLE_DEVICES": "-1"}, []),
        ({"SLURM_JOB_ID": "7"}, []),
        ({"SLURM_JOB_ID": "7", "CUDA_VISIBLE_DEVICES": "0"}, []),  # inherited from the login shell
        ({"SLURM_JOB_ID": "7", "SLURM_JOB_GPUS": "3", "CUDA_VISIBLE_DEVICES": "0"}, ["0"]),
    ],
)
def test_only_gpus_that_are_ours_count(monkeypatch, environment, ids):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert gpus.local_gpus(4).ids == ids


def test_a_job_takes_slots_in_proportion_to_its_memory():
    found = gpus.local_gpus(4)
    assert [found.slots_for(size) for size in (1500, 2000, 2001, 7000, 50000)] == [1, 1, 2, 4, 4]


def test_auto_jobs_count_against_the_gpus_and_cpu_jobs_do_not(counted, monkeypatch):
    from snakemake.scheduling.job_scheduler import JobScheduler

    limits, schedule = {}, JobScheduler.schedule
    monkeypatch.setattr(
        JobScheduler, "schedule", lambda s: limits.update(s.resources) or schedule(s)
    )
    (counted.folder / "mixed.yaml").write_text(STUDY)
    flags = "-n", "-p", "--cores", "32", "--configfile", "mixed.yaml", "--config", "runs_per_gpu=3"
    output = counted.dry_run(*flags)
    assert limits["gpu_slots"] == 2 * 3
    on_gpu = [command for command in commands(output, "train") if "--gpus" in command]
    assert (len(commands(output, "train")), len(on_gpu)) == (2, 1)
    assert "--gpus=GPU-a,GPU-b --slots=1 --slots-per-gpu=3" in on_gpu[0]
    assert len(re.findall("resources: .*gpu_jobs=1, gpu_slots=1", output)) == 1
