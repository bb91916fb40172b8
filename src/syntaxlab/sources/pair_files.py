"""The reader of a user's pairs of input and output: a table, lines with a tab, or a folder."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from syntaxlab.errors import InputError
from syntaxlab.readers.cells import Grid, delimited_grid, is_blank, workbook_grids
from syntaxlab.readers.sheets import (
    JSON_ENDINGS,
    Table,
    below_header,
    header_separator,
    read_tables,
)
from syntaxlab.readers.textfile import read_text, suffix_of
from syntaxlab.readers.tokenising import tokenise
from syntaxlab.sources.sentences import split_files
from syntaxlab.sources.split_names import (
    named_split,
    names_splits,
    row_splits,
    split_column,
    split_in_name,
)
from syntaxlab.sources.string_columns import HEADINGS, check_length
from syntaxlab.sources.string_pairs import StringPair

_HEADINGS = {
    "input": ("input", "inputs", "source", "src"),
    "output": ("output", "outputs", "target", "tgt"),
    "split": ("split",),
}
_NEEDED = "input", "output"


class _Row(NamedTuple):
    place: str  # its file and line, as error messages name them
    input: object
    output: object
    split: str


def pairs_separator(text: str) -> str | None:
    """Return the delimiter of the text's header, if that has an input and an output column."""
    return header_separator(text, _HEADINGS, _NEEDED)


def has_pairs_header(path: Path) -> bool:
    """Return whether a file is a table of inputs and outputs, and not of strings with labels.

    A table of strings may have further columns such as source and target.
    """
    return bool(read_tables(path, _HEADINGS, _NEEDED)) and not read_tables(
        path, HEADINGS, ("string", "label")
    )


def _no_pairs(source: object) -> InputError:
    return InputError(
        f"{source}, line 1: expected a header with the columns input and output, or an input, a "
        "tab and an output on every line."
    )


def _without_header(grid: Grid) -> Table:
    """Name the columns of cells that have no header: input, output and perhaps the split."""
    table = Table(grid.source, ["input", "output", "split"], grid.rows, grid.sheet)
    if not grid.rows or (width := len(grid.rows[0][1])) < 2:
        raise _no_pairs(grid.source)
    if any(str(cell).strip().lower() in _NEEDED for cell in grid.rows[0][1]):  # half of a header
        raise _no_pairs(grid.source)
    if width == 3 and names_splits(table.column(2, checked=False)):
        return table
    for number, cells in grid.rows:
        if not all(map(is_blank, cells[2:])):
            raise InputError(
                f"{grid.source}, line {number}: the line has more fields than an input and an "
                "output. Remove the others, or add a header with the columns input and output."
            )
    return table._replace(names=["input", "output"])


def _tables(path: Path) -> list[Table]:
    """Return the tables of pairs in a file: one, or one for each sheet of a workbook.

    Beside sheets that have a header, one without is skipped unless it is named after a split.
    """
    if (ending := suffix_of(path)) == ".xlsx":
        sheets = [(grid, below_header(grid, _HEADINGS, _NEEDED)) for grid in workbook_grids(path)]
        has_header = any(table for _, table in sheets)
        return [
            table or _without_header(grid)
            for grid, table in sheets
            if table or not has_header or split_in_name(grid.sheet)
        ]
    if tables := read_tables(path, _HEADINGS, _NEEDED):
        return tables
    if ending in (".parquet", *JSON_ENDINGS):
        raise _no_pairs(path)
    return [_without_header(delimited_grid(path, read_text(path), "\t"))]


def _file_rows(path: Path, split_of_file: str | None = None) -> Iterator[_Row]:
    """Yield a file's rows. `split_of_file` is the split that its name gives it within a folder."""
    for table in (tables := _tables(path)):
        inputs, outputs = (table.column(table.names.index(role)) for role in _NEEDED)
        splits = row_splits(table, len(tables) == 1)
        if split_of_file and split_column(table) is None:
            splits = [split_of_file] * len(splits)
        for place, *cells, split in zip(table.places, inputs, outputs, splits, strict=True):
            for role, cell in zip(_NEEDED, cells, strict=True):
                if is_blank(cell):
                    raise InputError(f"{place}: the line has no {role}. Write an empty one as ε.")
                if re.match(r"[^[].*\n\s*\S", str(cell)):
                    raise InputError(f"{place}: the {role} runs on to the next line.")
            row = _Row(place, cells[0], cells[1], named_split(place, split))
            if split_of_file not in (None, row.split):
                cause = f"the split is {row.split}, in a file for {split_of_file}."
                raise InputError(f"{place}: {cause}")
            yield row


def _rows(path: Path) -> list[_Row]:
    if not path.is_dir():
        return list(_file_rows(path))
    if not (files := split_files(path)):
        raise InputError(
            f"{path}: a folder of pairs needs files that are named after their splits, such as "
            "train.tsv, dev.tsv and test.tsv."
        )
    return [row for file, split in files.items() for row in _file_rows(file, split)]


def _is_split_into_characters(cells: Sequence[object], strings: list[tuple[str, ...]]) -> bool:
    pairs = zip(cells, strings, strict=True)
    return all(len(str(cell).strip()) == max(1, len(string)) for cell, string in pairs)


def read_string_pairs(path: Path) -> list[StringPair]:
    """Read pairs from a file or a folder. A pair for which the user gave no split is for training.

    Each column is split at spaces or, if it has none, into characters. As an exception, outputs
    with no spaces stay whole words if the inputs are made of words.
    """
    if not (rows := _rows(path)):
        raise InputError(f"{path}: the file holds no pair.")
    places, input_cells, output_cells, splits = zip(*rows, strict=True)
    inputs, outputs = tokenise(input_cells, places), tokenise(output_cells, places)
    are_words = not _is_split_into_characters(input_cells, inputs)
    if are_words and _is_split_into_characters(output_cells, outputs):
        outputs = [("".join(string),) if string else () for string in outputs]
    for place, *strings in zip(places, inputs, outputs, strict=True):
        for string in strings:
            check_length(place, string)
    return list(map(StringPair, inputs, outputs, splits))
