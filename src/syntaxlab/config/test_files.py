"""Reading a file that a study's `tests` names, whichever of the known kinds it is."""

import unicodedata
from pathlib import Path

from syntaxlab.config.file_kinds import LABELLED_ENDINGS, TEXT_ENDINGS, file_kind, holds_pairs
from syntaxlab.errors import InputError
from syntaxlab.grammar import rule_table
from syntaxlab.grammar.files import TABLE_ENDINGS
from syntaxlab.readers.sheets import has_header, read_tables
from syntaxlab.readers.textfile import read_text, suffix_of
from syntaxlab.sources.labelled import read_labelled
from syntaxlab.sources.pair_files import read_string_pairs
from syntaxlab.sources.sentences import TREEBANK_ENDINGS, read_sentences
from syntaxlab.sources.string_columns import HEADINGS
from syntaxlab.sources.string_pairs import StringPairs
from syntaxlab.sources.suites.contents import Contents, Strings
from syntaxlab.sources.suites.pairs import read_pairs
from syntaxlab.sources.suites.syntaxgym import is_suite, read_suite

_TABLES = (*LABELLED_ENDINGS, ".json")


def _labelled(path: Path) -> Strings:
    """Return a file's labelled strings: those of its test split, or all if it has none."""
    entries = read_labelled(path)
    if not (entries := [each for each in entries if each.split == "test"] or entries):
        raise InputError(f"{path}: the file holds no string.")
    return Strings(strings=[e.tokens for e in entries], labels=[e.label for e in entries])


def _headerless(path: Path) -> Strings:
    """Read a table with no recognised header as strings and labels, or raise `InputError`."""
    try:
        return _labelled(path)
    except InputError:
        raise InputError(
            f"{path}, line 1: expected a header with the columns good and bad for minimal pairs, "
            "string and label for labelled strings, or sentence for sentences."
        ) from None


def _sentences(path: Path, read_as: str | None) -> Strings:
    """Return a file's sentences: those of its test split, or all if it has none."""
    sentences = read_sentences(path, read_as)
    sentences = [each for each in sentences if each.split == "test"] or sentences
    return Strings(strings=[each.tokens for each in sentences])


def _string_pairs(path: Path) -> StringPairs:
    """Return a file's inputs and outputs: those of its test split, or all if it has none."""
    pairs = read_string_pairs(path)
    return StringPairs(pairs=[each for each in pairs if each.split == "test"] or pairs)


def plain_text(text: str) -> Strings:
    """Return plain text as test data, with each non-blank line split into words.

    The result also keeps the unsplit text, as `running_text`.
    """
    lines = unicodedata.normalize("NFC", text).split("\n")
    return Strings(strings=list(filter(None, (tuple(s.split()) for s in lines))), running_text=text)


def _kind(path: Path) -> str:
    """Return what a file of test data holds, such as "sentences", "labelled" or "grammar".

    The caller has ruled out minimal pairs and SyntaxGym suites. A treebank counts as "sentences",
    and a table with no recognised header is "headerless".
    """
    if (ending := suffix_of(path)) in TREEBANK_ENDINGS:
        return "sentences"
    if path.is_file() and holds_pairs(path):
        return "pairs"
    if ending in TABLE_ENDINGS and has_header(path, rule_table.COLUMNS):
        return "grammar"
    if ending in _TABLES and (tables := read_tables(path, HEADINGS, ["string"])):
        return "labelled" if "label" in tables[0].names else "sentences"
    return "headerless" if ending in _TABLES else file_kind(path)


def read_test_file(path: Path, read_as: str | None = None) -> Contents | StringPairs | None:
    """Return the test data in a file, such as sentences, labelled strings or minimal pairs.

    Return None if the file is a grammar or a Python program, from which test strings must be
    generated. `read_as` says what the file holds, which is otherwise guessed.
    """
    ending = suffix_of(path)
    if not read_as and path.is_file():
        if ending == ".json" and is_suite(read_text(path)):
            return read_suite(path)
        # A spreadsheet saves a table as text with tabs. Prose could pass for one with commas.
        has_tabs = ending in TEXT_ENDINGS and "\t" in read_text(path)
        if (ending in _TABLES or has_tabs) and (pairs := read_pairs(path)):
            return pairs
    match read_as or _kind(path):
        case "labelled":
            return _labelled(path)
        case "pairs" if ending != ".py":
            return _string_pairs(path)
        case "headerless":
            return _headerless(path)
        case "sentences":
            return _sentences(path, read_as)
        case "text":
            if not (contents := plain_text(read_text(path))).strings:
                raise InputError(f"{path}: the file holds no sentence.")
            return contents
        case _:
            return None
