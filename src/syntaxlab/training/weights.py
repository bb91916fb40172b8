"""Building a model with fresh weights, and reading and writing its tensors."""

import copy
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from syntaxlab.errors import InputError
from syntaxlab.models.specs import MODELS
from syntaxlab.numerics.rng import derive
from syntaxlab.store import Record
from syntaxlab.store.arrays import arrays_to_table, table_to_arrays
from syntaxlab.store.parquet import read_table, write_table
from syntaxlab.usercode.global_random import seeded_globals
from syntaxlab.usercode.loading import call, is_users, load


def write_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: Record) -> None:
    arrays = {
        name: (t.float() if t.dtype == torch.bfloat16 else t).detach().cpu().numpy()
        for name, t in tensors.items()
    }
    write_table(path, arrays_to_table(arrays), metadata)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], Record]:
    table, metadata = read_table(path)
    return {name: torch.from_numpy(a) for name, a in table_to_arrays(table).items()}, metadata


def weights_file(folder: Path, at: int | None = None) -> Path:
    """Return the file of a run's final weights, or of its snapshot at the training step `at`."""
    return folder / ("weights.parquet" if at is None else f"step-{at}.parquet")


def build_model(model: Record, shape: Record, seed: int, root: Path) -> nn.Module:
    """Build a model with new random weights from `model`, its stored description.

    The description holds the model's name (`kind`), its constructor's import path (`target`) and
    the constructor's arguments (`settings`). `shape` holds facts about the data, such as the
    vocabulary size, and each is passed to the constructor if it has a parameter of that name. A
    constructor in a user's file is loaded from the file's copy in the results folder `root`. A
    built-in model is looked up by `kind`, in case its stored import path is out of date.
    """
    target = model["target"] if is_users(model["target"]) else MODELS[model["kind"]].target
    with torch.random.fork_rng(devices=[]), seeded_globals(derive(seed, "constructor")):
        torch.default_generator.manual_seed(0)  # what a file draws on import is the same for all
        constructor = load(target, root)
        torch.default_generator.manual_seed(derive(seed, "weights"))
        built = call(constructor, {k: copy.copy(v) for k, v in shape.items()}, model["settings"])
    if not isinstance(built, nn.Module):
        raise InputError(f"{model['kind']} gave {type(built).__name__}, not a torch.nn.Module.")
    return built
