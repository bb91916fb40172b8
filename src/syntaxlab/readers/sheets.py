"""Finding a table's header, and naming its columns by the roles that they play."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from syntaxlab.errors import InputError
from syntaxlab.readers.cells import (
    Grid,
    Row,
    Unreadable,
    delimited_grid,
    is_blank,
    json_grid,
    parquet_grid,
    workbook_grids,
)
from syntaxlab.readers.textfile import read_text, suffix_of

SEPARATORS = ",\t;|"
JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
TITLE_LINES = 20  # how many lines are searched for the header
Roles = Mapping[str, Sequence[str]]  # for each role, the headings that its column may have


class Table(NamedTuple):
    """The rows of a table that was read from a file, with the names of its columns.

    A column whose heading is recognised gets a standard name, such as `label`. Any other column
    keeps its heading.
    """

    source: str  # its file and sheet, as error messages name them
    names: list[str]
    rows: list[Row]
    sheet: str = ""  # the sheet's name, in a workbook

    @property
    def places(self) -> list[str]:
        """The file and line of each row, as error messages name them."""
        return [f"{self.source}, line {number}" for number, _ in self.rows]

    def column(self, index: int, checked: bool = True) -> list[object]:
        """Return a column's cells. If `checked`, refuse one that is `Unreadable`."""
        for number, cells in self.rows if checked else ():
            if isinstance(cell := cells[index], Unreadable):
                raise InputError(
                    f"{self.source}, line {number}: the cell in the column {self.names[index]} "
                    f"{cell.cause}. Store its value as text."
                )
        return [cells[index] for _, cells in self.rows]


def _columns_by_role(header: Sequence[object], roles: Roles) -> dict[str, list[int]]:
    names = [" ".join(str(cell).split()).strip('"').lower() for cell in header]
    return {role: [k for k, n in enumerate(names) if n in known] for role, known in roles.items()}


def header_separator(text: str, roles: Roles, needed: Sequence[str]) -> str | None:
    """Return the delimiter, such as a comma or tab, of the text's header, or None if it has none.

    `roles` maps each kind of column to the headings that it may have. The header is the first line
    with a heading for every kind in `needed`.
    """
    for line in text.split("\n", TITLE_LINES)[:TITLE_LINES]:
        for separator in SEPARATORS:
            if all(map(_columns_by_role(line[:4096].split(separator), roles).get, needed)):
                return separator
    return None


def _typed_grids(path: Path) -> list[Grid] | None:
    """Return the cells of a workbook, Parquet or JSON file, or None for delimited text like CSV."""
    if (ending := suffix_of(path)) == ".xlsx":
        return workbook_grids(path)
    if ending == ".parquet":
        return [parquet_grid(path)]
    text = read_text(path)
    if ending in JSON_ENDINGS or re.match(r'\s*\[?\s*\{\s*"\w+"\s*:', text):
        return [json_grid(path, text)]
    return None


def candidate_grids(path: Path) -> Iterator[Grid]:
    """Yield each possible reading of a file as a grid of cells.

    A workbook gives one for each sheet, and delimited text one for each separator that it holds.
    """
    if (grids := _typed_grids(path)) is not None:
        yield from grids
        return
    text, failures = read_text(path), []
    for separator in (tried := [each for each in SEPARATORS if each in text]):
        try:
            yield delimited_grid(path, text, separator)
        except InputError as error:
            failures.append(error)
    if failures and len(failures) == len(tried):
        raise failures[0]


def below_header(grid: Grid, roles: Roles, needed: Sequence[str]) -> Table | None:
    """Find the header among rows of cells, and return the table below it, or None if there is none.

    `roles` maps each kind of column to the headings that it may have. The header is the first row
    with a heading for every kind in `needed`.
    """
    for position, (number, header) in enumerate(grid.rows[:TITLE_LINES]):
        if not all(map((columns := _columns_by_role(header, roles)).get, needed)):
            continue
        names = [str(cell).strip() for cell in header]
        for role, found in columns.items():
            if len(found) > 1:
                cause = f"{len(found)} columns could be the {role}. Keep one."
                raise InputError(f"{grid.source}, line {max(number, 1)}: {cause}")
            for k in found:
                names[k] = role
        return Table(grid.source, names, grid.rows[position + 1 :], grid.sheet)
    return None


def _check_widths(table: Table, separator: str) -> None:
    width = 1 + max(k for k, name in enumerate(table.names) if name)
    for number, cells in table.rows:
        if not all(map(is_blank, cells[width:])):
            raise InputError(
                f"{table.source}, line {number}: the line has more fields than the header. "
                f"Put a field that holds {separator!r} in quotes."
            )


def read_tables(path: Path, roles: Roles, needed: Sequence[str]) -> list[Table]:
    """Return each table in a file (one for each sheet of a workbook) that has the `needed` columns.

    `roles` maps each kind of column to the headings that it may have, and `needed` lists the kinds
    that must be present.
    """
    if (grids := _typed_grids(path)) is not None:
        return [table for grid in grids if (table := below_header(grid, roles, needed))]
    if not (separator := header_separator(text := read_text(path), roles, needed)):
        return []
    if not (table := below_header(delimited_grid(path, text, separator), roles, needed)):
        return []
    _check_widths(table, separator)
    return [table]


def has_header(path: Path, roles: Roles) -> bool:
    """Return whether a workbook or text file has a header with every kind of column in `roles`.

    `roles` maps each kind of column to the headings that it may have.
    """
    if suffix_of(path) == ".xlsx":
        return bool(read_tables(path, roles, list(roles)))
    return header_separator(read_text(path), roles, list(roles)) is not None
