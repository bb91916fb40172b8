"""One run from its examples to its folder, with checkpoints on the way."""

import logging
import signal
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from syntaxlab.data.examples import Dataset
from syntaxlab.store.parquet import write_table
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.training.loop import Trainer
from syntaxlab.training.recipe import Recipe
from syntaxlab.training.run import build_model, read_tensors, weights_file, write_tensors
from syntaxlab.training.scoring import score

CHECKPOINT_SECONDS = 30
LOG = schema("step:int train_loss:float validation_loss:float validation_accuracy:float")
SUMMARY = schema(
    "status:str parameters:int steps_taken:int step_kept:int validation_loss:float "
    "test_loss:float test_loss_error:float test_accuracy:float test_examples:int seconds:float"
)
_log = logging.getLogger(__name__)


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Collect requests to stop, so that the step in hand can finish."""
    received: list[int] = []
    kinds = signal.SIGTERM, signal.SIGINT
    before = [signal.signal(kind, lambda number, _: received.append(number)) for kind in kinds]
    try:
        yield received
    finally:
        for kind, handler in zip(kinds, before, strict=True):
            signal.signal(kind, handler)


def _optimise(trainer: Trainer, folder: Path, metadata: Mapping[str, Any]) -> None:
    checkpoint, saved = folder / "checkpoint.parquet", time.monotonic()
    if checkpoint.exists():
        tensors, stored = read_tensors(checkpoint)
        trainer.restore(tensors, stored["progress"])
        _log.info("%s: resuming at step %d", folder.name, trainer.progress.step)
    with _deferred_signals() as stop:
        while True:
            step = trainer.progress.step
            if step in trainer.recipe.snapshots:
                write_tensors(weights_file(folder, step), trainer.weights(), metadata)
            if stop or time.monotonic() - saved > CHECKPOINT_SECONDS:
                tensors, progress = trainer.state()
                write_tensors(checkpoint, tensors, {**metadata, "progress": progress})
                saved = time.monotonic()
                _log.info("%s: step %d of at most %d", folder.name, step, trainer.recipe.steps)
                if stop:
                    raise SystemExit(128 + stop[0])
            if trainer.finished:
                return
            trainer.step()


def train(root: Path, folder: Path, metadata: Mapping[str, Any]) -> None:
    """Write `weights`, `log` and, last, `summary`. The test set is read only for the summary."""
    settings, started = metadata["settings"], time.monotonic()
    data, recipe = Dataset.read(root / settings["examples"]), Recipe(**settings["recipe"])
    shape = {
        "vocabulary": len(data.vocabulary),
        "outputs": data.outputs,
        "context": int(np.diff(data.splits["train"].offsets).max()),
        "task": settings["task"],
        "branching": settings["source"].get("s", 2),
    }
    metadata = {**metadata, "shape": shape, "vocabulary": list(data.vocabulary)}
    model: Any = build_model(settings["model"], shape, recipe.weight_seed, root)
    model.to(metadata["device"])
    summary: dict[str, Any] = {
        "status": "trained",
        "parameters": sum(p.numel() for p in model.parameters()),
    }
    log = []
    if hasattr(model, "fit"):
        model.fit(data.splits["train"], data.splits["validation"])
    else:
        _optimise(trainer := Trainer(model, data, recipe), folder, metadata)
        summary["step_kept"], weights = trainer.selected()
        model.load_state_dict(weights)
        summary["steps_taken"], log = trainer.progress.step, trainer.progress.log
        if trainer.progress.diverged:
            summary["status"] = "diverged"
    if summary["status"] == "trained":
        padding = len(data.vocabulary)
        summary["validation_loss"] = score(model, data.splits["validation"], padding)["loss"]
        test = data.splits["test"].up_to(settings["data"].get("max_length") or shape["context"])
        summary["test_examples"] = len(test)
        if len(test):
            scores = score(model, test, padding)
            summary |= {f"test_{name}": value for name, value in scores.items()}
    summary["seconds"] = time.monotonic() - started
    write_tensors(weights_file(folder), model.state_dict(), metadata)
    write_table(folder / "log.parquet", from_rows(log, LOG), metadata)
    write_table(folder / "summary.parquet", from_rows([summary], SUMMARY), metadata)
    (folder / "checkpoint.parquet").unlink(missing_ok=True)
