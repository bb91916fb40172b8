"""Finding the split that a user gave a string: in a column, or in a sheet's or a file's name."""

import re
from collections.abc import Sequence

from syntaxlab.errors import InputError
from syntaxlab.readers.cells import Unreadable, is_blank
from syntaxlab.readers.sheets import Table

_SPLIT_BY_NAME = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "val", "valid", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
#: A word that mentions a split, such as test_long or "Train set".
_MENTIONS_SPLIT = re.compile(rf"(?<![a-z])(?:{'|'.join(_SPLIT_BY_NAME)})(?![a-z])")
#: Headings of a column that gives the split, even if its cells are not names of splits.
_SPLIT_HEADING = re.compile(r"(sub)?set|partition|(is|in)?[_ ]?(train|test|hold_?out|held_?out)")


def _split(cell: object) -> str | None:
    """Return the split that a cell or a sheet's name stands for, such as train for "Train set"."""
    return _SPLIT_BY_NAME.get(re.sub(r"[ _-]?(set|data)$", "", str(cell).strip().lower()))


def named_split(place: str, cell: object) -> str:
    """Return train, validation or test for a table cell that names a split, such as "dev".

    Otherwise raise an `InputError` that starts with `place`, the cell's location in its file.
    """
    if not (name := _split(cell)):
        raise InputError(f"{place}: the split {cell!r:.40} is not train, validation or test.")
    return name


def split_in_name(name: str) -> str | None:
    """Return the last split that a name mentions, such as validation for en-ud-dev.conllu."""
    mentions = _MENTIONS_SPLIT.findall(name.lower())
    return _SPLIT_BY_NAME[mentions[-1]] if mentions else None


def names_splits(cells: Sequence[object]) -> bool:
    """Return whether most of the cells that are filled in are short and mention a split."""
    filled = [str(c).lower() for c in cells if not (is_blank(c) or isinstance(c, Unreadable))]
    mentions = sum(len(c.split()) <= 2 and bool(_MENTIONS_SPLIT.search(c)) for c in filled)
    return 2 * mentions > len(filled)


def split_column(table: Table) -> int | None:
    """Return the index of the column that gives the split, by its heading or by its cells."""
    if "split" in table.names:
        return table.names.index("split")
    of_strings = "string", "label", "input", "output"
    others = [k for k, name in enumerate(table.names) if name not in of_strings]
    found = [k for k in others if names_splits(table.column(k, checked=False))]
    found = found or [k for k in others if _SPLIT_HEADING.fullmatch(table.names[k].lower())]
    if len(found) > 1:
        cause = f"{len(found)} columns could give the split. Name one of them split."
        raise InputError(f"{table.source}: {cause}")
    return found[0] if found else None


def row_splits(table: Table, is_only_sheet: bool) -> list[object]:
    """Return the split of each row, from the table's split column or else from its sheet's name.

    If there is no such column and this is the file's only sheet, every row is for training.
    """
    if (column := split_column(table)) is not None:
        return table.column(column)
    if not (split := "train" if is_only_sheet else _split(table.sheet)):
        raise InputError(
            f"{table.source}: several sheets hold strings, so each needs a column split, "
            "or the name train, validation or test."
        )
    return [split] * len(table.rows)
