"""Finding the tokens that a model will know, before its data set has been made."""

import tempfile
from pathlib import Path

from syntaxlab.config.inputs import Inputs
from syntaxlab.grammar.cfg import UNKNOWN
from syntaxlab.sources import corpus
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.specs import Corpus, DrawnPairs
from syntaxlab.spec.abilities import CHART, SAMPLE
from syntaxlab.spec.base import Source, Task
from syntaxlab.usercode.loading import call, load

#: A text of more characters than this is taken to have a rare word, and so the token `<unk>`.
LONG_TEXT = 1_000_000


def generates_strings(source: Source) -> bool:
    """Return whether a data source can sample or parse strings, like a grammar."""
    return bool({SAMPLE, CHART} & source.offers)


def reads_characters(task: Task) -> bool:
    """Return whether the task's tokens are the characters of a corpus."""
    return isinstance(task.source, Corpus) and not getattr(task, "by_word", False)


class Vocabularies:
    """The vocabularies of tasks, found before their data sets are made. Each file is read once."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._of_files: dict[str, frozenset[str]] = {}

    def _of_file(self, task: Task) -> frozenset[str]:
        source = task.source
        if isinstance(source, Corpus) and source.original and reads_characters(task):
            return frozenset(corpus.Corpus(source.original).vocabulary)
        if isinstance(source, Corpus) and source.size > LONG_TEXT and not reads_characters(task):
            return frozenset([UNKNOWN])
        with tempfile.TemporaryDirectory() as folder:
            path = source.stored()["path"]
            self._inputs.writers[path](Path(folder, path))
            data = call(load(task.target), {"task": task, "root": Path(folder)}, {})
        return frozenset(data.vocabulary)

    def of(self, task: Task) -> frozenset[str]:
        """Return the tokens that a model trained on this task will know.

        A long corpus with words as tokens is not read in full. It is assumed to have a rare word,
        and so the token `<unk>`. The result then holds `<unk>` alone, which is enough to show that
        the model accepts any word.
        """
        if isinstance(task.source, DrawnPairs):
            return frozenset(task.source.vocabulary)
        if generates_strings(task.source):
            return frozenset(language_of(task.source).tokens)
        # A vocabulary comes from the whole training split, whichever examples are drawn from it.
        key = repr([task.source.record(), task.replace(P=1, sample_seed=0).stored()])
        if key not in self._of_files:
            self._of_files[key] = self._of_file(task)
        return self._of_files[key]
