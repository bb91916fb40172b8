"""The reader of a user's labelled strings: a table, or a folder in the layout of FLaRe."""

import itertools
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from syntaxlab.errors import InputError
from syntaxlab.readers.cells import Grid
from syntaxlab.readers.sheets import (
    Table,
    below_header,
    candidate_grids,
    header_separator,
    read_tables,
)
from syntaxlab.readers.textfile import read_text, split_lines, suffix_of
from syntaxlab.readers.tokenising import tokenise
from syntaxlab.sources.split_names import named_split, names_splits, row_splits, split_in_name
from syntaxlab.sources.splits import LabelledString
from syntaxlab.sources.string_columns import HEADINGS, check_length, string_cells

_LABELS = dict.fromkeys(("true", "yes", "legal"), 1)
_LABELS |= dict.fromkeys(("false", "no", "illegal"), 0)
_NEEDED = ("string", "label")
_FLARE_FOLDERS = {
    "train": ["."],
    "validation": ["datasets/validation-short", "datasets/validation-long", "validation"],
    "test": ["datasets/test", "test"],
}


def _label(cell: object) -> int | None:
    text = str(cell).strip().lower()
    try:
        return {1.0: 1, 0.0: 0}.get(float(text.replace(",", ".")))
    except ValueError:
        return _LABELS.get(text)


def _entry(place: str, tokens: tuple[str, ...], label: object, split: object) -> LabelledString:
    check_length(place, tokens)
    if (value := _label(label)) is None:
        raise InputError(f"{place}: the label {label!r:.40} is not 1 or 0 (or true or false).")
    return LabelledString(tokens, value, named_split(place, split))


def _without_header(grid: Grid) -> Table | None:
    """Make a table of spreadsheet cells with no header row, naming the columns by their contents.

    There must be one column of strings and one of binary labels. Any other column must hold names
    of splits, such as train or test. Return None if the cells do not fit this pattern.
    """
    columns = list(zip(*(cells for _, cells in grid.rows), strict=True))
    rest = [k for k, cells in enumerate(columns) if not names_splits(cells)]
    labels = [k for k in rest if all(_label(cell) is not None for cell in columns[k])]
    if len(rest) != 2 or not labels:
        return None
    names = dict.fromkeys(rest, "string") | {labels[-1]: "label"}
    return Table(
        grid.source, [names.get(k, "") for k in range(len(columns))], grid.rows, grid.sheet
    )


def _no_header(source: object) -> InputError:
    return InputError(
        f"{source}, line 1: expected a header with the columns string and label, or just those "
        "two columns with a label of 1 or 0 on every line. For sentences with no labels, "
        "set `read_as: sentences`, and for inputs with their outputs, `read_as: pairs`."
    )


def _tables(path: Path) -> list[Table]:
    """Return the tables of labelled strings in a file: one, or one for each sheet of a workbook.

    A sheet with no such table, such as a sheet of notes, is skipped unless it is named after a
    split.
    """
    if suffix_of(path) != ".xlsx":
        headerless = filter(None, map(_without_header, candidate_grids(path)))
        return read_tables(path, HEADINGS, _NEEDED) or list(itertools.islice(headerless, 1))
    tables = []
    for grid in candidate_grids(path):
        if table := below_header(grid, HEADINGS, _NEEDED) or _without_header(grid):
            tables.append(table)
        elif split_in_name(grid.sheet):
            raise _no_header(grid.source)
    return tables


def _read_table(path: Path) -> Iterator[LabelledString]:
    if not (tables := _tables(path)):
        raise _no_header(path)
    places = [place for table in tables for place in table.places]
    strings = string_cells(path, tables)
    labels = [cell for table in tables for cell in table.column(table.names.index("label"))]
    splits = [split for table in tables for split in row_splits(table, len(tables) == 1)]
    return map(_entry, places, tokenise(strings, places), labels, splits)


def _read_flare(folder: Path) -> Iterator[LabelledString]:
    found: dict[str, Path] = {}
    for split, names in _FLARE_FOLDERS.items():
        for name in names:
            if (folder / name / "main.tok").exists():
                found.setdefault(split, folder / name)
    if "train" not in found:
        raise InputError(
            f"{folder}: a folder of strings needs main.tok and labels.txt. For files of "
            "sentences that are named after their splits, set `read_as: sentences`."
        )
    for split, part in found.items():
        strings = split_lines(read_text(part / "main.tok"))
        labels = split_lines(read_text(part / "labels.txt").rstrip())
        if len(strings) < len(labels) or any(line.strip() for line in strings[len(labels) :]):
            raise InputError(
                f"{part}: main.tok has {len(strings)} lines, and labels.txt has {len(labels)}."
            )
        for number, (string, label) in enumerate(zip(strings, labels, strict=False), 1):
            tokens = tuple(unicodedata.normalize("NFC", string).split())
            yield _entry(f"{part / 'labels.txt'}, line {number}", tokens, label, split)


def has_labelled_header(text: str) -> bool:
    """Return whether CSV-like text starts with a header that has a string and a label column."""
    return header_separator(text, HEADINGS, _NEEDED) is not None


def read_labelled(path: Path) -> list[LabelledString]:
    """Read strings with their labels and splits from a table file or a folder.

    A folder must be laid out as in the FLaRe benchmark of formal languages, with the files
    `main.tok` and `labels.txt` for each split. A string for which the user gave no split (train,
    validation or test) is a training string.
    """
    return list(_read_flare(path) if path.is_dir() else _read_table(path))


def to_table(entries: list[LabelledString]) -> pa.Table:
    """Return the labelled strings as an Arrow table with the columns tokens, label and split."""
    columns = [("tokens", pa.list_(pa.string())), ("label", pa.int8()), ("split", pa.string())]
    return pa.Table.from_pylist([entry._asdict() for entry in entries], pa.schema(columns))
