"""A text file as a sequence of characters."""

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from syntaxlab.errors import InputError
from syntaxlab.readers.textfile import stream_text
from syntaxlab.sources.repeats import repeated_spans, without_spans

MAX_VOCABULARY = 1 << 13


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@functools.lru_cache(maxsize=2)
def _survey(path: Path, _version: object) -> tuple[int, np.ndarray]:
    """Return a file's number of characters, and a mask of the code points that occur in it.

    `_version` is only part of the cache's key, so that a file that has changed is read again.
    """
    size, seen = 0, np.zeros(0x110000, bool)
    for piece in stream_text(path):
        seen[_code_points(piece)] = True
        size += len(piece)
    return size, seen


@functools.lru_cache(maxsize=2)
def _repeats_in(path: Path, _version: object) -> np.ndarray:
    return repeated_spans(lambda: stream_text(path))


class Corpus:
    """A text file that is read in pieces, so that it need not fit in memory.

    With `drop_repeats`, later copies of a sentence or a long passage are skipped. `size` is the
    number of characters that remain. `vocabulary` lists the distinct characters of the whole file,
    including any that occur only in skipped text.
    """

    def __init__(self, path: Path, drop_repeats: bool = False) -> None:
        self.path = path
        version = (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
        file_size, seen = _survey(path, version)
        self.vocabulary = [chr(point) for point in np.flatnonzero(seen)]
        self._numbers = (seen.cumsum() - 1).astype(np.int32)
        if file_size < 2:
            raise InputError(f"{path}: a corpus needs at least two characters.")
        if len(self.vocabulary) > MAX_VOCABULARY:
            raise InputError(
                f"{path}: the text has {len(self.vocabulary)} distinct characters, and "
                f"the limit is {MAX_VOCABULARY}."
            )
        self._dropped = _repeats_in(path, version) if drop_repeats else np.zeros((0, 2), np.int64)
        self.size = file_size - int(np.diff(self._dropped).sum())

    def text(self) -> Iterator[str]:
        """Yield the text in consecutive pieces."""
        return without_spans(stream_text(self.path), self._dropped)

    def pieces(self) -> Iterator[np.ndarray]:
        """Yield the text in consecutive pieces, as indices into `vocabulary`."""
        return (self._numbers[_code_points(piece)] for piece in self.text())

    def windows(self, ends: np.ndarray, t: int) -> np.ndarray:
        """Return the windows of `t` + 1 characters that end at each of the positions `ends`.

        The result has the shape [len(ends), t + 1], and holds indices into `vocabulary`.
        """
        windows = np.zeros((len(ends), t + 1), np.int16)
        tail, start = np.zeros(t, np.int32), 0
        for piece in self.pieces():
            tokens = np.concatenate([tail, piece])
            here = (start <= ends) & (ends < start + len(piece))
            windows[here] = sliding_window_view(tokens, t + 1)[ends[here] - start]
            tail, start = tokens[-t:], start + len(piece)
        return windows
