"""What `./run` installs, and where it refuses to. A mock stands in for Python and pip."""

import os
import re
import shutil
import subprocess
import tomllib

import pytest
import yaml
from factory import TOP
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads((TOP / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LINUX = {"uname": "echo Linux", "getconf": "echo glibc 2.28"}


def mac(processor, release):
    uname = f'[ "${{1:-}}" = -m ] && echo {processor} || echo Darwin'
    return {"uname": uname, "sw_vers": f"echo {release}"}


@pytest.fixture
def set_up(tmp_path, programs):
    """Return a function that runs `./run` on a mock machine, and gives its status and messages."""
    shutil.copytree(TOP / "envs", tmp_path / "envs")
    for name in "run", "pyproject.toml":
        shutil.copy(TOP / name, tmp_path)
    (python := tmp_path / "python").write_text('#!/bin/sh\necho "$@"\n')  # it installs nothing
    python.chmod(0o755)
    (tmp_path / ".venv/bin").mkdir(parents=True)
    shutil.copy(python, tmp_path / ".venv/bin")

    def run(machine, build="cpu"):
        programs(**machine)
        environment = os.environ | {"PYTHON": str(python), "SYNTAXLAB_TORCH": build}
        done = subprocess.run([tmp_path / "run"], env=environment, capture_output=True, text=True)
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize(
    ("machine", "build", "asked"),
    [
        (LINUX, "cu126", "torch==2.13.0+cu126"),
        (LINUX, "2.9.1+cu118", "torch==2.9.1+cu118"),
        (LINUX, "2.9.1", "torch===2.9.1"),
        (mac("arm64", "14.0"), "cpu", "torch==2.13.0"),
        (mac("arm64", "12.7.6"), "2.11.0", "torch==2.11.0"),
    ],
)
def test_the_build_of_torch_can_be_chosen(set_up, machine, build, asked):
    status, messages = set_up(machine, build)
    assert status == 0
    assert asked in messages.split()


@pytest.mark.parametrize(
    ("machine", "advice"),
    [
        (mac("arm64", "12.7.6"), "SYNTAXLAB_TORCH=2.11.0 ./run"),
        (mac("x86_64", "15.1"), "no build for an Intel Mac"),
        (LINUX | {"getconf": "echo glibc 2.17"}, "this machine has glibc 2.17. Use a node"),
        (LINUX | {"getconf": "exit 1"}, "this machine has no glibc"),
    ],
)
def test_an_old_machine_is_told_what_to_do_before_any_download(set_up, machine, advice):
    status, messages = set_up(machine)
    assert (status, messages.count("\n")) == (2, 1)
    assert advice in messages


def test_the_lock_file_is_used_and_a_change_to_it_is_installed(set_up, tmp_path):
    assert "--constraint envs/requirements.lock" in set_up(LINUX)[1]
    assert set_up(LINUX) == (0, "")
    (tmp_path / "envs/requirements.lock").write_text("numpy==2.5.0")
    assert "pip install" in set_up(LINUX)[1]


def test_the_lock_file_pins_each_dependency_within_its_range():
    lines = (TOP / "envs/requirements.lock").read_text(encoding="utf-8").splitlines()
    pins = [re.fullmatch(r"([\w.-]+)==([\w.]+)", line) for line in lines if line[0] != "#"]
    assert all(pins), "the lock file may hold only names and versions"
    locked = {canonicalize_name(pin[1]): pin[2] for pin in pins}
    for each in map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]):
        if each.name != "torch":
            assert locked[canonicalize_name(each.name)] in each.specifier, "run .ci/lock"


def test_the_conda_environment_has_all_that_a_job_imports():
    listed = yaml.safe_load((TOP / "envs/syntaxlab.yaml").read_text(encoding="utf-8"))
    renamed = {"matplotlib": "matplotlib-base", "torch": "pytorch"}
    for each in map(Requirement, PROJECT["dependencies"]):
        if not each.name.startswith("snakemake"):
            assert f"{renamed.get(each.name, each.name)} {each.specifier}" in listed["dependencies"]
