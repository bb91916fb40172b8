"""Completing the training, validation and test splits of a user's strings or sentences."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from syntaxlab.errors import InputError
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources.stored_sentences import Sentence
from syntaxlab.sources.string_pairs import StringPair

SPLITS = ("train", "validation", "test")


class LabelledString(NamedTuple):
    tokens: tuple[str, ...]
    label: int  # 1 for a legal string, and 0 for an illegal one
    split: str


Entries = Sequence[LabelledString] | Sequence[Sentence] | Sequence[StringPair]
Entry = TypeVar("Entry", LabelledString, Sentence, StringPair)


def strings_in(entries: Entries, split: str) -> set[tuple[str, ...]]:
    return {entry.tokens for entry in entries if entry.split == split}


def length_counts(entries: Entries) -> dict[str, dict[int, int]]:
    """Return, for each data split such as train or test, the number of strings of each length."""
    return {s: dict(Counter(len(e.tokens) for e in entries if e.split == s)) for s in SPLITS}


def _with_empty_splits_filled(entries: list[Entry]) -> list[Entry]:
    """Return the entries, with training strings moved into an empty validation or test split.

    Each empty split gets a tenth of the distinct training strings, with all their copies.
    """
    held_out = strings_in(entries, "test") | strings_in(entries, "validation")
    training = sorted(strings_in(entries, "train"))
    scalar_rng(0, "split").shuffle(training)
    # Where every training string is held out too, nothing else is left. That gets a warning.
    candidates = [string for string in training if string not in held_out] or training
    tenth = math.ceil(len(training) / 10)
    moved: dict[tuple[str, ...], str] = {}
    for split in ("validation", "test"):
        if not strings_in(entries, split):
            moved |= dict.fromkeys(candidates[:tenth], split)
            candidates = candidates[tenth:]
    return [
        e._replace(split=moved.get(e.tokens, "train")) if e.split == "train" else e for e in entries
    ]


def _check_no_split_is_empty(name: str, entries: Entries, entry: str, distinct: str) -> None:
    """Raise `InputError` if a split is empty. `entry` and `distinct` are nouns for the message."""
    if empty := [split for split in SPLITS if not strings_in(entries, split)]:
        raise InputError(
            f"{name}: no {entry} is left for the split {empty[0]}. There must be enough distinct "
            f"{distinct} for train, validation and test."
        )


def complete_sentence_splits(name: str, sentences: list[Sentence]) -> list[Sentence]:
    """Return the sentences with each assigned to the training, validation or test split.

    A sentence with no split is for training. If the validation or test split is empty, a tenth of
    the distinct training sentences move to it, with all their copies. The user's own validation and
    test sentences never move. `name` is the file's name in error messages.
    """
    sentences = _with_empty_splits_filled([s._replace(split=s.split or "train") for s in sentences])
    _check_no_split_is_empty(name, sentences, "sentence", "sentences")
    return sentences


def sentence_warnings(name: str, sentences: list[Sentence]) -> list[str]:
    """Return warnings about test sentences that also occur in the training or validation split.

    There is at most one warning for each of the two splits. `name` is the file's name in them.
    """
    tests, warnings = [s.tokens for s in sentences if s.split == "test"], []
    for split in "train", "validation":
        if shared := sum(map(strings_in(sentences, split).__contains__, tests)):
            warnings.append(
                f"In {name}, {shared} of the {len(tests)} test sentences are also in the split "
                f"{split}. That leak can inflate test scores."
            )
    return warnings


def _with_held_out(entries: list[Entry]) -> list[Entry]:
    """Return the entries with a validation split and a test split that share no string.

    A validation string that is also in the user's test split is dropped. If either split is then
    empty, it takes a tenth of the distinct training strings, with all their copies.
    """
    tested = strings_in(entries, "test")
    kept = [e for e in entries if e.split != "validation" or e.tokens not in tested]
    return _with_empty_splits_filled(kept)


def complete_pair_splits(name: str, pairs: list[StringPair]) -> list[StringPair]:
    """Return the pairs of the file `name` with all three splits, which are made by their inputs."""
    pairs = _with_held_out(pairs)
    _check_no_split_is_empty(name, pairs, "pair", "inputs")
    return pairs


def complete_splits(name: str, entries: list[LabelledString]) -> list[LabelledString]:
    """Return the labelled strings of the file `name` with a validation and a test split."""
    entries = _with_held_out(entries)
    if {entry.label for entry in entries if entry.split == "train"} != {0, 1}:
        raise InputError(
            f"{name}: training needs both legal and illegal strings, "
            "after a tenth each is held out for validation and test."
        )
    return entries


def split_warnings(name: str, given: list[Entry], completed: list[Entry]) -> list[str]:
    """Return warnings about strings that are in two splits, or that have two labels or outputs.

    `given` holds the strings as they were read from the file `name`, and `completed` holds them
    after their splits were completed. The string of a pair is its input.
    """
    tests = [entry.tokens for entry in completed if entry.split == "test"]
    trained, validated = strings_in(completed, "train"), strings_in(completed, "validation")
    warnings = []
    if leaked := sum(string in trained for string in tests):
        warnings.append(
            f"{leaked} of the {len(tests)} test strings are training strings too. "
            "That leak can inflate test scores."
        )
    if removed := len(given) - len(completed):
        warnings.append(
            f"{removed} validation strings are test strings too, so they left validation."
        )
    if validated.intersection(tests):
        warnings.append("every training string is held out too, so validation uses test strings.")
    if conflicting := len({e[:2] for e in completed}) - len({e.tokens for e in completed}):
        answers = "outputs" if isinstance(completed[0], StringPair) else "labels, 1 and 0"
        warnings.append(f"{conflicting} strings have conflicting {answers}.")
    return [f"In {name}, {warning}" for warning in warnings]
