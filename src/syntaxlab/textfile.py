"""Text files as people save them: with any line ends, with or without a byte-order mark."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

from syntaxlab.errors import InputError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def _encoding(head: bytes) -> str:
    return next((name for mark, name in _MARKS.items() if head.startswith(mark)), "utf-8-sig")


def decode(data: bytes, name: str) -> str:
    """The text of `data`, with every line end as `\\n`. `name` is for error messages."""
    try:
        text = io.StringIO(data.decode(_encoding(data)), newline=None).read()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{name}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{name}: holds NUL bytes, so it is not text. Save the file as UTF-8.")
    return text


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def stream_text(path: Path, characters: int = 1 << 20) -> Iterator[str]:
    """What `read_text` gives, in pieces, for files too large to hold."""
    try:
        with path.open("rb") as raw:
            encoding = _encoding(raw.read(4))
        with path.open(encoding=encoding) as file:
            while piece := file.read(characters):
                if "\0" in piece:
                    raise UnicodeError
                yield piece
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text. Save the file as UTF-8.") from None


def split_lines(text: str) -> list[str]:
    """Lines, blank ones included. The last line end closes a line and does not open one."""
    return text.removesuffix("\n").split("\n") if text else []
