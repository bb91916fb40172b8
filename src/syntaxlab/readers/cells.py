"""The cells of a table as people save it: delimited text, JSON, Parquet or a workbook."""

import csv
import datetime
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from syntaxlab.errors import InputError

_SPREADSHEET_ERRORS = (
    "#NAME?",
    "#VALUE!",
    "#REF!",
    "#DIV/0!",
    "#N/A",
    "#NUM!",
    "#NULL!",
    "#ERROR!",
)
Row = tuple[int, list[object]]  # a line's or row's number, and its cells


class Unreadable:
    """A stand-in for a table's cell whose value was lost, such as text that became a date.

    It causes an error only if its column is used.
    """

    def __init__(self, cause: str) -> None:
        self.cause = cause  # such as "is null"


class Grid(NamedTuple):
    """The cells of a file or of one sheet, in rows of equal length. No row or column is empty."""

    source: str  # its file and sheet, as error messages name them
    rows: list[Row]
    sheet: str = ""  # the sheet's name, in a workbook


def is_blank(cell: object) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _grid(source: str, rows: Iterable[Row], sheet: str = "") -> Grid:
    filled = [(number, cells) for number, cells in rows if not all(map(is_blank, cells))]
    used = sorted({k for _, cells in filled for k, cell in enumerate(cells) if not is_blank(cell)})
    even = [(n, [cells[k] if k < len(cells) else "" for k in used]) for n, cells in filled]
    return Grid(source, even, sheet)


def _checked(value: object) -> object:
    """Return a cell's value, or `Unreadable` for a null, date, spreadsheet error, bytes or dict."""
    if value is None or (isinstance(value, list) and None in value) or value != value:
        return Unreadable("is null or missing")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Unreadable("is stored as a date or time")
    if isinstance(value, str) and value in _SPREADSHEET_ERRORS:
        return Unreadable(f"holds the spreadsheet error {value}")
    if isinstance(value, bytes | dict):
        return Unreadable("is neither text nor a list of tokens")
    return value


def _quotes_are_tokens(text: str, separator: str) -> bool:
    """Return whether the double quotes in delimited text are tokens, rather than CSV quoting.

    They are tokens if every quote stands alone, touching nothing but white space or `separator`.
    """
    apart = rf"\s{re.escape(separator)}"
    return not re.search(rf'[^{apart}]"|"[^{apart}]', text)


def delimited_grid(path: Path, text: str, separator: str) -> Grid:
    literal, between = _quotes_are_tokens(text, separator), re.escape(separator)
    fields = re.finditer(rf'(?:^|{between}) *"(?:[^"]|"")*+(" *(?=$|{between}))?', text, re.M)
    if not literal and (broken := next((each for each in fields if each[1] is None), None)):
        line = text.count("\n", 0, broken.start()) + 1
        raise InputError(f"{path}, line {line}: a quote is not closed at the end of its field.")
    quoting: Any = csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, quoting=quoting
    )
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, list(map(_checked, cells))))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: the line cannot be read ({error}).") from None
    return _grid(str(path), rows)


def _records_grid(path: Path, records: list[tuple[int, dict[str, object]]]) -> Grid:
    """Return (line number, dict) records as a grid of cells, whose first row holds their keys."""
    names = list(dict.fromkeys(name for _, record in records for name in record))
    rows = [(n, [_checked(record.get(name)) for name in names]) for n, record in records]
    return Grid(str(path), [(0, [*names]), *rows])


def json_grid(path: Path, text: str) -> Grid:
    """Parse JSON Lines or a JSON array of objects into rows of cells, below a header of keys."""
    is_array = text.lstrip().startswith("[")
    between = re.compile(r"[\s,\[\]]*" if is_array else r"\s*")
    records, decoder, line, start, end = [], json.JSONDecoder(), 1, 0, 0
    try:
        if is_array:
            json.loads(text)  # The loop below finds the records' lines, but checks no brackets.
        while (gap := between.match(text, end)) and gap.end() < len(text):
            line, start = line + text.count("\n", start, gap.end()), gap.end()
            record, end = decoder.raw_decode(text, start)
            if not isinstance(record, dict):
                raise InputError(f'{path}, line {line}: expected a record, as in {{"name": 1}}.')
            records.append((line, record))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    return _records_grid(path, records)


def parquet_grid(path: Path) -> Grid:
    import pyarrow as pa  # slow to import, and needless for most files
    import pyarrow.parquet as pq

    try:
        return _records_grid(path, list(enumerate(pq.read_table(path).to_pylist(), 1)))
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}).") from None


def _workbook_value(cell: Any) -> object:
    if cell.data_type != "f":
        return "" if cell.value is None else _checked(cell.value)
    # LibreOffice stores the two truth values as formulas.
    return {"=TRUE()": True, "=FALSE()": False}.get(cell.value, Unreadable("holds a formula"))


def workbook_grids(path: Path) -> list[Grid]:
    """Return the cells of each sheet that is not empty."""
    import openpyxl  # slow to import, and needless for most files

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(path)
    except (OSError, ValueError, TypeError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a readable workbook ({error}).") from None
    grids = []
    for sheet in book.worksheets:
        rows = enumerate(([*map(_workbook_value, row)] for row in sheet.iter_rows()), 1)
        grids.append(_grid(f"{path}, sheet {sheet.title}", rows, sheet.title))
    return [grid for grid in grids if grid.rows]
