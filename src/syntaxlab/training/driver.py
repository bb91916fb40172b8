"""The job that trains one model, saves checkpoints on the way, and writes the run's folder."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch

from syntaxlab.numerics.devices import prepare_process
from syntaxlab.numerics.rng import derive
from syntaxlab.spec.recipe import Recipe
from syntaxlab.store import Record
from syntaxlab.store.parquet import write_table
from syntaxlab.store.schema import from_rows
from syntaxlab.store.summary import LOG, SUMMARY
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.registry import stored_task
from syntaxlab.training.budget import within_budget
from syntaxlab.training.fine_tuning import start_from_parent
from syntaxlab.training.loop import Objective, Trainer
from syntaxlab.training.progress import Reporter
from syntaxlab.training.seen import seen_examples
from syntaxlab.training.weights import build_model, read_tensors, weights_file, write_tensors
from syntaxlab.usercode.global_random import seed_globals
from syntaxlab.usercode.loading import call, load

CHECKPOINT_SECONDS = 30


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Catch SIGTERM and SIGINT within the block, and yield the list in which they are collected.

    The caller can then finish its training step and save a checkpoint before it exits.
    """
    received: list[int] = []
    kinds = signal.SIGTERM, signal.SIGINT
    before = [signal.signal(kind, lambda number, _: received.append(number)) for kind in kinds]
    try:
        yield received
    finally:
        for kind, handler in zip(kinds, before, strict=True):
            signal.signal(kind, handler)


def _optimise(trainer: Trainer, folder: Path, metadata: Record, started: float) -> float:
    """Train to the end, resuming from the checkpoint in `folder` if there is one.

    `metadata` is stored with each checkpoint and snapshot of the weights. `started` is the
    `time.monotonic()` at which this job began. Return `started` minus the seconds of training
    before the resumed checkpoint, from which the caller can compute the total training time.
    """
    checkpoint, saved = folder / "checkpoint.parquet", time.monotonic()
    if checkpoint.exists():
        tensors, stored = read_tensors(checkpoint)
        trainer.restore(tensors, stored["progress"])
        started -= stored.get("seconds", 0)
    reporter = Reporter(folder.name, trainer)
    with _deferred_signals() as stop:
        while True:
            step = trainer.progress.step
            if step in trainer.recipe.snapshots:
                write_tensors(weights_file(folder, step), trainer.weights(), metadata)
            if stop or time.monotonic() - saved > CHECKPOINT_SECONDS:
                tensors, progress = trainer.state()
                so_far = {"progress": progress, "seconds": time.monotonic() - started}
                write_tensors(checkpoint, tensors, {**metadata, **so_far})
                saved = time.monotonic()
                if stop:
                    raise SystemExit(128 + stop[0])
            if trainer.finished:
                return started
            trainer.step()
            reporter.after_step()


def _objective(settings: Record, data: Dataset) -> Objective:
    arguments = {"data": data, "task": stored_task(settings)}
    return cast(Objective, call(load(settings["objective"]), arguments, {}))


def _scores(model: Any, objective: Objective, settings: Record, root: Path) -> Record:
    """Return a trained model's validation loss and its test results, such as loss and accuracy.

    The keys are column names. The result also gives the test set's size and hash. Statistics on
    whether test examples were seen in training count the model's pre-training data too.
    """
    splits = {**objective.data.splits, "train": seen_examples(root, settings, objective.data)}
    testing = _objective(settings, replace(objective.data, splits=splits))
    validation, test = objective.data.splits["validation"], objective.data.splits["test"]
    return {
        "validation_loss": objective.score(model, validation)["loss"],
        "test_examples": len(test),
        "test_set": test.digest(),
        **(testing.test_summary(model) if len(test) else {}),
    }


def train(root: Path, folder: Path, metadata: Record) -> None:
    """Train the model that `metadata` describes, and write its weights, log and summary.

    They go in `folder`, and `root` is the results folder. The summary is written last, and is the
    only one of these files that depends on the test set.
    """
    device = prepare_process(metadata["device"], metadata["threads"])
    settings, started = metadata["settings"], time.monotonic()
    task, recipe = stored_task(settings), Recipe(**settings["recipe"])
    data = Dataset.read(root / settings["examples"])
    objective = _objective(settings, data)
    context = int(np.diff(data.splits["train"].offsets).max())
    if not recipe.steps:  # its few training examples say little of the lengths that it will meet
        context = max(context, task.longest)
    shape = {
        "vocabulary": len(data.vocabulary),
        "outputs": data.outputs,
        "context": context,
        "task": task.name,
        "branching": getattr(task.source, "s", 2),
    }
    offered = {**shape, "tokens": list(data.vocabulary)}
    summary: dict[str, Any] = {"status": "trained"}
    if budget := recipe.parameter_budget:
        settings = {**settings, "model": within_budget(settings["model"], budget, offered, root)}
        summary["budget_width"] = settings["model"]["settings"]["width"]
    built: dict[str, Any] = {"device": device, "shape": shape, "vocabulary": list(data.vocabulary)}
    built["unknown_words"] = data.unknown_words
    metadata = {**metadata, **built, "settings": settings}
    model: Any = build_model(settings["model"], offered, recipe.weight_seed, root)
    if settings["init_from"]:
        start_from_parent(model, settings, offered, root)
    model.to(device)
    summary["parameters"] = sum(p.numel() for p in model.parameters())
    log = []
    if hasattr(model, "fit"):
        torch.manual_seed(derive(recipe.weight_seed, "fit"))
        seed_globals(derive(recipe.weight_seed, "fit"))
        model.fit(data.splits["train"], data.splits["validation"])
        objective.check(model)
        summary |= {"passes": 1.0, "stopped_by": "data"}
    else:
        objective.check(model)
        trainer = Trainer(model, objective, recipe)
        started = _optimise(trainer, folder, metadata, started)
        summary["step_kept"] = trainer.load_kept_weights()
        summary |= {"passes": trainer.passes, "stopped_by": trainer.stopped_by}
        summary["steps_taken"], log = trainer.progress.step, trainer.progress.log
        if trainer.progress.diverged:
            summary["status"] = "diverged"
    if summary["status"] == "trained":
        summary |= _scores(model, objective, settings, root)
    summary["seconds"] = time.monotonic() - started
    write_tensors(weights_file(folder), model.state_dict(), metadata)
    write_table(folder / "log.parquet", from_rows(log, LOG), metadata)
    write_table(folder / "summary.parquet", from_rows([summary], SUMMARY), metadata)
    (folder / "checkpoint.parquet").unlink(missing_ok=True)
