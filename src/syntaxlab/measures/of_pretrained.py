"""Apply a measure to a pretrained model."""

from pathlib import Path
from typing import Any

from syntaxlab.measures.recording import record
from syntaxlab.measures.registry import stored_measure
from syntaxlab.numerics.devices import prepare_process
from syntaxlab.store import Record
from syntaxlab.training.pretrained import PretrainedRun
from syntaxlab.usercode.loading import call, load


def measure_pretrained(root: Path, folder: Path, metadata: Record) -> None:
    """Take the measurement that `metadata` describes, and write its table in `folder`."""
    settings = metadata["settings"]
    device = prepare_process(metadata["device"], metadata["threads"])

    def measure() -> Any:
        run = PretrainedRun(root / settings["run"], settings["on_source"], device)
        offered = {"run": run, "spec": stored_measure(settings), "root": root}
        return call(load(settings["target"]), offered, {})

    record(measure, folder, {**metadata, "device": device})
