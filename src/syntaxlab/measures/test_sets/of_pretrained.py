"""The measure `tests` for a pretrained model, which cuts each text with its own tokenizer."""

from pathlib import Path

import pyarrow as pa

from syntaxlab.measures.language_model.of_pretrained import scores_against_truth
from syntaxlab.measures.test_sets import scoring
from syntaxlab.measures.test_sets.of_run import SCHEMA, read_contents, truth_of
from syntaxlab.measures.test_sets.specs import PretrainedTest
from syntaxlab.measures.test_sets.tokenising import by_spaces
from syntaxlab.models.interface import Words
from syntaxlab.models.pretrained.string_model import PretrainedOnStrings
from syntaxlab.sources.suites.contents import Pairs, Suite
from syntaxlab.sources.word_order import reordered
from syntaxlab.store.schema import from_rows
from syntaxlab.training.pretrained import PretrainedRun


def _against_truth(
    model: PretrainedOnStrings, strings: list[Words], truth: scoring.Truth
) -> list[scoring.Row]:
    """Return each string's mean KL(grammar ‖ model) per word, and the grammar's own loss on it."""
    numbers = {word: number for number, word in enumerate(truth.tokens)}
    encoded = [tuple(numbers[word] for word in string) for string in strings]
    scores = scores_against_truth(model, truth.tokens, encoded, truth.next_tokens)
    return [
        {"kl": each[:, 2].mean(), "oracle_loss": truth.loss(string)}
        for string, each in zip(encoded, scores, strict=True)
    ]


def _scored(model: PretrainedOnStrings, spec: PretrainedTest, root: Path) -> list[scoring.Row]:
    contents = read_contents(spec, root, with_labels=False)
    if isinstance(contents, Suite):
        return scoring.score_suite(model, contents, by_spaces)
    if isinstance(contents, Pairs):
        return scoring.score_pairs(
            model, contents.pairs, lambda text: reordered(by_spaces(text), spec.word_order)
        )
    strings = [reordered(words, spec.word_order) for words in contents.strings]
    rows = scoring.score_sentences(model, strings)
    if spec.has_truth and model.start_token:
        exact = _against_truth(model, strings, truth_of(root / spec.path))
        rows = [row | more for row, more in zip(rows, exact, strict=True)]
    return [row | {"text": " ".join(words)} for row, words in zip(rows, strings, strict=True)]


def measure(run: PretrainedRun, spec: PretrainedTest, root: Path) -> pa.Table:
    """Score a pretrained model on a test set, and return a row for each item, in the file's order.

    With no start token a sentence's first token is unscored, so there is no loss to report.
    """
    model = run.on_strings()
    blank = {} if model.start_token else {"loss": None}
    rows = _scored(model, spec, root)
    return from_rows(({"item": k, **row, **blank} for k, row in enumerate(rows)), SCHEMA)
