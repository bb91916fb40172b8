"""The column of strings in a user's table, whether the table has labels or not."""

import re
from pathlib import Path

from syntaxlab.errors import InputError
from syntaxlab.readers.sheets import Table
from syntaxlab.readers.textfile import suffix_of

MAX_LENGTH = 4096
#: For each role that a column can play, the headings that it may have.
HEADINGS = {
    "string": ("string", "strings", "tokens", "text", "sentence", "sentences"),
    "label": ("label", "labels"),
    "split": ("split",),
}


def string_cells(path: Path, tables: list[Table]) -> list[object]:
    """Return the cells of the string column of each table that was read from `path`.

    Raise `InputError` if a CSV or TSV cell spans several lines, which shows an unclosed quote.
    """
    cells = [cell for table in tables for cell in table.column(table.names.index("string"))]
    if suffix_of(path) in (".csv", ".tsv"):
        places = (place for table in tables for place in table.places)
        for place, cell in zip(places, cells, strict=True):
            if re.match(r"[^[].*\n\s*\S", str(cell)):
                raise InputError(f"{place}: a quote is not closed on this line.")
    return cells


def check_length(place: str, tokens: tuple[str, ...]) -> None:
    """Raise `InputError` if a string has more than `MAX_LENGTH` tokens.

    `place` is the string's location in its file, for the error message.
    """
    if len(tokens) > MAX_LENGTH:
        raise InputError(f"{place}: the string has {len(tokens)} tokens, of at most {MAX_LENGTH}.")
