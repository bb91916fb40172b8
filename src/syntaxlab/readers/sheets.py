"""Tables as people save them: delimited text, JSON Lines, Parquet or a workbook."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from syntaxlab.errors import InputError
from syntaxlab.readers.textfile import read_text

SEPARATORS = ",\t;|"
_STRUCTURED = ".parquet", ".xlsx", ".json", ".jsonl", ".ndjson"
TITLE_LINES = 20  # may stand above the header
Roles = Mapping[str, Sequence[str]]  # what a column may be called


def _quotes_are_tokens(text: str, separator: str) -> bool:
    """So they are if every one stands alone. One that encloses a field touches its text."""
    apart = rf"\s{re.escape(separator)}"
    return not re.search(rf'[^{apart}]"|"[^{apart}]', text)


def _delimited(path: Path, text: str, separator: str) -> pd.DataFrame:
    width = 1 + max(line.count(separator) for line in text.split("\n"))
    literal, bar = _quotes_are_tokens(text, separator), re.escape(separator)
    fields = re.finditer(rf'(?:^|{bar}) *"(?:[^"]|"")*+(" *(?=$|{bar}))?', text, re.M)
    if not literal and (broken := next((each for each in fields if each[1] is None), None)):
        line = text.count("\n", 0, broken.start()) + 1
        raise InputError(f"{path}, line {line}: a quote is not closed at the end of its field.")
    cells = pd.read_csv(
        io.StringIO(separator * (width - 1) + " \n" + text),  # so that any first line will do
        sep=separator,
        header=None,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
    ).iloc[1:]
    spans = sum(cells[column].str.count("\n") for column in cells) if '"' in text else 0
    return cells.set_axis(cells.index + pd.Series(spans, cells.index).shift(fill_value=0).cumsum())


def _with_names_on_top(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        [list(frame.columns), *frame.astype(object).to_numpy().tolist()], dtype=object
    )


def _structured(path: Path, suffix: str) -> pd.DataFrame:
    try:
        if suffix == ".parquet":
            return _with_names_on_top(pd.read_parquet(path))
        if suffix == ".xlsx":
            sheet = pd.read_excel(path, header=None, dtype=object, na_filter=False)
            return sheet.set_axis(sheet.index + 1)
        text = read_text(path)
        lines = not text.lstrip().startswith("[")
        return _with_names_on_top(pd.read_json(io.StringIO(text), lines=lines, dtype=False))
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise InputError(f"{path}: not a readable {suffix[1:]} file ({error}).") from None


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _places(cells: Sequence[object], roles: Roles) -> dict[str, list[int]]:
    names = [str(cell).strip().strip('"').lower() for cell in cells]
    return {role: [k for k, n in enumerate(names) if n in known] for role, known in roles.items()}


def header_separator(text: str, roles: Roles, needed: Sequence[str]) -> str | None:
    for line in text.split("\n", TITLE_LINES)[:TITLE_LINES]:
        for separator in SEPARATORS:
            if all(map(_places(line[:4096].split(separator), roles).get, needed)):
                return separator
    return None


def _filled(cells: pd.DataFrame) -> pd.DataFrame:
    """Without its empty rows and columns."""
    cells = cells.where(cells.notna(), "")
    used = cells.map(lambda cell: not isinstance(cell, str) or bool(cell.strip()))
    return cells.loc[used.any(axis=1), used.any(axis=0)]


def readings(path: Path, separators: str = SEPARATORS) -> Iterator[pd.DataFrame]:
    """Every cell, by line or row number: once for each separator that a text file may have."""
    if (suffix := suffix_of(path)) in _STRUCTURED:
        yield _filled(_structured(path, suffix))
        return
    text, failures = read_text(path), []
    for separator in (tried := [each for each in separators if each in text]):
        try:
            yield _filled(_delimited(path, text, separator))
        except InputError as error:
            failures.append(error)
    if failures and len(failures) == len(tried):
        raise failures[0]


def read_sheet(path: Path, roles: Roles, needed: Sequence[str]) -> pd.DataFrame | None:
    """The rows below the header, whose known columns are named by role. None with no header."""
    binary = suffix_of(path) in _STRUCTURED
    separator = "," if binary else header_separator(read_text(path), roles, needed)
    for cells in readings(path, separator or ""):
        for number, *header in cells.head(TITLE_LINES).itertuples():
            if not all(map((places := _places(header, roles)).get, needed)):
                continue
            rows, names = cells.loc[cells.index > number], list(map(str, header))
            for role, found in places.items():
                if len(found) > 1:
                    cause = f"{len(found)} columns could be the {role}. Keep one."
                    raise InputError(f"{path}, line {number}: {cause}")
                for k in found:
                    names[k] = role
            last = max(k for k, name in enumerate(names) if name.strip())
            if not binary and len(spilt := _filled(rows.iloc[:, last + 1 :])):
                raise InputError(
                    f"{path}, line {spilt.index[0]}: more fields than the header has. "
                    f"Quote one that holds {separator!r}."
                )
            return rows.set_axis(names, axis=1)
    return None


def has_header(path: Path, roles: Roles) -> bool:
    """Whether its first lines name a column for every role."""
    if suffix_of(path) == ".xlsx":
        return read_sheet(path, roles, list(roles)) is not None
    return header_separator(read_text(path), roles, list(roles)) is not None
