"""The run of a pretrained model. Its folder says where the weights are, and holds no copy."""

from functools import cached_property
from pathlib import Path
from typing import Any

from syntaxlab.models.interface import Words
from syntaxlab.models.pretrained.loading import load_model, with_fresh_weights
from syntaxlab.models.pretrained.string_model import PretrainedOnStrings
from syntaxlab.numerics.devices import prepare_process
from syntaxlab.sources.stored_sentences import stored_sentences
from syntaxlab.sources.word_order import reordered
from syntaxlab.spec.abilities import SENTENCES
from syntaxlab.store import Record
from syntaxlab.store.parquet import read_metadata, write_table
from syntaxlab.store.schema import from_rows
from syntaxlab.store.summary import LOG, SUMMARY
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.training.run import Run
from syntaxlab.training.weights import weights_file, write_tensors


def register(root: Path, folder: Path, metadata: Record) -> None:
    """Check that a pretrained model loads, and write its run's files, with no weights or steps."""
    device = prepare_process(metadata["device"], metadata["threads"])
    module = load_model(metadata["settings"]["model"]["settings"], device).module
    summary = {"status": "pretrained", "parameters": sum(p.numel() for p in module.parameters())}
    metadata = {**metadata, "device": device}
    write_tensors(weights_file(folder), {}, metadata)
    write_table(folder / "log.parquet", from_rows([], LOG), metadata)
    write_table(folder / "summary.parquet", from_rows([summary], SUMMARY), metadata)


class PretrainedRun(Run):
    """A pretrained model, with the source on which a measure is to test it.

    `on_source` holds the stored settings of that source's data set, if the measure has one. The
    vocabulary and its token numbers are the source's, so the model is reached only through
    `on_strings`.
    """

    is_pretrained = True

    def __init__(self, folder: Path, on_source: Record, device: str = "cpu") -> None:
        self.folder, self.root, self._device = folder, folder.resolve().parents[1], device
        self.settings = read_metadata(weights_file(folder))["settings"] | on_source
        self.is_users = False
        self._on_strings = load_model(self.settings["model"]["settings"], device)
        self.model = self._on_strings.module
        if on_source:
            self.source, self.seed = on_source["source"], on_source["data"]["sample_seed"]
            self.vocabulary = list(self.data.vocabulary)

    def untrained(self, seed: int) -> Any:
        return with_fresh_weights(self.model, seed).to(self._device)

    def on_strings(self, module: Any = None) -> PretrainedOnStrings:
        model = self._on_strings
        return PretrainedOnStrings(module or model.module, model.subwords, model.start_token)

    @cached_property
    def data(self) -> Dataset:
        """The source's test examples. Those of a file keep every word, and so have no `<unk>`."""
        if SENTENCES not in self.task.source.offers:
            return Dataset.read(self.root / self.settings["examples"])
        sentences = stored_sentences(self.task.source, self.root)
        words: Words = tuple(dict.fromkeys(word for each in sentences for word in each.tokens))
        numbers = {word: number for number, word in enumerate(words)}
        tested = (reordered(s.tokens, self.task.word_order) for s in sentences if s.split == "test")
        strings = [[numbers[word] for word in string] for string in tested]
        test = Examples.from_strings(strings, [0] * len(strings))
        return Dataset({"test": test}, words, len(words) + 1)
