"""What a `source` in the config names. Each is read and checked before any job starts."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from syntaxlab.data import labelled
from syntaxlab.data.corpora import CORPORA, FALLBACK, corpus_path, fallback_text
from syntaxlab.data.corpus import Corpus
from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar.builtin import builtin_names, builtin_text
from syntaxlab.grammar.reader import load_grammar
from syntaxlab.grammar.writer import format_grammar
from syntaxlab.plan.hashing import digest
from syntaxlab.plan.inputs import Inputs
from syntaxlab.store.parquet import write_table

_GRAMMAR_SUFFIXES = (".cfg", ".pcfg", ".fcfg", ".bnf")
_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    kind: str  # grammar, rhm, corpus or strings
    content: dict[str, Any] = field(default_factory=dict)  # what jobs need, and hashes cover
    size: int = 0  # of a corpus
    entries: list[labelled.Labelled] = field(default_factory=list)

    @functools.cached_property
    def lengths(self) -> dict[str, list[int]]:
        """Of labelled strings, by split."""
        splits = "train", "validation", "test"
        return {name: [len(e.tokens) for e in self.entries if e.split == name] for name in splits}


def _grammar(name: str, source: str | Path) -> Source:
    return Source(name, "grammar", {"text": format_grammar(load_grammar(source))})


def _corpus(name: str, path: Path, inputs: Inputs) -> Source:
    size = Corpus(path).size
    return Source(name, "corpus", {"path": inputs.add_file(path, "corpus.txt")}, size)


def _strings(path: Path, inputs: Inputs) -> Source:
    entries = labelled.read_labelled(path)
    stored = inputs.add(
        digest(entries),
        "strings.parquet",
        lambda to: write_table(to, labelled.to_table(entries), {}),
    )
    return Source(path.resolve().stem, "strings", {"path": stored}, entries=entries)


def resolve(name: str, path: Path, inputs: Inputs) -> Source | None:
    """`path` is where the name leads if it is a file's. None for a named corpus that is absent."""
    if name == "rhm":
        return Source(name, "rhm")
    if builtin_text(name) is not None:
        return _grammar(name, name)
    if name == FALLBACK:
        text = fallback_text()
        stored = inputs.add_text(digest(text), "corpus.txt", text)
        return Source(name, "corpus", {"path": stored}, len(text))
    if name in CORPORA:
        return _corpus(name, corpus_path(name), inputs) if corpus_path(name).is_file() else None
    if not path.exists():
        if corpus_path(name).is_file():
            return _corpus(name, corpus_path(name), inputs)
        known = ["rhm", FALLBACK, *builtin_names(), *CORPORA]
        raise InputError(f"{name} is no file and no built-in source.{suggestion(name, known)}")
    if path.is_dir() or path.suffix.lower() in _TABLE_SUFFIXES:
        return _strings(path, inputs)
    if path.suffix.lower() in _GRAMMAR_SUFFIXES:
        return _grammar(path.stem, path)
    return _corpus(path.stem, path, inputs)
