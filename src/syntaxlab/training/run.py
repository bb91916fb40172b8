"""A trained run: a folder of Parquet files that holds all that is needed to use the model."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from syntaxlab.data.examples import Dataset, Examples
from syntaxlab.data.sources import language_of
from syntaxlab.errors import InputError
from syntaxlab.grammar.language import Language
from syntaxlab.loading import call, load
from syntaxlab.store.arrays import arrays_to_table, table_to_arrays
from syntaxlab.store.parquet import Metadata, read_table, write_table
from syntaxlab.streams import derive
from syntaxlab.training.scoring import choices, predict


def write_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: Mapping[str, Any]) -> None:
    arrays = {
        name: (t.float() if t.dtype == torch.bfloat16 else t).detach().cpu().numpy()
        for name, t in tensors.items()
    }
    write_table(path, arrays_to_table(arrays), metadata)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], Metadata]:
    table, metadata = read_table(path)
    return {name: torch.from_numpy(a) for name, a in table_to_arrays(table).items()}, metadata


def build_model(
    model: Mapping[str, Any], shape: Mapping[str, Any], seed: int, root: Path
) -> nn.Module:
    """The model gets its own settings, and whichever facts of `shape` it asks for."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(derive(seed, "weights"))
        built = call(load(model["target"], root), shape, model["settings"])
    if not isinstance(built, nn.Module):
        raise InputError(f"{model['target']} gave {type(built).__name__}, not a torch.nn.Module.")
    return built


def weights_file(folder: Path, at: int | None = None) -> Path:
    return folder / ("weights.parquet" if at is None else f"step-{at}.parquet")


class Run:
    """`model`, `vocabulary` and `settings`; with `at`, as saved at that training step."""

    def __init__(self, folder: str | Path, at: int | None = None, device: str = "cpu") -> None:
        self.folder = Path(folder)
        if not (path := weights_file(self.folder, at)).exists():
            raise InputError(
                f"{folder}: not the folder of a trained run, as it has no {path.name}."
            )
        tensors, self._metadata = read_tensors(path)
        self.settings: dict[str, Any] = self._metadata["settings"]
        self.vocabulary: list[str] = self._metadata["vocabulary"]
        self.source: dict[str, Any] = self.settings["source"]
        self.seed: int = self.settings["data"]["sample_seed"]
        self._root, self._device = self.folder.resolve().parents[1], device
        self.model = self.untrained(0)
        self.model.load_state_dict(tensors)

    def untrained(self, seed: int) -> Any:
        """The same architecture with fresh weights."""
        model = build_model(self.settings["model"], self._metadata["shape"], seed, self._root)
        return model.to(self._device).eval()

    @property
    def language(self) -> Language:
        if self.source["kind"] not in ("grammar", "rhm"):
            raise InputError(f"{self.folder}: this run was not trained on a grammar.")
        return language_of(self.source)

    @cached_property
    def data(self) -> Dataset:
        return Dataset.read(self._root / self.settings["examples"])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.vocabulary)}

    def encode(self, string: str | Sequence[str]) -> tuple[int, ...]:
        """From tokens separated by spaces, or a sequence of tokens."""
        words = string.split() if isinstance(string, str) else string
        try:
            return tuple(self._numbers[word] for word in words)
        except KeyError as error:
            raise InputError(f"the token {error} is not in the model's vocabulary.") from None

    def decode(self, string: Sequence[int]) -> str:
        return " ".join(self.vocabulary[number] for number in string)

    def too_long(self, string: Sequence[int]) -> bool:
        return len(string) > getattr(self.model, "max_length", len(string))

    def logits(self, strings: Sequence[Sequence[int]]) -> Tensor:
        """[strings, outputs], from token numbers."""
        if any(map(self.too_long, strings)):
            raise InputError(f"the model takes at most {self.model.max_length} tokens.")
        unlabelled = Examples.from_strings(strings, [0] * len(strings))
        return predict(self.model, unlabelled, len(self.vocabulary))

    def predict(self, strings: Iterable[str | Sequence[str]]) -> list[int]:
        """1 or 0 for membership; otherwise the number of the likeliest token or class."""
        encoded = [self.encode(string) for string in strings]
        return choices(self.logits(encoded)).tolist() if encoded else []
