"""How a unit of each stage is made. Torch is imported only where a model is involved."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from syntaxlab.errors import InputError, NotApplicable
from syntaxlab.loading import call, load
from syntaxlab.store.parquet import read_table, write_table

Record = Mapping[str, Any]


@functools.cache
def prepare_torch(device: str, threads: int) -> str:
    """Set threads and precision, and return the device to use."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    import torch

    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    if device == "cpu" or (device == "auto" and not torch.cuda.is_available()):
        return "cpu"
    if not torch.cuda.is_available():
        raise InputError(
            "device is cuda, but torch finds no GPU. "
            "SYNTAXLAB_TORCH=cuda ./run installs the CUDA build."
        )
    torch.backends.cudnn.allow_tf32 = False
    torch.use_deterministic_algorithms(True, warn_only=True)
    return "cuda"


def _offered(root: Path, source: Record) -> dict[str, Any]:
    return {"source": source, "path": root / source.get("path", "")}


def make_data(root: Path, unit: Record, metadata: Record) -> None:
    settings = dict(unit["settings"])
    dataset = call(load(unit["target"]), _offered(root, settings.pop("source")), settings)
    dataset.write(root / unit["files"][0], metadata)


def make_run(root: Path, unit: Record, metadata: Record) -> None:
    load(unit["target"])(root, root / unit["path"], metadata)


@functools.lru_cache(maxsize=1)
def _trained(folder: Path, at: int | None, device: str) -> Any:
    from syntaxlab.training.run import Run

    (summary,) = read_table(folder / "summary.parquet")[0].to_pylist()
    if summary["status"] != "trained":
        raise NotApplicable(f"the run {summary['status']}")
    if at is not None and at > summary["steps_taken"]:
        raise NotApplicable(f"training stopped before step {at}")
    return Run(folder, at, device)


def _plain(value: Any) -> Any:
    """An array or a tensor as Python's own numbers."""
    return value.tolist() if hasattr(value, "tolist") else value


def _as_table(result: Any) -> pa.Table:
    """A user's measure may give one row as a dict, a list of them, or a DataFrame."""
    if isinstance(result, pa.Table):
        return result
    if hasattr(result, "to_parquet"):
        return pa.Table.from_pandas(result, preserve_index=False)
    rows = [result] if isinstance(result, Mapping) else result
    if not isinstance(rows, list) or not all(isinstance(row, Mapping) for row in rows):
        raise InputError(
            "a measure must return a dict, a list of dicts or a DataFrame, "
            f"not {type(result).__name__}."
        )
    names = dict.fromkeys(name for row in rows for name in row)
    return pa.table({name: [_plain(row.get(name)) for row in rows] for name in names})


def make_measure(root: Path, unit: Record, metadata: Record) -> None:
    settings = unit["settings"]
    try:
        if "run" in settings:
            import torch

            offered = {"run": _trained(root / settings["run"], settings["at"], metadata["device"])}
            if not unit["target"].startswith("syntaxlab."):  # a user's may alter the model, or draw
                _trained.cache_clear()
                torch.manual_seed(offered["run"].seed)
        else:
            offered = _offered(root, settings["source"])
        table = _as_table(call(load(unit["target"], root), offered, settings["measure"]))
    except NotApplicable as reason:
        table, metadata = pa.table({}), {**metadata, "skipped": str(reason)}
    write_table(root / unit["files"][0], table, metadata)


STAGES = {"data": make_data, "train": make_run, "measure": make_measure}
