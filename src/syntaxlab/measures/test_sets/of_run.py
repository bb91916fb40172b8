"""The measure `tests`: read one test set, and score a trained run on each of its items."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from syntaxlab.measures.test_sets import scoring
from syntaxlab.measures.test_sets.specs import NamedTest
from syntaxlab.measures.test_sets.tokenising import (
    Tokeniser,
    by_characters,
    by_spaces,
    word_tokeniser,
)
from syntaxlab.models.interface import UNKNOWN, Words
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.specs import stored_source
from syntaxlab.sources.suites.contents import Contents, Pairs, Strings, Suite, contents_from_json
from syntaxlab.store.parquet import read_metadata
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.next_token.sampler import oracle_of
from syntaxlab.training.run import Run

SCHEMA = schema(
    "item:int phenomenon:str text:str bad_text:str label:int correct:bool all_predictions:bool "
    "tie:bool chance:float score:float bad_score:float loss:float oracle_loss:float kl:float "
    "tokens:int words:int unknown_words:int seen_in_training:bool no_verdict:bool"
)


def _contents(run: Run, spec: NamedTest, root: Path) -> Contents:
    """Return a test file's contents, or the test split of a data set by its tokens' spelling."""
    if not spec.is_drawn:
        return contents_from_json((root / spec.path).read_text(encoding="utf-8"))
    data = Dataset.read(root / spec.path)
    examples = data.splits["test"]
    strings = [tuple(data.vocabulary[token] for token in string) for string in examples.strings()]
    return Strings(strings=strings, labels=examples.labels.tolist() if run.is_recogniser else None)


def _truth(path: Path) -> scoring.Truth:
    """Return the distribution of a data set's grammar, with no limit on length, depth or rules."""
    language = language_of(stored_source(read_metadata(path)["settings"]["source"]))
    return scoring.Truth(language.tokens, oracle_of(language).next_tokens)


def _tokeniser(run: Run, spec: NamedTest) -> Tokeniser:
    """Return the function that cuts the raw sentences of a pair or a suite into tokens."""
    if spec.tokenising != "words":
        return by_characters if spec.tokenising == "characters" else by_spaces
    counts = np.bincount(run.data.splits["train"].flat, minlength=len(run.vocabulary))
    return word_tokeniser(dict(zip(run.vocabulary, counts.tolist(), strict=True)))


def _strings(contents: Strings, spec: NamedTest) -> list[Words]:
    """Return the strings that the model reads: the test's own, or windows of its running text."""
    characters = spec.tokenising == "characters"
    if spec.window and contents.running_text:
        text = (by_characters if characters else by_spaces)(contents.running_text)
        return [text[start : start + spec.window] for start in range(0, len(text), spec.window)]
    return list(map(by_characters, contents.texts())) if characters else contents.strings


def _seen_in_training(run: Run, strings: list[Words]) -> list[bool]:
    """Return whether each string is a training example, once its unknown words are `<unk>`."""
    numbers = {token: number for number, token in enumerate(run.vocabulary)}
    unknown = numbers.get(UNKNOWN, -1)
    encoded = [tuple(numbers.get(word, unknown) for word in string) for string in strings]
    seen = run.seen_in_training(encoded)
    return [string in seen for string in encoded]


def _scored(run: Run, spec: NamedTest, root: Path) -> tuple[list[scoring.Row], list[Words]]:
    """Return a row of scores for each item, and the tokens of each item's first sentence."""
    model, contents = run.on_strings(), _contents(run, spec, root)
    if isinstance(contents, Pairs | Suite):
        tokenise = _tokeniser(run, spec)
        if isinstance(contents, Pairs):
            rows = scoring.score_pairs(model, contents.pairs, tokenise, run.is_recogniser)
        else:
            rows = scoring.score_suite(model, contents, tokenise)
        return rows, [tokenise(row["text"]) for row in rows]
    strings = _strings(contents, spec)
    if contents.labels is not None:
        rows = scoring.score_labelled(model, strings, contents.labels)
    else:
        truth = _truth(root / spec.path) if spec.has_truth else None
        rows = scoring.score_sentences(model, strings, truth)
    for row, string in zip(rows, strings, strict=True):
        row["text"] = ("" if spec.tokenising == "characters" else " ").join(string)
    return rows, strings


def measure(run: Run, spec: NamedTest, root: Path) -> pa.Table:
    """Return a row for each item of the test set, in the order of its file."""
    rows, strings = _scored(run, spec, root)
    if not spec.window:  # a window of a corpus would almost never equal a test string
        for row, seen in zip(rows, _seen_in_training(run, strings), strict=True):
            row["seen_in_training"] = seen
    return from_rows(({"item": k, **row} for k, row in enumerate(rows)), SCHEMA)
