"""The measure `tests`: read one test set, and score a trained run on each of its items."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from syntaxlab.grammar.cfg import UNKNOWN
from syntaxlab.measures.test_sets import scoring
from syntaxlab.measures.test_sets.specs import NamedTest
from syntaxlab.measures.test_sets.tokenising import (
    Tokeniser,
    by_characters,
    by_spaces,
    word_tokeniser,
)
from syntaxlab.models.interface import Words
from syntaxlab.sources.suites.contents import Contents, Pairs, Strings, Suite, contents_from_json
from syntaxlab.sources.word_order import NORMAL, reorder_corpus, reordered
from syntaxlab.store.parquet import read_metadata
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.next_token.from_language import ordered_language
from syntaxlab.tasks.next_token.sampler import oracle_of
from syntaxlab.tasks.registry import stored_task
from syntaxlab.training.run import Run

SCHEMA = schema(
    "item:int phenomenon:str text:str bad_text:str label:int correct:bool all_predictions:bool "
    "tie:bool chance:float score:float bad_score:float loss:float oracle_loss:float kl:float "
    "tokens:int words:int unknown_words:int seen_in_training:bool no_verdict:bool"
)


def read_contents(spec: NamedTest, root: Path, with_labels: bool) -> Contents:
    """Read a test's items from its parsed file, or from the test split of a generated data set.

    A data set's token numbers are converted back to text. `spec.path` is relative to `root`.
    """
    if not spec.is_drawn:
        return contents_from_json((root / spec.path).read_text(encoding="utf-8"))
    data = Dataset.read(root / spec.path)
    examples = data.splits["test"]
    strings = [tuple(data.vocabulary[token] for token in string) for string in examples.strings()]
    return Strings(strings=strings, labels=examples.labels.tolist() if with_labels else None)


def truth_of(path: Path) -> scoring.Truth:
    """Return the exact next-token distribution of the grammar behind the data set at `path`.

    It ignores any limits that the data set put on length, depth or the rules used.
    """
    language = ordered_language(stored_task(read_metadata(path)["settings"]))
    assert language is not None
    return scoring.Truth(language.tokens, oracle_of(language).next_tokens)


def _spelled(words: Words, spec: NamedTest) -> Words:
    """Return a test sentence in the word order and the kind of token that `spec` asks for.

    The words are rearranged by `spec.word_order`, such as "reversed". They are then split into
    characters if `spec.tokenising` is "characters".
    """
    words = reordered(words, spec.word_order)
    return by_characters(" ".join(words)) if spec.tokenising == "characters" else words


def tokeniser_of(run: Run, spec: NamedTest) -> Tokeniser:
    """Return the function that cuts a minimal pair's or SyntaxGym item's raw text into tokens."""
    if spec.tokenising == "characters" and spec.word_order == NORMAL:
        return by_characters  # which keeps the space that begins a region
    cut: Tokeniser = by_spaces
    if spec.tokenising == "words":
        counts = np.bincount(run.data.splits["train"].flat, minlength=len(run.vocabulary))
        cut = word_tokeniser(dict(zip(run.vocabulary, counts.tolist(), strict=True)))
    return lambda text: _spelled(cut(text), spec)


def _windows(text: str, size: int, spec: NamedTest) -> list[Words]:
    """Return a running text in windows of `size` tokens, of which the last may be shorter."""
    by_word = spec.tokenising != "characters"
    tokens = np.array(by_spaces(text) if by_word else by_characters(text), object)
    if spec.word_order != NORMAL:
        reorder_corpus(tokens, text, spec.word_order, by_word, cuts=[])
    return [tuple(tokens[start : start + size]) for start in range(0, len(tokens), size)]


def _strings(contents: Strings, spec: NamedTest) -> list[Words]:
    """Return the token sequences of a test file on which to score the model.

    If the model was trained on fixed-size windows of a corpus and the file is running text, the
    text is cut into windows of that size. Otherwise the file's strings are used one by one.
    """
    if spec.window and contents.running_text:
        return _windows(contents.running_text, spec.window, spec)
    return [_spelled(words, spec) for words in contents.strings]


def _seen_in_training(run: Run, strings: list[Words]) -> list[bool]:
    """Return whether each string is a training example, once its unknown words are `<unk>`."""
    numbers = {token: number for number, token in enumerate(run.vocabulary)}
    unknown = numbers.get(UNKNOWN, -1)
    encoded = [tuple(numbers.get(word, unknown) for word in string) for string in strings]
    seen = run.seen_in_training(encoded)
    return [string in seen for string in encoded]


def _scored(run: Run, spec: NamedTest, root: Path) -> tuple[list[scoring.Row], list[Words]]:
    """Score the trained model on a test set, and return a row and a token sequence for each item.

    An item is a string, a minimal pair or a SyntaxGym item. Its row holds results such as the loss
    and whether the model was correct. Its tokens are those of its first sentence.
    """
    model, contents = run.on_strings(), read_contents(spec, root, run.is_recogniser)
    if isinstance(contents, Pairs | Suite):
        tokenise = tokeniser_of(run, spec)
        if isinstance(contents, Pairs):
            rows = scoring.score_pairs(model, contents.pairs, tokenise, run.is_recogniser)
        else:
            rows = scoring.score_suite(model, contents, tokenise)
        return rows, [tokenise(row["text"]) for row in rows]
    strings = _strings(contents, spec)
    if contents.labels is not None:
        rows = scoring.score_labelled(model, strings, contents.labels)
    else:
        truth = truth_of(root / spec.path) if spec.has_truth else None
        rows = scoring.score_sentences(model, strings, truth)
    for row, string in zip(rows, strings, strict=True):
        row["text"] = ("" if spec.tokenising == "characters" else " ").join(string)
    return rows, strings


def measure(run: Run, spec: NamedTest, root: Path) -> pa.Table:
    """Score a trained model on a test set, and return a row for each item, in the file's order."""
    rows, strings = _scored(run, spec, root)
    if not spec.window:  # a window of a corpus would almost never equal a test string
        for row, seen in zip(rows, _seen_in_training(run, strings), strict=True):
            row["seen_in_training"] = seen
    return from_rows(({"item": k, **row} for k, row in enumerate(rows)), SCHEMA)
