"""A trained run: a folder of Parquet files that holds all that is needed to use the model."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.language import Language
from syntaxlab.models.interface import StringModel, Words
from syntaxlab.numerics.devices import as_in_jobs
from syntaxlab.sources.languages import language_of
from syntaxlab.spec.abilities import CHART, POSITION_LOGITS, SAMPLE, VERDICT
from syntaxlab.store import Record
from syntaxlab.tasks.classification import NO_VERDICT, choices, predict
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.next_token.objective import log_predictions
from syntaxlab.tasks.registry import stored_task
from syntaxlab.tasks.transduction.decoding import before_end, decode
from syntaxlab.training.seen import seen_examples
from syntaxlab.training.string_model import ModuleOnStrings
from syntaxlab.training.untrained import with_fresh_weights
from syntaxlab.training.weights import build_model, read_tensors, weights_file
from syntaxlab.usercode.loading import is_users

String = str | Sequence[str]  # tokens separated by spaces, or given one by one


def _split(string: String) -> Words:
    return tuple(string.split() if isinstance(string, str) else string)


class Run:
    """A trained model, loaded from its folder with its vocabulary and settings.

    With `at`, the weights are those that were saved at that training step. `docs/python.md` lists
    the public methods and attributes.
    """

    is_pretrained = False

    def __init__(self, folder: str | Path, at: int | None = None, device: str = "cpu") -> None:
        self.folder = Path(folder)
        if not (path := weights_file(self.folder, at)).exists():
            raise InputError(
                f"{folder}: not the folder of a trained run, as it has no {path.name}."
            )
        tensors, self._metadata = read_tensors(path)
        self.settings: Record = self._metadata["settings"]
        if "recipe" not in self.settings:
            raise InputError(
                f"{folder}: the run of a pretrained model holds no weights. To score sentences, "
                f"name the model as hf:{self.settings['model']['settings']['location']}."
            )
        self.vocabulary: list[str] = self._metadata["vocabulary"]
        self.outputs: int = self._metadata["shape"]["outputs"]
        self.source: Record = self.settings["source"]
        self.seed: int = self.settings["data"]["sample_seed"]
        self.is_users = is_users(self.settings["model"]["target"])
        self.root, self._device = self.folder.resolve().parents[1], device
        self.model: Any = self._build(0).to(device).eval()
        self.model.load_state_dict(tensors)

    def _build(self, seed: int) -> nn.Module:
        offered = {**self._metadata["shape"], "tokens": self.vocabulary}
        return build_model(self.settings["model"], offered, seed, self.root)

    def untrained(self, seed: int) -> Any:
        """Return the same architecture with new random weights.

        Raise `NotApplicable` for a user's model that has no parameters, or that loads weights which
        cannot be initialised again.
        """
        model = with_fresh_weights(self._build, seed) if self.is_users else self._build(seed)
        return model.to(self._device).eval()

    def snapshots(self) -> Iterator[tuple[int, "Run"]]:
        """Yield (step, `Run`) for each training step at which the weights were saved."""
        for step in self.settings["recipe"].get("snapshots", ()):
            if weights_file(self.folder, step).exists():
                yield step, Run(self.folder, step, self._device)

    def on_strings(self, module: nn.Module | None = None) -> StringModel:
        """Wrap the trained model so that it takes strings of words in place of token ids.

        If `module` is given, it is wrapped instead, and must have the same vocabulary.
        """
        module, unknown = self.model if module is None else module, self._metadata["unknown_words"]
        return ModuleOnStrings(module, self.vocabulary, self.outputs, unknown, self._device)

    @cached_property
    def task(self) -> Any:
        """The settings of the task on which the model was trained.

        Their attribute `source` describes where the data came from, such as a grammar or a corpus.
        """
        return stored_task(self.settings)

    @property
    def is_recogniser(self) -> bool:
        return VERDICT in self.task.needs

    @property
    def language(self) -> Language:
        if not {CHART, SAMPLE} & self.task.source.offers:
            raise InputError(f"{self.folder}: this run was not trained on a grammar.")
        return language_of(self.task.source)

    @cached_property
    def data(self) -> Dataset:
        """The run's training, validation and test examples."""
        return Dataset.read(self.root / self.settings["examples"])

    @cached_property
    def seen(self) -> Examples:
        """The examples that the model was trained on, including those of any pre-training."""
        return seen_examples(self.root, self.settings, self.data)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.vocabulary)}

    def encode(self, string: String) -> Tokens:
        """Return the token numbers of a string, or raise `InputError` for an unknown token."""
        try:
            return tuple(self._numbers[word] for word in _split(string))
        except KeyError as error:
            raise InputError(f"the token {error} is not in the model's vocabulary.") from None

    def words(self, string: Sequence[int]) -> Words:
        """Return the tokens that these token numbers stand for."""
        return tuple(self.vocabulary[number] for number in string)

    def decode(self, string: Sequence[int]) -> str:
        """Return the tokens that these token numbers stand for, separated by spaces."""
        return " ".join(self.words(string))

    def seen_in_training(self, strings: Iterable[Sequence[int]]) -> set[Tokens]:
        """Return those of the strings that the model was trained or pre-trained on."""
        return self.seen.among(strings)

    def too_long(self, string: Sequence[int]) -> bool:
        return len(string) > getattr(self.model, "max_length", len(string))

    def logits(self, strings: Sequence[Sequence[int]]) -> Tensor:
        """Return logits [strings, outputs] for strings of token ids.

        A legal/illegal classifier has one logit per string. For a language model, each row holds
        the log-probabilities of the token that follows the whole string.
        """
        if any(map(self.too_long, strings)):
            raise InputError(f"the model takes at most {self.model.max_length} tokens.")
        encoded, sizes = list(map(tuple, strings)), (len(self.vocabulary), self.outputs)
        with as_in_jobs(self._device):
            if POSITION_LOGITS in self.task.needs:
                last = {s: logs[-1] for s, logs in log_predictions(self.model, encoded, *sizes)}
                return torch.tensor(np.stack([last[string] for string in encoded])).float()
            logits = predict(self.model, Examples.from_strings(encoded, [0] * len(encoded)), *sizes)
        return logits[:, :1] if self.is_recogniser else logits

    def states(self, strings: Iterable[String]) -> dict[str, list[np.ndarray]]:
        """Return the model's hidden activations by layer name, with one array for each string.

        An array's shape is usually [position, hidden unit].
        """
        if not hasattr(self.model, "states"):
            raise InputError(f"{self.folder}: its model has no states().")
        return self.on_strings().states(list(map(_split, strings)))

    def transduce(self, inputs: Iterable[String], cap: int | None = None) -> list[str | None]:
        """Return the output of a model of the task `transduction` for each input, as text.

        An output is None if the model's logits are NaN, or if it has not ended within `cap` tokens.
        By default the cap is three times the input's length plus that of a long training example.
        """
        if self.settings["task"] != "transduction":
            raise InputError(f"{self.folder}: its task is not transduction.")
        strings = [self.words(self.encode(string)) for string in inputs]
        caps = [1 + (3 * len(s) + self.task.longest if cap is None else cap) for s in strings]
        with as_in_jobs(self._device):
            answers = decode(self.model, self.task, self.vocabulary, strings, caps)
        return [
            " ".join(before_end(each))
            if each is not None and (self.task.fixed_length or None in each)
            else None
            for each in answers
        ]

    def predict(self, strings: Iterable[String]) -> list[int | None]:
        """Return the model's prediction for each string, or None where its logits are NaN.

        A recogniser gives 1 for legal and 0 for illegal. Any other model gives the id of the
        likeliest token or class.
        """
        if self.settings["task"] == "transduction":
            raise InputError(f"{self.folder}: its model gives strings, so use transduce().")
        encoded = [self.encode(string) for string in strings]
        chosen = choices(self.logits(encoded)).tolist() if encoded else []
        return [None if choice == NO_VERDICT else choice for choice in chosen]
