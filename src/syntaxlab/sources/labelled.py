"""The reader of a user's labelled strings: a table, or a folder in the layout of FLaRe."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from syntaxlab.errors import InputError
from syntaxlab.readers.cells import Grid, Unreadable, is_blank
from syntaxlab.readers.sheets import (
    Table,
    below_header,
    candidate_grids,
    header_separator,
    read_tables,
)
from syntaxlab.readers.textfile import read_text, split_lines, suffix_of
from syntaxlab.readers.tokenising import tokenise
from syntaxlab.sources.splits import LabelledString

MAX_LENGTH = 4096
_LABELS = dict.fromkeys(("true", "yes", "legal"), 1)
_LABELS |= dict.fromkeys(("false", "no", "illegal"), 0)
_SPLIT_BY_NAME = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "val", "valid", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
#: A word that mentions a split, such as test_long or "Train set".
_MENTIONS_SPLIT = re.compile(rf"(?<![a-z])(?:{'|'.join(_SPLIT_BY_NAME)})(?![a-z])")
#: Headings of a column that gives the split, even if its cells are not names of splits.
_SPLIT_HEADING = re.compile(r"(sub)?set|partition|(is|in)?[_ ]?(train|test|hold_?out|held_?out)")
_HEADINGS = {
    "string": ("string", "strings", "tokens", "text", "sentence"),
    "label": ("label", "labels"),
    "split": ("split",),
}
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


def _split(cell: object) -> str | None:
    """Return the split that a cell or a sheet's name stands for, such as train for "Train set"."""
    return _SPLIT_BY_NAME.get(re.sub(r"[ _-]?(set|data)$", "", str(cell).strip().lower()))


def _entry(place: str, tokens: tuple[str, ...], label: object, split: object) -> LabelledString:
    if len(tokens) > MAX_LENGTH:
        raise InputError(f"{place}: the string has {len(tokens)} tokens, of at most {MAX_LENGTH}.")
    if (value := _label(label)) is None:
        raise InputError(f"{place}: the label {label!r:.40} is not 1 or 0 (or true or false).")
    if not (name := _split(split)):
        raise InputError(f"{place}: the split {split!r:.40} is not train, validation or test.")
    return LabelledString(tokens, value, name)


def _names_splits(cells: Sequence[object]) -> bool:
    """Return whether most of the cells that are filled in are short and mention a split."""
    filled = [str(c).lower() for c in cells if not (is_blank(c) or isinstance(c, Unreadable))]
    mentions = sum(len(c.split()) <= 2 and bool(_MENTIONS_SPLIT.search(c)) for c in filled)
    return 2 * mentions > len(filled)


def _split_column(table: Table) -> int | None:
    """Return the index of the column that gives the split, by its heading or by its cells."""
    if "split" in table.names:
        return table.names.index("split")
    others = [k for k, name in enumerate(table.names) if name not in _NEEDED]
    found = [k for k in others if _names_splits(table.column(k, checked=False))]
    found = found or [k for k in others if _SPLIT_HEADING.fullmatch(table.names[k].lower())]
    if len(found) > 1:
        cause = f"{len(found)} columns could give the split. Name one of them split."
        raise InputError(f"{table.source}: {cause}")
    return found[0] if found else None


def _without_header(grid: Grid) -> Table | None:
    """Return the grid as a table, if it has only strings, labels and perhaps splits."""
    columns = list(zip(*(cells for _, cells in grid.rows), strict=True))
    rest = [k for k, cells in enumerate(columns) if not _names_splits(cells)]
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
        "two columns with a label of 1 or 0 on every line."
    )


def _tables(path: Path) -> list[Table]:
    """Return the file's table, or each sheet of strings in a workbook. Notes are passed over."""
    if suffix_of(path) != ".xlsx":
        headerless = filter(None, map(_without_header, candidate_grids(path)))
        return read_tables(path, _HEADINGS, _NEEDED) or list(itertools.islice(headerless, 1))
    tables = []
    for grid in candidate_grids(path):
        if table := below_header(grid, _HEADINGS, _NEEDED) or _without_header(grid):
            tables.append(table)
        elif _MENTIONS_SPLIT.search(grid.sheet.lower()):
            raise _no_header(grid.source)
    return tables


def _splits(table: Table, is_only_sheet: bool) -> list[object]:
    """Return the split of each row: from its column, or else from the name of the sheet."""
    if (column := _split_column(table)) is not None:
        return table.column(column)
    if not (split := "train" if is_only_sheet else _split(table.sheet)):
        raise InputError(
            f"{table.source}: several sheets hold strings, so each needs a column split, "
            "or the name train, validation or test."
        )
    return [split] * len(table.rows)


def _read_table(path: Path) -> Iterator[LabelledString]:
    if not (tables := _tables(path)):
        raise _no_header(path)
    places = [place for table in tables for place in table.places]
    strings, labels = (
        [cell for table in tables for cell in table.column(table.names.index(role))]
        for role in _NEEDED
    )
    splits = [split for table in tables for split in _splits(table, len(tables) == 1)]
    for place, string in zip(places, strings, strict=True):
        if suffix_of(path) in (".csv", ".tsv") and re.match(r"[^[].*\n\s*\S", str(string)):
            raise InputError(f"{place}: a quote is not closed on this line.")
    return map(_entry, places, tokenise(strings, places), labels, splits)


def _read_flare(folder: Path) -> Iterator[LabelledString]:
    found: dict[str, Path] = {}
    for split, names in _FLARE_FOLDERS.items():
        for name in names:
            if (folder / name / "main.tok").exists():
                found.setdefault(split, folder / name)
    if "train" not in found:
        raise InputError(f"{folder}: a folder of strings needs main.tok and labels.txt.")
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
    """Return whether delimited text opens with the headings of a string and a label."""
    return header_separator(text, _HEADINGS, _NEEDED) is not None


def read_labelled(path: Path) -> list[LabelledString]:
    """Return the strings of a table or folder, in the splits that the user gave them.

    A string with no split is a training string.
    """
    return list(_read_flare(path) if path.is_dir() else _read_table(path))


def to_table(entries: list[LabelledString]) -> pa.Table:
    """Return the strings in the form that a plan stores for its jobs."""
    columns = [("tokens", pa.list_(pa.string())), ("label", pa.int8()), ("split", pa.string())]
    return pa.Table.from_pylist([entry._asdict() for entry in entries], pa.schema(columns))
