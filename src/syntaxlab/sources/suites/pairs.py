"""The reader of minimal pairs: BLiMP's JSON Lines, or any table of good and bad sentences."""

import unicodedata
from pathlib import Path

from syntaxlab.errors import InputError
from syntaxlab.readers.cells import Unreadable
from syntaxlab.readers.sheets import Table, read_tables
from syntaxlab.sources.suites.contents import Pair, Pairs


def _headings(*words: str) -> list[str]:
    """Return the column headings that are accepted for each word, such as "good".

    They are the word alone and joined to "sentence", as in "sentence_good" or "good sentence".
    """
    forms = "{}", "sentence_{}", "{}_sentence", "sentence {}", "{} sentence"
    return [form.format(word) for word in words for form in forms]


_HEADINGS = {
    "good": _headings("good", "grammatical", "acceptable"),
    "bad": _headings("bad", "ungrammatical", "unacceptable"),
    "phenomenon": ["phenomenon", "linguistics_term"],
}
#: BLiMP's files give two paradigms a term of their own, which its paper counts under another.
_BLIMP_PHENOMENA = {"s-selection": "argument_structure"}


def tidied(text: str) -> str:
    """Return the text in Unicode's form NFC, with one space between words and none at its ends."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _sentences(table: Table, role: str) -> list[str]:
    """Return the sentences in one column of a table of minimal pairs. `role` is "good" or "bad"."""
    sentences = []
    for place, cell in zip(table.places, table.column(table.names.index(role)), strict=True):
        if not isinstance(cell, str | list):
            raise InputError(f"{place}: the {role} sentence, {cell}, is not stored as text.")
        if not (text := tidied(cell if isinstance(cell, str) else " ".join(map(str, cell)))):
            raise InputError(f"{place}: the {role} sentence is empty.")
        sentences.append(text)
    return sentences


def _phenomena(table: Table) -> list[str | None]:
    """Return the linguistic phenomenon that each minimal pair tests, or None if it is not given."""
    if "phenomenon" not in table.names:
        return [None] * len(table.rows)
    cells = table.column(table.names.index("phenomenon"), checked=False)
    names = ("" if isinstance(cell, Unreadable) else tidied(str(cell)) for cell in cells)
    return [_BLIMP_PHENOMENA.get(name, name) or None for name in names]


def read_pairs(path: Path) -> Pairs | None:
    """Return a table's minimal pairs, or None if it has no columns of good and bad sentences."""
    if not (tables := read_tables(path, _HEADINGS, ("good", "bad"))):
        return None
    pairs: list[Pair] = []
    for table in tables:
        pairs += map(Pair, _sentences(table, "good"), _sentences(table, "bad"), _phenomena(table))
    if not pairs:
        raise InputError(f"{path}: the table has a header, but no pairs.")
    return Pairs(pairs=pairs)
