"""What a `source` in the config names. Each is read and checked before any job starts."""

import functools
import re
from collections import Counter
from pathlib import Path

from syntaxlab.config.inputs import Inputs
from syntaxlab.config.user_code import with_imports
from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar import files, rule_table
from syntaxlab.grammar.builtin import builtin_names, builtin_text
from syntaxlab.grammar.files import load_grammar
from syntaxlab.grammar.standard import format_grammar
from syntaxlab.numerics.digests import digest
from syntaxlab.readers.textfile import read_text
from syntaxlab.sources import corpus, generated
from syntaxlab.sources.corpora import CORPORA, FALLBACK, corpus_path, fallback_text
from syntaxlab.sources.flare import LANGUAGES
from syntaxlab.sources.specs import Corpus, Grammar, Program, Rhm, Strings
from syntaxlab.sources.structure import resemblance
from syntaxlab.spec.base import Source
from syntaxlab.store.parquet import write_table

_TABLE = re.compile(r".*\.(parquet|xlsx|(csv|tsv|jsonl|ndjson)(\.gz)?)", re.IGNORECASE)


@functools.cache
def _builtins_by_text() -> dict[str, str]:
    return {format_grammar(load_grammar(name)): name for name in builtin_names()}


def _grammar(label: str, source: str | Path) -> Source:
    text = format_grammar(load_grammar(source))
    return Grammar(label=label, builtin=_builtins_by_text().get(text), text=text)


def _corpus(label: str, path: Path, inputs: Inputs) -> Source:
    text, builtin = corpus.Corpus(path), label if label in CORPORA else None
    about = {"size": text.size, "characters": len(text.vocabulary), "resembles": resemblance(path)}
    return Corpus.of(
        {}, label=label, builtin=builtin, path=inputs.add_file(path, "corpus.txt"), **about
    )


def _strings(path: Path, inputs: Inputs) -> Source:
    from syntaxlab.sources import labelled  # which brings pandas

    entries = labelled.read_labelled(path)
    stored = inputs.add(
        digest(entries),
        "strings.parquet",
        lambda to: write_table(to, labelled.to_table(entries), {}),
    )
    lengths = {
        split: dict(Counter(len(entry.tokens) for entry in entries if entry.split == split))
        for split in ("train", "validation", "test")
    }
    tokens = len({token for entry in entries for token in entry.tokens})
    trained = {entry.tokens for entry in entries if entry.split == "train"}
    leaked = sum(entry.tokens in trained for entry in entries if entry.split == "test")
    label = Path(path.resolve().name.removesuffix(".gz")).stem
    conflicting = len({entry[:2] for entry in entries}) - len({entry.tokens for entry in entries})
    about = {"lengths": lengths, "tokens": tokens, "leaked": leaked, "conflicting": conflicting}
    return Strings.of({}, label=label, path=stored, **about)


def _program(path: Path) -> Source:
    if len(with_imports(path)) > 1:
        raise InputError(f"{path}: a language is one file, and may import only libraries.")
    language = generated.from_text(text := read_text(path), str(path))
    about = {"tokens": len(language.tokens), "has_next_tokens": language.has_next_tokens}
    return Program.of({}, label=path.stem, text=text, **about)


def _is_program(path: Path) -> bool:
    """Any other Python file is a text."""
    return path.suffix == ".py" and bool(
        re.search(r"^def (accepts\(|sample\(length)", read_text(path), re.M)
    )


def _holds_rules(path: Path) -> bool:
    from syntaxlab.readers.sheets import has_header

    return path.suffix.lower() in files.TABLES and has_header(path, rule_table.COLUMNS)


def _from_file(path: Path, inputs: Inputs) -> Source:
    from syntaxlab.sources.labelled import is_labelled_text

    if path.is_dir():
        return _strings(path, inputs)
    if path.suffix.lower() in files.SUFFIXES or _holds_rules(path):
        return _grammar(path.stem, path)
    if _is_program(path):
        return _program(path)
    if _TABLE.fullmatch(path.name) or is_labelled_text(path):
        return _strings(path, inputs)
    return _corpus(path.stem, path, inputs)


def resolve(name: str, path: Path, inputs: Inputs) -> Source | None:
    """`path` is where the name leads if it is a file's. None for a named corpus that is absent."""
    if name == Rhm.name:
        return Rhm(label=name, builtin=name)
    if builtin_text(name) is not None:
        return _grammar(name, name)
    if name == FALLBACK:
        text = fallback_text()
        stored = inputs.add_text(digest(text), "corpus.txt", text)
        return Corpus(
            label=name, builtin=name, path=stored, size=len(text), characters=len(set(text))
        )
    if name in CORPORA:
        return _corpus(name, corpus_path(name), inputs) if corpus_path(name).is_file() else None
    if not path.exists():
        if corpus_path(name).is_file():
            return _corpus(name, corpus_path(name), inputs)
        if name in LANGUAGES:
            return Program(label=name, builtin=name, known=name, tokens=len(LANGUAGES[name].tokens))
        known = [Rhm.name, FALLBACK, *builtin_names(), *LANGUAGES, *CORPORA]
        raise InputError(f"{name} is no file and no built-in source.{suggestion(name, known)}")
    return _from_file(path, inputs)
