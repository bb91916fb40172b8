"""From a column of strings, however they are written, to their tokens."""

import ast
import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence

_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,\[\]'"]++"""
_LIST = re.compile(rf"\[(?!\s)(?:(?:{_ITEM})\s*+,?\s*+)*+\]")
_log = logging.getLogger(__name__)


def _are_lists(texts: Sequence[str]) -> bool:
    """As Python, NumPy or JSON writes them. Strings of a language of brackets are not."""
    written = [text for text in texts if text]
    return all(map(_LIST.fullmatch, written)) and any(re.search("[,'\"]", t) for t in written)


def _items(text: str) -> Iterable[str]:
    return (ast.literal_eval(x) if x[0] in "'\"" else x for x in re.findall(_ITEM, text[1:-1]))


def _text(cell: object) -> str:
    if isinstance(cell, Iterable) and not isinstance(cell, str):
        return " ".join(map(str, cell)) + " "
    return str(cell).strip()


def tokenised(cells: Sequence[object], name: str) -> list[tuple[str, ...]]:
    """Spaces separate tokens. Where no string has one, each character is a token."""
    texts = [unicodedata.normalize("NFC", _text(cell)) for cell in cells]
    if _are_lists(texts):
        texts = [" ".join(_items(text)) + " " for text in texts]
    if any(isinstance(cell, int | float) and cell > 9 for cell in cells):
        _log.warning("%s: some strings are stored as numbers, which lose leading zeros.", name)
    if not any(re.search(r"\s", text) for text in texts):
        return list(map(tuple, texts))
    strings = [tuple(text.split()) for text in texts]
    words = {token for string in strings if len(string) > 1 for token in string}
    if 2 * sum(len(string) == 1 and string[0] not in words for string in strings) > len(strings):
        _log.warning("%s: only some strings have spaces, so each of the rest is one token.", name)
    return strings
