"""Deciding what kind of source a user's file is, where the study's `read_as` does not say."""

import re
from pathlib import Path

from syntaxlab.errors import InputError
from syntaxlab.grammar import files, rule_table
from syntaxlab.readers.sheets import has_header
from syntaxlab.readers.textfile import read_text, stream_text, suffix_of
from syntaxlab.sources.labelled import has_labelled_header
from syntaxlab.sources.pair_files import has_pairs_header, pairs_separator
from syntaxlab.sources.pair_samples import is_transducer_file
from syntaxlab.sources.sentences import (
    CONLLU_ENDINGS,
    TREEBANK_ENDINGS,
    is_sentence_table,
    split_files,
)
from syntaxlab.sources.structure import apparent_structure

TEXT_ENDINGS = (".txt", ".text", ".md", ".rst", ".raw", ".tokens")
LABELLED_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson")
_REMEDY = (
    "Say what it is with the study key `read_as: grammar`, `text`, `sentences`, `labelled` or "
    "`pairs` (--read-as in syntaxlab init), or give it a known ending. Those are "
    f"{' '.join(files.ENDINGS)} for a grammar, {' '.join(TEXT_ENDINGS)} for text, .conllu for "
    f"sentences, and {' '.join(LABELLED_ENDINGS)} for labelled strings."
)


def _head(path: Path) -> str:
    return next(stream_text(path, 1 << 16), "")


def _folder_kind(folder: Path) -> str:
    """Return "sentences" if a data folder holds unlabelled strings, or "pairs" or "labelled".

    A folder counts as unlabelled only if its files are named after splits (such as train and test)
    and have no labels.
    """
    if (folder / "main.tok").exists() or not (parts := split_files(folder)):
        return "labelled"
    kinds = {file_kind(part) for part in parts if suffix_of(part) not in TREEBANK_ENDINGS}
    if kinds == {"pairs"}:
        return "pairs"
    return "sentences" if kinds <= {"text", "sentences"} else "labelled"


def holds_pairs(path: Path) -> bool:
    """Return whether a file is a transducer's program, or a table of inputs and outputs."""
    if is_transducer_file(path):
        return True
    if (ending := suffix_of(path)) in TEXT_ENDINGS:  # A spreadsheet saves "Unicode text" with tabs.
        return pairs_separator(_head(path)) == "\t"
    is_table = ending in LABELLED_ENDINGS or (ending == ".json" and '"input' in _head(path).lower())
    return is_table and has_pairs_header(path)


def file_kind(path: Path) -> str:
    """Return what a user's file holds, as a value of `read_as`, or "program" for a language's code.

    Raise `InputError` if the file's ending and contents leave the answer in doubt.
    """
    ending = suffix_of(path)
    if path.is_dir():
        return _folder_kind(path)
    if ending in CONLLU_ENDINGS:
        return "sentences"
    if ending in files.ENDINGS:
        return "grammar"
    if ending in files.TABLE_ENDINGS and has_header(path, rule_table.COLUMNS):
        return "grammar"
    if holds_pairs(path):
        return "pairs"
    if ending in LABELLED_ENDINGS and is_sentence_table(path):
        return "sentences"
    if ending in LABELLED_ENDINGS or (ending == ".json" and '"label' in _head(path).lower()):
        return "labelled"
    if ending == ".py":
        if re.search(r"^def (accepts\(|sample\(length)", read_text(path), re.M):
            return "program"
        raise InputError(
            f"{path}: a language needs the functions accepts and sample, and a transducer needs "
            "transduce and sample. To read the file as a corpus, set the study key `read_as: text`."
        )
    if ending not in TEXT_ENDINGS:
        raise InputError(f"{path}: the file's ending does not tell what it holds. {_REMEDY}")
    if has_labelled_header(head := _head(path)):  # as a spreadsheet saves "Unicode text"
        return "labelled"
    if structure := apparent_structure(head):
        raise InputError(f"{path}: the file looks like {structure}, and not like prose. {_REMEDY}")
    return "text"
