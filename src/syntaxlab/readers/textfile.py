"""Text files as people save them: any line ends, Unicode or Windows' encoding, perhaps zipped."""

import codecs
import functools
import gzip
import io
import logging
import zlib
from collections.abc import Iterator
from pathlib import Path

from bs4.dammit import EncodingDetector, UnicodeDammit

from syntaxlab.errors import InputError

MAX_UNZIPPED = 1 << 30
_WINDOWS = "windows-1252"


@functools.cache
def _warn_of_guess(name: str) -> None:
    logging.getLogger(__name__).warning("%s is not UTF-8. Reading it as %s.", name, _WINDOWS)


def decode(data: bytes, name: str) -> str:
    """The text of `data`, with every line end as `\\n`. `name` is for error messages."""
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE):  # which it takes for a failure
        return ""
    read = UnicodeDammit(data, user_encodings=["utf-8", _WINDOWS])
    if not (read.original_encoding or "utf").startswith(("utf", _WINDOWS)):
        raise InputError(f"{name}: not UTF-8 text. Save the file as UTF-8.")
    if read.contains_replacement_characters or "\0" in (text := read.unicode_markup or ""):
        raise InputError(f"{name}: holds NUL or stray bytes, so it is not text. Save it as UTF-8.")
    if read.original_encoding == _WINDOWS:
        _warn_of_guess(name)
    return io.StringIO(text, newline=None).read()


def read_text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_UNZIPPED + 1) if isinstance(file, gzip.GzipFile) else file.read()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}.") from None
    if len(data) > MAX_UNZIPPED:
        raise InputError(f"{path}: holds over 1 GiB of text.")
    return decode(data, str(path))


def stream_text(path: Path, characters: int = 1 << 20) -> Iterator[str]:
    """In pieces, for files too large to hold. These must be in Unicode."""
    try:
        with path.open("rb") as raw:
            rest, encoding = EncodingDetector.strip_byte_order_mark(head := raw.read(4))
            raw.seek(len(head) - len(rest))
            file = io.TextIOWrapper(raw, encoding or "utf-8")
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
