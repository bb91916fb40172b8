"""Reading text files with any line ends, in Unicode or Windows-1252, and gzipped or not."""

import codecs
import contextlib
import functools
import gzip
import io
import logging
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

from bs4.dammit import EncodingDetector, UnicodeDammit

from syntaxlab.errors import InputError

MAX_UNZIPPED = 1 << 30
_WINDOWS = "windows-1252"


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def unzipped_name(path: Path) -> Path:
    """Return the path without its ending .gz, if it has one."""
    return path.with_suffix("") if is_gzipped(path) else path


def suffix_of(path: Path) -> str:
    """Return the ending that tells a file's format, in lower case: .csv for Data.CSV.gz."""
    return unzipped_name(path).suffix.lower()


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """Open a file's unzipped bytes, and turn a failure to read them into an `InputError`."""
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as file:
            yield cast(BinaryIO, file)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}.") from None


@functools.cache
def _warn_of_guess(name: str) -> None:
    logging.getLogger(__name__).warning("%s is not UTF-8. Reading it as %s.", name, _WINDOWS)


def decode(data: bytes, name: str) -> str:
    """Return the text of `data`, with every line end as `\\n`. `name` is for error messages."""
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE):  # UnicodeDammit fails on these.
        return ""
    read = UnicodeDammit(data, user_encodings=["utf-8", _WINDOWS])
    if not (read.original_encoding or "utf").startswith(("utf", _WINDOWS)):
        raise InputError(f"{name}: the file is not UTF-8 text. Save it as UTF-8.")
    if read.contains_replacement_characters or "\0" in (text := read.unicode_markup or ""):
        raise InputError(f"{name}: the file holds NUL or stray bytes. Save it as UTF-8.")
    if read.original_encoding == _WINDOWS:
        _warn_of_guess(name)
    return io.StringIO(text, newline=None).read()


def read_text(path: Path) -> str:
    with _opened(path) as file:
        data = file.read(MAX_UNZIPPED + 1 if is_gzipped(path) else -1)
    if len(data) > MAX_UNZIPPED:
        raise InputError(f"{path}: the file holds over 1 GiB of text.")
    return decode(data, str(path))


def stream_text(path: Path, characters: int = 1 << 20) -> Iterator[str]:
    """Yield a Unicode file's text in pieces of up to `characters` characters, to save memory."""
    try:
        with _opened(path) as raw:
            rest, encoding = EncodingDetector.strip_byte_order_mark(head := raw.read(4))
            raw.seek(len(head) - len(rest))
            file = io.TextIOWrapper(raw, encoding or "utf-8")
            while piece := file.read(characters):
                if "\0" in piece:
                    raise UnicodeError
                yield piece
    except UnicodeError:
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as UTF-8.") from None


def split_lines(text: str) -> list[str]:
    """Split text into lines, keeping blank ones. A final newline does not start another line."""
    return text.removesuffix("\n").split("\n") if text else []
