"""A text as a sequence of characters, and its places for training and for testing."""

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from syntaxlab.errors import InputError
from syntaxlab.numerics.rng import array_rng
from syntaxlab.readers.textfile import stream_text

CHUNKS = 200  # dealt 8:1:1 to training, validation and test
MAX_CONTEXT = 64  # every chunk keeps this margin, so that each t has the same targets
MAX_VOCABULARY = 1 << 13
_SPLIT_OF = ("train",) * 8 + ("validation", "test")


def _code_points(path: Path) -> Iterator[np.ndarray]:
    for piece in stream_text(path):
        yield np.frombuffer(piece.encode("utf-32-le"), np.uint32)


@functools.lru_cache(maxsize=2)
def _survey(path: Path, _version: object) -> tuple[int, np.ndarray]:
    """The number of characters, and which code points occur. A job's units share the answer."""
    size, seen = 0, np.zeros(0x110000, bool)
    for piece in _code_points(path):
        seen[piece] = True
        size += len(piece)
    return size, seen


class Corpus:
    """Read in pieces, so that its size does not matter."""

    def __init__(self, path: Path) -> None:
        self.path = path
        version = (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
        self.size, seen = _survey(path, version)
        self.vocabulary = [chr(point) for point in np.flatnonzero(seen)]
        self._numbers = (seen.cumsum() - 1).astype(np.int32)
        if self.size < 2:
            raise InputError(f"{path}: a corpus needs at least two characters.")
        if len(self.vocabulary) > MAX_VOCABULARY:
            raise InputError(
                f"{path}: {len(self.vocabulary)} distinct characters; "
                f"the limit is {MAX_VOCABULARY}."
            )

    def pieces(self) -> Iterator[np.ndarray]:
        return (self._numbers[piece] for piece in _code_points(self.path))

    def windows(self, ends: np.ndarray, t: int) -> np.ndarray:
        """[n, t + 1]: the characters up to and including each position."""
        windows = np.zeros((len(ends), t + 1), np.int16)
        tail, start = np.zeros(t, np.int32), 0
        for piece in self.pieces():
            tokens = np.concatenate([tail, piece])
            here = (start <= ends) & (ends < start + len(piece))
            windows[here] = sliding_window_view(tokens, t + 1)[ends[here] - start]
            tail, start = tokens[-t:], start + len(piece)
        return windows


def room(size: int, split: str) -> int:
    """How many targets a text of `size` characters has for a split."""
    return max(0, size // CHUNKS - MAX_CONTEXT) * CHUNKS // len(_SPLIT_OF) * _SPLIT_OF.count(split)


def targets(size: int, split: str, count: int, seed: int) -> np.ndarray:
    """Distinct positions whose windows lie inside the split's own chunks."""
    chunks = np.array([k for k in range(CHUNKS) if _SPLIT_OF[k % len(_SPLIT_OF)] == split])
    drawn = array_rng(seed, "targets", split).choice(room(size, split), count, replace=False)
    place, chunk = np.divmod(drawn, len(chunks))
    return np.asarray(chunks[chunk] * (size // CHUNKS) + MAX_CONTEXT + place)
