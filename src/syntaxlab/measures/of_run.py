"""Apply a measure to a trained run."""

import functools
from pathlib import Path
from typing import Any

import torch

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.recording import record
from syntaxlab.measures.registry import stored_measure
from syntaxlab.numerics.devices import prepare_process
from syntaxlab.numerics.rng import derive
from syntaxlab.spec.abilities import METHODS
from syntaxlab.spec.base import Measure
from syntaxlab.store import Record
from syntaxlab.store.parquet import read_table
from syntaxlab.training.run import Run
from syntaxlab.usercode.global_random import seed_globals
from syntaxlab.usercode.loading import call, is_users, load


@functools.lru_cache(maxsize=1)
def _trained(folder: Path, at: int | None, device: str) -> Run:
    """Load the model trained in `folder` as it was at training step `at`, or at the end if None.

    Raise `NotApplicable` if training failed, or stopped before that step.
    """
    (summary,) = read_table(folder / "summary.parquet")[0].to_pylist()
    if summary["status"] != "trained":
        raise NotApplicable(f"the run {summary['status']}")
    if at is not None and at > summary["steps_taken"]:
        raise NotApplicable(f"training stopped before step {at}")
    return Run(folder, at, device)


def _require_methods(run: Run, spec: Measure) -> None:
    """Raise `NotApplicable` if a user's model lacks a method that the measurement needs."""
    for method, ability in METHODS.items():
        if run.is_users and ability in spec.needs and not hasattr(run.model, method):
            raise NotApplicable(f"it needs {ability}")


def measure_run(root: Path, folder: Path, metadata: Record) -> None:
    """Take one measurement of a trained model, and write the resulting table in `folder`.

    `metadata` names the model and the measurement, and gives their settings. `root` is the results
    folder.
    """
    settings = metadata["settings"]
    device = prepare_process(metadata["device"], metadata["threads"])

    def measure() -> Any:
        run = _trained(root / settings["run"], settings["at"], device)
        function = load(settings["target"], root)
        torch.manual_seed(run.seed)  # the model or the measure may draw
        seed_globals(derive(run.seed, "measure"))
        if run.is_users or is_users(settings["target"]):
            _trained.cache_clear()  # a user's code may alter the model, or keep what it has read
        if is_users(settings["target"]):
            return call(function, {"run": run}, settings["measure"])
        _require_methods(run, spec := stored_measure(settings))
        return call(function, {"run": run, "spec": spec, "root": root}, {})

    record(measure, folder, {**metadata, "device": device})
