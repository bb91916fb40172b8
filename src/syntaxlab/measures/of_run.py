"""Apply a measure to a trained run."""

import functools
from pathlib import Path
from typing import Any

import torch

from syntaxlab.errors import NotApplicable
from syntaxlab.measures.recording import record
from syntaxlab.measures.registry import stored_measure
from syntaxlab.numerics.devices import prepare_process
from syntaxlab.store import Record
from syntaxlab.store.parquet import read_table
from syntaxlab.training.run import Run
from syntaxlab.usercode.loading import call, is_users, load


@functools.lru_cache(maxsize=1)
def _trained(folder: Path, at: int | None, device: str) -> Run:
    (summary,) = read_table(folder / "summary.parquet")[0].to_pylist()
    if summary["status"] != "trained":
        raise NotApplicable(f"the run {summary['status']}")
    if at is not None and at > summary["steps_taken"]:
        raise NotApplicable(f"training stopped before step {at}")
    return Run(folder, at, device)


def measure_run(root: Path, folder: Path, metadata: Record) -> None:
    settings = metadata["settings"]
    device = prepare_process(metadata["device"], metadata["threads"])

    def measure() -> Any:
        run = _trained(root / settings["run"], settings["at"], device)
        function = load(settings["target"], root)
        torch.manual_seed(run.seed)  # the model or the measure may draw
        if not is_users(settings["target"]):
            return call(function, {"run": run, "spec": stored_measure(settings)}, {})
        _trained.cache_clear()  # a user's may alter the model
        return call(function, {"run": run}, settings["measure"])

    record(measure, folder, {**metadata, "device": device})
