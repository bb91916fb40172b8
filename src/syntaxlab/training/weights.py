"""Building a model, and its tensors as a file."""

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
    return folder / ("weights.parquet" if at is None else f"step-{at}.parquet")


def build_model(model: Record, shape: Record, seed: int, root: Path) -> nn.Module:
    """The model gets its own settings, and whichever facts of `shape` it asks for.

    A built-in one is found by its kind, so its module may move.
    """
    target = model["target"] if is_users(model["target"]) else MODELS[model["kind"]].target
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(derive(seed, "weights"))
        built = call(load(target, root), shape, model["settings"])
    if not isinstance(built, nn.Module):
        raise InputError(f"{model['kind']} gave {type(built).__name__}, not a torch.nn.Module.")
    return built
