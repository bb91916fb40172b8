"""Splitting a table's column of strings into tokens, however the strings are written."""

import ast
import logging
import re
import unicodedata
from collections.abc import Sequence

from syntaxlab.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = rf"""{_QUOTED}|[^\s,\[\]'"]++"""
_LIST = re.compile(rf"\[(?!\s+\D)\s*+(?:(?:{_ITEM})\s*+,?\s*+)*+\]")
_TUPLE = re.compile(rf"\((?:(?:(?:{_QUOTED}|\d+), ?)++(?:{_QUOTED}|\d+)?)?\)")
#: The start of a printed Python collection, such as ['a', {'a', array([ or [np.str_('a').
_COLLECTION = re.compile(r"""[\[({](?:[\w.]+\()?(['"])[^\s'"]+\1|(?:array|tensor)\(\[|\[np\.""")
_EMPTY_STRING = ("ε", "ϵ", "λ")
_log = logging.getLogger(__name__)


def _are_printed_lists(texts: Sequence[str]) -> bool:
    """Return whether every text is a list or tuple as Python, NumPy or JSON would print it.

    Strings of a language of brackets, such as [ ] or (), do not count as lists.
    """
    written = [text for text in texts if text]
    if not all(_LIST.fullmatch(text) or _TUPLE.fullmatch(text) for text in written):
        return False
    has_items = any(re.search(r"""\S,|['"]|\w\s+\w""", text) for text in written)
    return has_items and not all(text.endswith(" ]") for text in written if len(text) > 2)


def _items(text: str, place: str) -> list[str]:
    items = re.findall(_ITEM, text[1:-1])
    if "..." in items:
        raise InputError(f"{place}: the list was shortened with ... when it was printed.")
    try:
        return [ast.literal_eval(item) if item[0] in "'\"" else item for item in items]
    except (SyntaxError, ValueError):
        raise InputError(f"{place}: a token of the list has a broken escape.") from None


def _listed_tokens(items: Sequence[object], place: str) -> tuple[str, ...]:
    tokens = tuple(unicodedata.normalize("NFC", str(item)).strip() for item in items)
    for item, token in zip(items, tokens, strict=True):
        if len(token.split()) != 1:
            raise InputError(f"{place}: the token {item!r:.40} is empty or holds a space.")
    return tokens


def _check_digits(cells: Sequence[object], places: Sequence[str]) -> None:
    """Refuse strings of digits that a spreadsheet has rewritten as numbers, such as 1.01E+11.

    Warn if cells are stored as numbers, which lose leading zeros. `places` gives each cell's file
    and line, for messages.
    """
    rewritten = re.compile(r"\d+\.0|\d([.,]\d+)?[Ee]\+\d+")
    texts = [str(cell).strip() for cell in cells]
    if all(rewritten.fullmatch(text) or text.isdigit() for text in texts if text):
        for text, place in zip(texts, places, strict=True):
            if rewritten.fullmatch(text):
                cause = f"the string {text} was stored as a number. Store its digits as text."
                raise InputError(f"{place}: {cause}")
    numbers = (
        p for p, c in zip(places, cells, strict=True) if isinstance(c, int | float) and c > 9
    )
    if first := next(numbers, None):
        _log.warning("%s: strings are stored as numbers, which lose their leading zeros.", first)


def _split(texts: Sequence[str], places: Sequence[str]) -> list[tuple[str, ...]]:
    """Split each text into words or, if none of the texts has a space, into characters.

    Raise InputError if some texts have spaces but most appear to be several tokens run together.
    `places` gives each text's file and line, for the error message.
    """
    if not any(re.search(r"\s", text) for text in texts):
        return list(map(tuple, texts))
    strings = [tuple(text.split()) for text in texts]
    words = {token for string in strings if len(string) > 1 for token in string}
    unspaced = [len(s) == 1 and len(s[0]) > 1 and s[0] not in words for s in strings]
    if 2 * sum(unspaced) > len(strings):
        spaced = next(p for p, string in zip(places, strings, strict=True) if len(string) > 1)
        raise InputError(
            f"{spaced}: this string has spaces, but most have none. Put spaces between the "
            "tokens of every string or of none, or write each string as a list."
        )
    return strings


def tokenise(cells: Sequence[object], places: Sequence[str]) -> list[tuple[str, ...]]:
    """Return the tokens of the string in each cell of a table's column.

    A cell may hold a list of tokens, a printed list such as ['a', 'b'], or plain text. Plain text
    is split at spaces or, if no cell has a space, into characters. A lone ε or λ means the empty
    string, unless it also occurs in longer strings. `places` gives each cell's file and line, for
    error messages.
    """
    if any(isinstance(cell, list) for cell in cells):
        lists = [cell if isinstance(cell, list) else str(cell).split() for cell in cells]
        return list(map(_listed_tokens, lists, places))
    texts = [unicodedata.normalize("NFC", str(cell)).strip() for cell in cells]
    if _are_printed_lists(texts):
        return list(map(_listed_tokens, map(_items, texts, places), places))
    if 2 * sum(bool(_COLLECTION.match(text)) for text in texts) > len(texts):
        for text, place in zip(texts, places, strict=True):
            if text and not (_LIST.fullmatch(text) or _TUPLE.fullmatch(text)):
                raise InputError(f"{place}: expected a list such as ['a', 'b'], not {text:.40}.")
    _check_digits(cells, places)
    strings = _split(texts, places)
    in_longer = {token for string in strings if len(string) > 1 for token in string}
    empty = {(mark,) for mark in _EMPTY_STRING if mark not in in_longer}
    return [() if string in empty else string for string in strings]
