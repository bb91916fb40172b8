"""A trained run: a folder of Parquet files that holds all that is needed to use the model."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from syntaxlab.errors import InputError
from syntaxlab.grammar.language import Language
from syntaxlab.numerics.devices import as_in_jobs
from syntaxlab.sources.languages import language_of
from syntaxlab.spec.abilities import CHART, SAMPLE
from syntaxlab.store import Record
from syntaxlab.tasks.classification import NO_VERDICT, choices, predict
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.next_token.objective import log_predictions
from syntaxlab.tasks.registry import stored_task
from syntaxlab.training.states import states_of
from syntaxlab.training.weights import build_model, read_tensors, weights_file
from syntaxlab.usercode.loading import is_users


class Run:
    """`model`, `vocabulary` and `settings`; with `at`, as saved at that training step."""

    def __init__(self, folder: str | Path, at: int | None = None, device: str = "cpu") -> None:
        self.folder = Path(folder)
        if not (path := weights_file(self.folder, at)).exists():
            raise InputError(
                f"{folder}: not the folder of a trained run, as it has no {path.name}."
            )
        tensors, self._metadata = read_tensors(path)
        self.settings: Record = self._metadata["settings"]
        self.vocabulary: list[str] = self._metadata["vocabulary"]
        self.outputs: int = self._metadata["shape"]["outputs"]
        self.source: Record = self.settings["source"]
        self.seed: int = self.settings["data"]["sample_seed"]
        self.is_users = is_users(self.settings["model"]["target"])
        self._root, self._device = self.folder.resolve().parents[1], device
        self.model = self.untrained(0)
        self.model.load_state_dict(tensors)

    def untrained(self, seed: int) -> Any:
        """The same architecture with fresh weights."""
        model = build_model(self.settings["model"], self._metadata["shape"], seed, self._root)
        return model.to(self._device).eval()

    @cached_property
    def task(self) -> Any:
        """Its spec, whose `source` is the source's."""
        return stored_task(self.settings)

    @property
    def language(self) -> Language:
        if not {CHART, SAMPLE} & self.task.source.offers:
            raise InputError(f"{self.folder}: this run was not trained on a grammar.")
        return language_of(self.task.source)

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

    def seen_in_training(self, strings: Iterable[Sequence[int]]) -> set[tuple[int, ...]]:
        """Return those of the strings that are also among the run's training examples."""
        return self.data.splits["train"].among(strings)

    def too_long(self, string: Sequence[int]) -> bool:
        return len(string) > getattr(self.model, "max_length", len(string))

    def logits(self, strings: Sequence[Sequence[int]]) -> Tensor:
        """[strings, outputs], from token numbers."""
        if any(map(self.too_long, strings)):
            raise InputError(f"the model takes at most {self.model.max_length} tokens.")
        if self.settings["task"] == "next_token":
            by_string = dict(self.log_probabilities(strings))
            return torch.tensor(np.stack([by_string[tuple(s)][-1] for s in strings])).float()
        unlabelled = Examples.from_strings(strings, [0] * len(strings))
        with as_in_jobs(self._device):
            logits = predict(self.model, unlabelled, len(self.vocabulary), self.outputs)
        return logits[:, :1] if self.settings["task"] == "membership" else logits

    def log_probabilities(
        self, strings: Iterable[Sequence[int]]
    ) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
        """Of a language model: each distinct string, with [1 + length, token or end]."""
        distinct = list(dict.fromkeys(map(tuple, strings)))
        with as_in_jobs(self._device):
            yield from log_predictions(self.model, distinct, len(self.vocabulary), self.outputs)

    def states(self, strings: Iterable[str | Sequence[str]]) -> dict[str, list[np.ndarray]]:
        """For each named inner state, an array for each string: as a rule [token, unit]."""
        if not hasattr(self.model, "states"):
            raise InputError(f"{self.folder}: its model has no states().")
        with as_in_jobs(self._device):
            return states_of(self.model, [self.encode(string) for string in strings])

    def predict(self, strings: Iterable[str | Sequence[str]]) -> list[int | None]:
        """1 or 0 for membership, or else the likeliest token or class. None for NaN logits."""
        encoded = [self.encode(string) for string in strings]
        chosen = choices(self.logits(encoded)).tolist() if encoded else []
        return [None if choice == NO_VERDICT else choice for choice in chosen]
