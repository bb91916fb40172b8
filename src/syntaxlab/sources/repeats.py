"""Finds the later copies of a text's sentences and long passages, and leaves them out.

A text without them can be cut anywhere into training and test parts, and no such sentence or
passage lies on both sides. The text is streamed, and only hashes of it are held in memory.
"""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy.ndimage import grey_opening

#: A line or sentence with fewer characters than this, not counting spaces, may recur naturally.
SHORTEST_SENTENCE = 18
#: Passages are compared in stretches of this many characters, and one is sampled in every `_GAP`.
_STRETCH, _GAP = 96, 33
_MOST_FOLLOWERS = 64  # short lines or sentences that are left out along with one long one
_LONGEST_SENTENCE = 1 << 16
_LINE_END = re.compile("\n")
_SENTENCE_END = re.compile(r"""[.!?…।؟]["'”’»)\]]{0,3}\s|[。！？]""")


def _seen_before(hashes: np.ndarray) -> np.ndarray:
    """Return, for each hash, whether an equal one comes earlier."""
    seen = np.ones(len(hashes), bool)
    seen[np.unique(hashes, return_index=True)[1]] = False
    return seen


def _segments(pieces: Iterable[str], ending: re.Pattern[str]) -> Iterator[str]:
    """Yield a whole text in segments, each of which runs up to the end of a match of `ending`."""
    unfinished = ""
    for piece in pieces:
        text, start = unfinished + piece, 0
        for match in ending.finditer(text):
            yield text[start : match.end()]
            start = match.end()
        if len(unfinished := text[start:]) > _LONGEST_SENTENCE:
            yield unfinished
            unfinished = ""
    yield unfinished


def _repeated_segments(pieces: Iterable[str], ending: re.Pattern[str]) -> np.ndarray:
    """Return (start, end) offsets, shape [n, 2], of lines or sentences that repeat earlier ones.

    `pieces` is the text in consecutive chunks, and `ending` matches the end of a line or sentence.
    Whitespace is ignored in comparisons. A short line, such as a speaker's name in a play, may
    recur naturally, so it counts only if it closely follows a long one that is also a repeat.
    """
    hashes, bounds, long_flags = array("q"), array("q", [0]), array("b")
    for segment in _segments(pieces, ending):
        letters = "".join(segment.split())
        hashes.append(hash(letters))
        bounds.append(bounds[-1] + len(segment))
        long_flags.append(len(letters) >= SHORTEST_SENTENCE)
    seen, places = _seen_before(np.asarray(hashes)), np.arange(len(hashes))
    last_long = np.maximum.accumulate(places * np.asarray(long_flags))
    repeated = seen & seen[last_long] & (places - last_long <= _MOST_FOLLOWERS)
    return np.column_stack([bounds[:-1], bounds[1:]])[repeated]


def _joined_hashes(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each pair of hashes."""
    mixed = (left[: len(right)] * np.uint64(0x9E3779B97F4A7C15) + right + np.uint64(1)) * np.uint64(
        0xBF58476D1CE4E5B9
    )
    return np.asarray(mixed ^ (mixed >> np.uint64(29)))


def _stretch_hashes(points: np.ndarray) -> np.ndarray:
    """Return a hash of each window of 96 (`_STRETCH`) consecutive code points in `points`.

    It hashes windows of 3, and then repeatedly joins the hashes of two adjacent windows to get the
    hash of a window twice as wide.
    """
    single = points.astype(np.uint64)
    hashes, width = _joined_hashes(_joined_hashes(single, single[1:]), single[2:]), 3
    while width < _STRETCH:
        hashes, width = _joined_hashes(hashes, hashes[width:]), 2 * width
    return hashes


def _to_word_starts(points: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the offsets `places`, each moved back to the start of the word that it falls in.

    `points` is the text as Unicode code points. An offset that would have to move by 33 (`_GAP`)
    characters or more is left unchanged.
    """
    starts = np.r_[-_GAP, np.flatnonzero(points <= ord(" ")) + 1]
    moved = starts[np.searchsorted(starts, places, side="right") - 1]
    return np.where(places - moved < _GAP, moved, places)


def _repeated_passages(pieces: Iterable[str]) -> np.ndarray:
    """Return (start, end) offsets, shape [n, 2], that cover the repeats of long passages in a text.

    A repeat of 128 (`_STRETCH + _GAP - 1`) characters or more is always found, though its first and
    last few characters may be missed. Only some windows of the text are compared. They are chosen
    by winnowing (Schleimer et al. 2003), which picks the same windows in every copy of a passage.
    """
    hashes, spans = [np.zeros(0, np.uint64)], [np.zeros((0, 2), np.int64)]
    points, offset, last_sampled = np.zeros(0, np.uint32), 0, -1
    for piece in pieces:
        overlap = points[-_STRETCH - 2 * _GAP :]
        offset += len(points) - len(overlap)
        points = np.concatenate([overlap, np.frombuffer(piece.encode("utf-32-le"), np.uint32)])
        if len(points) < _STRETCH:
            continue
        ranks = ((stretches := _stretch_hashes(points)) >> np.uint64(32)).astype(np.uint32)
        sampled = np.flatnonzero(grey_opening(ranks, size=_GAP) == ranks)  # a window's least rank
        sampled = sampled[sampled + offset > last_sampled]
        last_sampled = (sampled + offset).max(initial=last_sampled)
        hashes.append(stretches[sampled])
        spans.append(offset + _to_word_starts(points, sampled[:, None] + [0, _STRETCH]))
    return np.asarray(np.concatenate(spans)[_seen_before(np.concatenate(hashes))])


def repeated_spans(read: Callable[[], Iterable[str]]) -> np.ndarray:
    """Return the (start, end) offsets, shape [n, 2], of text that repeats an earlier part.

    Repeated lines, sentences and long passages all count. Each call of `read` must give the whole
    text again, in consecutive chunks. The spans are in order, and do not overlap.
    """
    found = [_repeated_segments(read(), ending) for ending in (_LINE_END, _SENTENCE_END)]
    starts, ends = np.sort(np.concatenate([*found, _repeated_passages(read())]), axis=0).T
    apart = starts[1:] > ends[:-1]
    return np.column_stack(
        [np.r_[starts[:1], starts[1:][apart]], np.r_[ends[:-1][apart], ends[-1:]]]
    )


def without_spans(pieces: Iterable[str], spans: np.ndarray) -> Iterator[str]:
    """Yield a text in pieces that are not empty, leaving out the spans from `repeated_spans`."""
    offset = 0
    for piece in pieces:
        first = np.searchsorted(spans[:, 1], offset, side="right")
        last = np.searchsorted(spans[:, 0], offset + len(piece))
        cuts = [0, *(spans[first:last].ravel() - offset).clip(0, len(piece)).tolist(), len(piece)]
        offset += len(piece)
        if kept := "".join(piece[a:b] for a, b in zip(cuts[::2], cuts[1::2], strict=True)):
            yield kept
