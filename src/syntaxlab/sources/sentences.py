"""The reader of a user's sentences: one to a line, a table, a treebank or CoNLL-U."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from syntaxlab.errors import InputError
from syntaxlab.grammar.treebank import Node, parse_trees
from syntaxlab.readers.sheets import JSON_ENDINGS, Table, header_separator, read_tables
from syntaxlab.readers.textfile import read_text, split_lines, suffix_of, unzipped_name
from syntaxlab.readers.tokenising import tokenise
from syntaxlab.sources.conllu_files import parse_conllu
from syntaxlab.sources.split_names import named_split, row_splits, split_column, split_in_name
from syntaxlab.sources.stored_sentences import Constituent, Sentence
from syntaxlab.sources.string_columns import HEADINGS, check_length, string_cells
from syntaxlab.sources.structure import apparent_structure

CONLLU_ENDINGS = (".conllu", ".conllup")
TREEBANK_ENDINGS = (".ptb", ".mrg")
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet", *JSON_ENDINGS)
_CONLLU_LINE = re.compile(r"^1\t(?:[^\t\n]*\t){8}", re.M)
_TREE_START = re.compile(r"\s*(?:(?:#|;;|\*x\*).*\s*)*(?:\(\s*)*\([A-Z][^\s()]*\s*\([A-Z]")
Placed = tuple[str, Sentence]  # a sentence after its file and line, which error messages name


def _from_tree(root: Node) -> Sentence:
    """Convert a parse tree to a `Sentence`, with its words and the label and span of each node."""
    tokens: list[str] = []
    constituents: list[Constituent] = []
    waiting: list[Node | str | int] = [root]  # a number ends the constituent at that index
    while waiting:
        match waiting.pop():
            case str(word):
                tokens.append(word)
            case int(index):
                constituents[index] = constituents[index]._replace(end=len(tokens))
            case node:
                waiting += [len(constituents), *reversed(node.children)]
                constituents.append(Constituent(node.label, len(tokens), len(tokens)))
    return Sentence(tuple(tokens), constituents=tuple(constituents))


def _read_trees(text: str, name: str) -> Iterator[Placed]:
    for number, root in enumerate(parse_trees(text, name), 1):
        yield f"{name}, tree {number}", _from_tree(root)


def _read_lines(text: str, name: str) -> Iterator[Placed]:
    """Return (location, sentence) for each non-blank line of the text of the file `name`."""
    numbered = enumerate(split_lines(text), 1)
    lines = {f"{name}, line {number}": line for number, line in numbered if line.strip()}
    return zip(lines, map(Sentence, tokenise(list(lines.values()), list(lines))), strict=True)


def _read_table(path: Path, tables: list[Table]) -> Iterator[Placed]:
    places = [place for table in tables for place in table.places]
    strings = tokenise(string_cells(path, tables), places)
    splits: list[str | None] = [None] * len(places)
    if len(tables) > 1 or split_column(tables[0]) is not None:
        cells = [cell for table in tables for cell in row_splits(table, len(tables) == 1)]
        splits = list(map(named_split, places, cells))
    return zip(places, map(Sentence, strings, splits), strict=True)


def _read_file(path: Path) -> Iterator[Placed]:
    """Return (location, sentence) for each sentence in a table, treebank or plain text file.

    The format is detected from the file's extension, or else from its first lines.
    """
    if (ending := suffix_of(path)) in _TABLE_ENDINGS:
        if not (tables := read_tables(path, HEADINGS, ["string"])):
            raise InputError(
                f"{path}, line 1: expected a header with a column named sentence, text or tokens."
            )
        return _read_table(path, tables)
    text = unicodedata.normalize("NFC", read_text(path))
    head = text[: 1 << 16]
    if ending in CONLLU_ENDINGS or _CONLLU_LINE.search(head):
        return parse_conllu(text, str(path))
    if ending in TREEBANK_ENDINGS or _TREE_START.match(head):
        return _read_trees(text, str(path))
    has_header = header_separator(head, HEADINGS, ["string", "split"])
    is_table = has_header or apparent_structure(head) == "JSON"
    if is_table and (tables := read_tables(path, HEADINGS, ["string"])):
        return _read_table(path, tables)
    return _read_lines(text, str(path))


def split_files(folder: Path) -> dict[Path, str]:
    """Map each file in the folder whose name mentions a split to train, validation or test.

    For example, en-ud-dev.conllu maps to validation. If some of these files are treebanks, only
    those are returned, as the others hold the same text without trees.
    """
    files = (path for path in sorted(folder.iterdir()) if path.is_file() and path.name[0] != ".")
    named = {path: split for path in files if (split := split_in_name(unzipped_name(path).name))}
    annotated = (*CONLLU_ENDINGS, *TREEBANK_ENDINGS)
    return {path: split for path, split in named.items() if suffix_of(path) in annotated} or named


def _read_folder(folder: Path) -> Iterator[Placed]:
    if not (files := split_files(folder)):
        raise InputError(
            f"{folder}: a folder of sentences needs files that are named after their splits, such "
            "as train.txt, dev.txt and test.txt."
        )
    for path, split in files.items():
        for place, sentence in _read_file(path):
            if sentence.split not in (None, split):
                raise InputError(f"{place}: the split is {sentence.split}, in a file for {split}.")
            yield place, sentence._replace(split=split)


def is_sentence_table(path: Path) -> bool:
    """Return whether a file is a table of unlabelled sentences that are assigned to data splits.

    The splits (train, validation, test) may come from a column or from separate sheets. Return
    False if a column is headed as labels, or if an extra column has exactly two distinct values.
    """

    def is_unlabelled(table: Table) -> bool:
        if "label" in table.names or ((splits := split_column(table)) is None and len(tables) == 1):
            return False
        others = (k for k, name in enumerate(table.names) if name != "string" and k != splits)
        return all(len(set(map(str, table.column(k, checked=False)))) != 2 for k in others)

    tables = read_tables(path, HEADINGS, ["string"])
    return bool(tables) and all(map(is_unlabelled, tables))


def read_sentences(path: Path, read_as: str | None = None) -> list[Sentence]:
    """Return every sentence of a file or a folder in order, with its split and tree if it has them.

    Raise `InputError` if a text file looks like a grammar, XML or HTML. Passing
    `read_as="sentences"`, which a user can set in the config, turns that check off.
    """
    placed = list(_read_folder(path) if path.is_dir() else _read_file(path))
    if not placed:
        raise InputError(f"{path}: the file holds no sentence.")
    for place, sentence in placed:
        check_length(place, sentence.tokens)
    if read_as != "sentences" and path.is_file() and suffix_of(path) not in _TABLE_ENDINGS:
        head = "\n".join(" ".join(sentence.tokens) for _, sentence in placed[:1000])
        if (structure := apparent_structure(head)) in ("a grammar", "XML or HTML"):
            raise InputError(
                f"{path}: the file looks like {structure}, and not like sentences. To read a "
                "sentence from each line, set `read_as: sentences`."
            )
    return [sentence for _, sentence in placed]
