"""A user's sentences with their trees, and the Parquet form in which a plan stores them."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from syntaxlab.sources.specs import SentenceFile
from syntaxlab.store.parquet import read_table


class Constituent(NamedTuple):
    """A node of a phrase-structure tree, which spans `tokens[start:end]` of its sentence."""

    label: str
    start: int
    end: int


class Dependency(NamedTuple):
    """The arc that leads to one word in a dependency tree, with the word's part of speech."""

    head: int  # the position of the word's head, counted from 1, or 0 for the root
    relation: str
    tag: str


class Sentence(NamedTuple):
    """A sentence's tokens, with its split and its tree where its file gives them."""

    tokens: tuple[str, ...]
    split: str | None = None  # train, validation or test
    #: From a treebank: every node, with the part-of-speech tags. A node precedes its children.
    constituents: tuple[Constituent, ...] = ()
    #: From a CoNLL-U file: one for each token.
    dependencies: tuple[Dependency, ...] = ()


_TEXT, _NUMBER = pa.string(), pa.int32()
_CONSTITUENT = pa.struct({"label": _TEXT, "start": _NUMBER, "end": _NUMBER})
_DEPENDENCY = pa.struct({"head": _NUMBER, "relation": _TEXT, "tag": _TEXT})
_TYPES = pa.list_(_TEXT), _TEXT, pa.list_(_CONSTITUENT), pa.list_(_DEPENDENCY)


def to_table(sentences: list[Sentence]) -> pa.Table:
    """Return the sentences as an Arrow table of their tokens, splits and trees, one to a row."""
    columns = map(pa.array, zip(*sentences, strict=True), _TYPES)
    return pa.table(list(columns), names=Sentence._fields)


def stored_sentences(source: SentenceFile, root: Path) -> list[Sentence]:
    """Load a user's sentences, in their original order and each with its split.

    They are read from the Parquet copy that the workflow saved under the results folder `root`.
    """
    return [
        Sentence(
            tuple(row["tokens"]),
            row["split"],
            tuple(Constituent(**node) for node in row["constituents"]),
            tuple(Dependency(**arc) for arc in row["dependencies"]),
        )
        for row in read_table(root / source.path)[0].to_pylist()
    ]
