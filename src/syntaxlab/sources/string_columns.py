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
    """Return the cells that hold the strings, and refuse one that has swallowed further lines."""
    cells = [cell for table in tables for cell in table.column(table.names.index("string"))]
    if suffix_of(path) in (".csv", ".tsv"):
        places = (place for table in tables for place in table.places)
        for place, cell in zip(places, cells, strict=True):
            if re.match(r"[^[].*\n\s*\S", str(cell)):
                raise InputError(f"{place}: a quote is not closed on this line.")
    return cells


def check_length(place: str, tokens: tuple[str, ...]) -> None:
    """Raise `InputError` if the string at this place in a file has too many tokens."""
    if len(tokens) > MAX_LENGTH:
        raise InputError(f"{place}: the string has {len(tokens)} tokens, of at most {MAX_LENGTH}.")
