"""Token correlation as root-mean-square covariance (Eq. 6 of Cagnetta & Wyart 2024)."""

from collections.abc import Iterable

import numpy as np


def covariance(pairs: np.ndarray) -> np.ndarray:
    """Return the covariance matrix between the one-hot encodings of two tokens.

    `pairs` holds their joint counts or probabilities. Both matrices are [vocabulary, vocabulary].
    """
    joint = pairs / pairs.sum()
    joint -= np.outer(joint.sum(1), joint.sum(0))
    return np.asarray(joint)


def correlation(pairs: np.ndarray) -> float:
    """Return the correlation of two tokens: the root mean square of their one-hot covariances.

    `pairs` [vocabulary, vocabulary] holds their joint counts or probabilities, and the result is
    NaN if it is all zero. This is Eq. 6 of Cagnetta & Wyart 2024.
    """
    return float(np.sqrt(np.mean(covariance(pairs) ** 2))) if pairs.any() else np.nan


def count_pairs(earlier: np.ndarray, later: np.ndarray, v: int) -> np.ndarray:
    """Count each token pair (earlier[k], later[k]), as a [v, v] matrix for vocabulary size v."""
    return np.bincount(earlier.astype(np.int64) * v + later, minlength=v * v).reshape(v, v)


def stream_correlations(
    pieces: Iterable[np.ndarray], v: int, max_distance: int, min_distance: int = 1
) -> list[float]:
    """Return the correlation of two tokens at each distance from `min_distance` to `max_distance`.

    The correlation is the root mean square of their one-hot covariances. `pieces` are consecutive
    parts of one long sequence, and `v` is its vocabulary size. All pairs of positions count,
    including those that lie in different pieces.
    """
    counts = np.zeros((max_distance + 1 - min_distance, v * v), np.int64)
    tail = np.zeros(0, np.int64)
    for piece in pieces:
        tokens = np.concatenate([tail, piece])
        for distance in range(min_distance, min(max_distance, len(tokens) - 1) + 1):
            start = max(len(tail), distance)
            pairs = tokens[start - distance : -distance] * v + tokens[start:]
            np.add.at(counts[distance - min_distance], pairs, 1)
        tail = tokens[-max_distance:]
    return [correlation(pairs.reshape(v, v)) for pairs in counts]
