"""What `./run` asks pip to install."""

import os
import shutil
import subprocess

import pytest
from factory import TOP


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
