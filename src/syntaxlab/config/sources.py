"""Turning a study's `source` into a spec. Each source is read and checked before any job starts."""

import functools
from collections.abc import Hashable
from pathlib import Path

from syntaxlab.config.file_kinds import file_kind
from syntaxlab.config.inputs import Inputs
from syntaxlab.config.pair_sources import builtin_pairs, pair_source
from syntaxlab.config.user_code import with_imports
from syntaxlab.errors import InputError, suggestion
from syntaxlab.grammar import cfg
from syntaxlab.grammar.builtin import builtin_names, builtin_text
from syntaxlab.grammar.files import grammar_warnings, load_grammar, read_grammar
from syntaxlab.grammar.standard import format_grammar
from syntaxlab.numerics.digests import digest
from syntaxlab.readers.textfile import is_gzipped, read_text, unzipped_name
from syntaxlab.sources import corpus, generated, labelled, stored_sentences
from syntaxlab.sources.corpora import CORPORA, PACKAGED, corpus_path
from syntaxlab.sources.flare import LANGUAGES
from syntaxlab.sources.pair_samples import BUILTIN_PAIRS
from syntaxlab.sources.sentences import read_sentences
from syntaxlab.sources.specs import Corpus, Grammar, Program, Rhm, SentenceFile, Strings
from syntaxlab.sources.splits import (
    complete_sentence_splits,
    complete_splits,
    length_counts,
    sentence_warnings,
    split_warnings,
)
from syntaxlab.spec.base import Source
from syntaxlab.store.parquet import write_table


def _identity(grammar: cfg.Grammar) -> Hashable:
    """Return a key that is equal for grammars that differ only in the order of rules or tokens."""
    rules = sorted(repr((left, right, round(weight, 9))) for left, right, weight in grammar.rules)
    return grammar.start, tuple(rules), frozenset(grammar.tokens)


@functools.cache
def _builtins_by_identity() -> dict[Hashable, str]:
    return {_identity(load_grammar(name)): name for name in builtin_names()}


def _grammar(label: str, grammar: cfg.Grammar) -> Source:
    return Grammar(
        label=label,
        builtin=_builtins_by_identity().get(_identity(grammar)),
        text=format_grammar(grammar),
        file_warnings=tuple(grammar_warnings(label, grammar)),
    )


def _corpus(label: str, path: Path, inputs: Inputs) -> Source:
    text = corpus.Corpus(path)
    return Corpus(
        label=label,
        builtin=label if label in CORPORA else None,
        path=inputs.add_file(path, "corpus.txt.gz" if is_gzipped(path) else "corpus.txt"),
        original=path,
        size=text.size,
        characters=len(text.vocabulary),
    )


def _sentences(label: str, path: Path, inputs: Inputs) -> Source:
    sentences = complete_sentence_splits(str(path), read_sentences(path, "sentences"))
    stored = inputs.add(
        digest(sentences),
        "sentences.parquet",
        lambda to: write_table(to, stored_sentences.to_table(sentences), {}),
    )
    kinds = "constituents", "dependencies"
    return SentenceFile(
        label=label,
        path=stored,
        lengths=length_counts(sentences),
        tokens=len({token for sentence in sentences for token in sentence.tokens}),
        trees=next((kind for kind in kinds if any(getattr(s, kind) for s in sentences)), None),
        file_warnings=tuple(sentence_warnings(label, sentences)),
    )


def _strings(label: str, path: Path, inputs: Inputs) -> Source:
    given = labelled.read_labelled(path)
    entries = complete_splits(str(path), given)
    stored = inputs.add(
        digest(entries),
        "strings.parquet",
        lambda to: write_table(to, labelled.to_table(entries), {}),
    )
    return Strings(
        label=label,
        path=stored,
        lengths=length_counts(entries),
        tokens=len({token for entry in entries for token in entry.tokens}),
        file_warnings=tuple(split_warnings(label, given, entries)),
    )


def _program(label: str, path: Path) -> Source:
    if len(with_imports(path)) > 1:
        raise InputError(f"{path}: a language is one file, and may import only libraries.")
    language = generated.from_text(text := read_text(path), str(path))
    tokens, has_next_tokens = len(language.tokens), language.has_next_tokens
    return Program(label=label, text=text, tokens=tokens, has_next_tokens=has_next_tokens)


def _from_file(path: Path, inputs: Inputs, read_as: str | None) -> Source:
    label = unzipped_name(path.resolve() if path.is_dir() else path).stem
    match read_as or file_kind(path):
        case "grammar":
            return _grammar(label, read_grammar(path))
        case "labelled":
            return _strings(label, path, inputs)
        case "sentences":
            return _sentences(label, path, inputs)
        case "pairs":
            return pair_source(label, path, inputs)
        case "program":
            return _program(label, path)
        case _:
            return _corpus(label, path, inputs)


def resolve(name: str, path: Path, inputs: Inputs, read_as: str | None = None) -> Source | None:
    """Return the data source (such as a grammar or corpus) that a built-in name or a file gives.

    Return None for a known corpus that has not been downloaded. `path` is the file to read if
    `name` is not built in, and `read_as` says what that file holds, whatever its ending. Any copy
    that workflow jobs will need is registered in `inputs`.
    """
    if name == Rhm.name:
        return Rhm(label=name, builtin=name)
    if builtin_text(name) is not None:
        return _grammar(name, load_grammar(name))
    if name in PACKAGED:
        text = PACKAGED[name]()
        stored = inputs.add_text(digest(text), "corpus.txt", text)
        return Corpus(
            label=name, builtin=name, path=stored, size=len(text), characters=len(set(text))
        )
    if name in CORPORA:
        return _corpus(name, corpus_path(name), inputs) if corpus_path(name).is_file() else None
    if path.exists():
        return _from_file(path, inputs, read_as)
    if corpus_path(name).is_file():
        return _from_file(corpus_path(name), inputs, read_as)
    if name in LANGUAGES:
        return Program(label=name, builtin=name, known=name, tokens=len(LANGUAGES[name].tokens))
    if name in BUILTIN_PAIRS:
        return builtin_pairs(name)
    known = [Rhm.name, *PACKAGED, *builtin_names(), *LANGUAGES, *BUILTIN_PAIRS, *CORPORA]
    raise InputError(f"{name} is neither a file nor a built-in source.{suggestion(name, known)}")
